"""From a bad trace to a pushed experiment, through the real command, Hermes and PostgreSQL."""

import json

from tests.support.lab import Lab, faults
from tests.support.scripted_model import Call, scripted_model
from tests.support.traces import Session, bill, call, row

EXPECTATION = """\
    expect:
      updated: {transactions: [{ref: transactions-17, amount: 132.40}]}
      reply: {numbers: [132.40]}
"""


def mended_agent(asked):
    if "132,40" not in asked.said:
        return "A academia já foi paga." if asked.results else Call("list_recurring", {})
    return "Corrigi para R$ 132,40." if asked.results else Call("update_transaction", {"id": 1, "amount": "132.40"})


def test_a_trace_becomes_a_case_that_runs_and_is_pushed(tmp_path, langfuse, dataset):
    session = Session(langfuse)
    session.turn("paguei a academia?", call("list_recurring", bills=[bill(7, "Academia", paid=True)]))
    trace = session.turn(
        "a luz da [NAME_2] foi 132,40 na verdade",
        call("search_transactions", transactions=[row(17, "Luz da [NAME_2]", category=None)]),
        call("create_transaction", {"amount": "132.40"}, transactions=[row(18, amount="132.40")]),
    )
    lab = Lab(tmp_path)
    lab.env |= langfuse.env
    lab.edit("lab.toml", '# dataset = "lukre"', f'dataset = "{dataset}"')

    assert lab("promote", trace).code == 0
    draft = f"cases/promoted/trace-{trace}.draft.yaml"
    with scripted_model(mended_agent) as model:
        assert "Only drafts" in lab.run(model).err
        lab("sync")
        listed = langfuse.http.get("dataset-items", params={"datasetName": dataset})
        assert listed.status_code == 404 or listed.json()["data"] == []

        lab.edit(draft, "    # Write here what should happen:\n", EXPECTATION)
        lab.edit(draft, "\nstatus: draft\n", "\n")
        (lab.root / draft).rename(lab.root / "cases/promoted/power-bill.yaml")
        done = lab.run(model)

    assert done.code == 0, done.text
    [trial] = lab.trials()
    assert trial["outcome"] == "pass", faults(trial)
    listing = next(asked.results[0] for asked in model.requests if asked.results)
    assert '"paid":true' in listing.replace("\\", "").replace(" ", "")
    [item] = langfuse.items(dataset)
    assert "132,40 na verdade" in json.dumps(item["input"])
    [pushed] = langfuse.wait_for(lambda: langfuse.experiment_items(datasetId=item["datasetId"]))

    assert "power-bill.yaml" in lab("promote", trace).out
    assert lab("promote", pushed["traceId"], "--out", "again").code == 0
    [again] = (lab.root / "again").glob("*.draft.yaml")
    assert again.read_text().count("- say:") == 2
    assert "called update_transaction" in again.read_text()
