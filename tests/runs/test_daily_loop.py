"""`lab chat`, `lab runs`, `latest`, --failed, --profile and --watch, on real Hermes."""

import json
import shutil
from itertools import takewhile

import pytest

import lukre_lab
from tests.search.agents import CASES, SOUL, agent, prompt_of
from tests.support.lab import Lab, expense_cases
from tests.support.scripted_model import Call, expense, right_agent, scripted_model


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path, CASES)
    (lab.root / "profile/SOUL.md").write_text(SOUL)
    return lab


def needs_its_rule(name, prompt):
    return name != "delta" and name.upper() not in prompt


def test_failures_run_again_with_the_runs_model_and_another_profile(lab):
    shutil.copytree(lab.root / "profile", lab.root / "other")
    lab.edit("other/SOUL.md", "BETA", "?")
    with scripted_model(agent(needs_its_rule)) as model:
        lab.run(model, "--profile", "other")
        assert "FAIL beta" in lab("show", "latest", "beta").out
        assert "0 of 1 case passed" in lab("run", "--failed", "latest").out
        assert "1 of 1 case passed" in lab("run", "--failed", "latest", "--profile", "profile").out
        assert "No case failed" in lab("run", "--failed", "latest").err
    assert [len(run["options"]["ids"]) for run in json.loads(lab("runs", "--json").out)] == [1, 1, 0]
    assert lab("runs").out.splitlines()[-1].split()[0] == "out"


def test_watch_keeps_the_stack_and_runs_failures_first(lab):
    def next_result():
        return "".join(takewhile(lambda line: "Watching" not in line, process.stdout))

    def pids(word):
        return {each.pid for each in lab.processes() if word in " ".join(each.info["cmdline"])}

    with scripted_model(agent(needs_its_rule)) as model:
        process = lab.start("run", "--watch", "--jobs", 1, "--model", "gpt-5-mini", "--base-url", model.url)
        try:
            assert "4 of 4 cases passed" in next_result()
            service, hermes, first = pids("finance serve"), pids("gateway run"), model.requests[0].body
            lab.edit("profile/SOUL.md", "GAMA", "?")
            assert "Failing since the last save: gama" in next_result()
            lab.edit("lab.toml", "today =", "todya =")
            assert "lab.toml:2" in next_result()
            asked = len(model.requests)
            (lab.root / "profile/SOUL.md").write_text(SOUL)
            assert "lab.toml:2" in next_result()
            lab.edit("lab.toml", "todya =", "today =")
            assert "Passing since the last save: gama" in next_result()
            assert "(gama)" in model.requests[asked].said and first == model.requests[asked + 2].body
            assert service and hermes and (service, hermes) == (pids("finance serve"), pids("gateway run"))
            lab.edit("profile/examples.json", "sapateiro", "chaveiro")
            assert "4 of 4 cases passed" in next_result() and "chaveiro" in prompt_of(model.requests[-1])
            assert service == pids("finance serve") and hermes.isdisjoint(pids("gateway run"))
        finally:
            process.terminate()
            assert lab.finish(process).code == 130
    runs = json.loads(lab("runs", "--json").out)
    assert runs[1]["hashes"] == runs[3]["hashes"]
    assert lab.leftovers() == []


def test_a_chat_shows_what_happens_and_its_draft_is_a_sound_case(lab):
    given = {
        "transactions": [{"amount": "23,00", "category": "transport", "description": "Uber", "date": "2026-03-16"}]
    }
    lab.write_cases([CASES[0] | {"id": "start", "given": given, "members": ["Ana", "Rui"]}], "more/start.yaml")
    lab.edit("profile/config.yaml", "[finance]", "[finance, clarify]")
    steps = {
        "mercado 45,90": [expense("45.90"), "Anotei R$ 45,90 no mercado."],
        "era 54,90": [Call("update_transaction", {"id": 2, "amount": "54.90"}), "Corrigi para R$ 54,90."],
        "apaga o uber": [
            Call("clarify", {"question": "Apago o Uber?"}),
            Call("delete_transaction", {"id": 1}),
            "Apaguei o Uber.",
        ],
        "e agora?": ["Você gastou R$ 9.999,00."],
    }
    typed = "mercado 45,90\nera 54,90\n/as Zé\n/as Rui\napaga o uber\nsim\n"
    typed += "/rows\n/save ../x\n/save talk\n/save talk\ne agora?\n"
    with scripted_model(lambda asked: steps[asked.said][len(asked.results)]) as model:
        done = lab("chat", "start", "--model", "gpt-5-mini", "--base-url", model.url, stdin=typed)
    assert done.code == 0, done.text
    for shown in (
        "create_transaction {",
        "amount 45.90 → 54.90",
        "Apago o Uber?",
        '"R$ 54,90" confirmed',
        "9.999,00 is in nothing",
    ):
        assert shown in done.out
    assert [words in done.err for words in ("unknown member", "letters, digits", "already a case")] == [True] * 3
    text = (lab.root / "cases/chats/talk.draft.yaml").read_text()
    print(done.out, text)
    (lab.root / "cases/chats/talk.draft.yaml").write_text(text.replace("\nstatus: draft", ""))
    result = json.loads(lab("check", "-k", "talk", "--json").out)
    assert (result["problems"], result["references_passed"]) == ([], 1)
    assert lab.leftovers() == []


def test_the_width_grows_with_no_flag(lab):
    lab.write_cases(expense_cases(120))
    with scripted_model(right_agent, delay=1.5) as model:
        assert lab.run(model).code == 0
    assert model.most_in_flight > 32


@pytest.mark.slow
def test_watching_a_runs_failures_watches_its_profile(lab):
    shutil.copytree(lab.root / "profile", lab.root / "draft")
    lab.edit("draft/SOUL.md", "GAMA", "?")
    with scripted_model(agent(needs_its_rule)) as model:
        lab.run(model, "--profile", "draft")
        watching = lukre_lab.Lab(lab.root).watch(failed="out")
        assert next(watching).pass_rate == 0
        lab.edit("draft/SOUL.md", "?", "GAMA")
        assert next(watching).pass_rate == 1
        watching.close()
