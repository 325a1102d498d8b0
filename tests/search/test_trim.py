"""`lab trim` on real Hermes."""

import json
from decimal import Decimal

import pytest
import yaml

from tests.search.agents import CASES, SOUL, agent, by_size
from tests.support.lab import Lab, expense_case
from tests.support.scripted_model import scripted_model


def test_it_keeps_what_cases_need_and_measures_the_saving(tmp_path):
    def fails(name, prompt):
        either = "BETA" in prompt or "Era uma vez" in prompt
        return (name == "alfa" and "ALFA" not in prompt) or (name == "beta" and not either)

    lab = Lab(tmp_path, CASES)
    (lab.root / "profile/SOUL.md").write_text(SOUL)
    (lab.root / "profile/.env").write_text("KEY=secret")
    files = {file: file.read_bytes() for file in (lab.root / "profile").iterdir()}
    keep = ("--keep", "assistente de financas", "--keep", "tool list_recurring")
    with scripted_model(agent(fails, lambda name, prompt: "GAMA" not in prompt), usage=by_size) as model:
        command = ("trim", "--out", "small", "--model", "gpt-5-mini", "--base-url", model.url, *keep)
        assert (lab(*command, "--keep", "regra ALFA: registe").code, model.requests) == (2, [])
        assert lab(*command, "--max-cost", "0.06").code == 3
        assert not (lab.root / "small/profile").exists()
        done = lab(*command)
        found = json.loads((lab.root / "small/trim.json").read_text())
        assert found["spend"]["calls"] in range(len(model.requests) - 4, len(model.requests) + 1)
        assert (done.code, lab.run(model, "--profile", "small/profile").code) == (0, 0)
        assert lab(*command).code == 2
    assert f"lab run --profile small/profile --model gpt-5-mini --base-url {model.url}" in done.out
    small = lab.root / "small/profile"
    assert (small / "SOUL.md").read_text() == SOUL[: SOUL.index("\n## História")]
    assert sorted(file.name for file in small.iterdir()) == ["SOUL.md", "config.yaml", "examples.json"]
    assert "# a reasoning model" in (small / "config.yaml").read_text()
    assert (
        "summarize" in yaml.safe_load((small / "config.yaml").read_text())["mcp_servers"]["finance"]["tools"]["exclude"]
    )
    assert ({t["outcome"] for t in lab.trials()}, set(lab.record()["tools"])) == (
        {"pass"},
        {"create_transaction", "list_recurring"},
    )
    kept = {part["name"]: (part["fate"], part["cases"][:1]) for part in found["parts"] if part["fate"] != "removed"}
    assert kept == {
        "SOUL.md:3": ("marked to keep", []),
        "SOUL.md:7": ("needed", ["alfa"]),
        "SOUL.md:8": ("needed", ["beta"]),
        "SOUL.md:9": ("saves round trips", ["alfa"]),
        "tool create_transaction": ("needed", ["alfa"]),
        "tool list_recurring": ("marked to keep", []),
    }
    first, *_, last = (by_size(asked)[0] for asked in model.requests if not asked.results)
    priced = sum(part["price"]["tokens"] for part in found["parts"] if part["fate"] == "removed")
    assert abs(found["saving"]["tokens"] / (2 * (first - last)) - 1) < 0.1 > abs(priced / found["saving"]["tokens"] - 1)
    assert round(Decimal(found["saving"]["cold"]) / Decimal(found["saving"]["cached"])) == 10
    assert "either waste or an untested rule" in done.out and "create_transaction" in done.out.split("costliest")[2]
    assert files == {file: file.read_bytes() for file in (lab.root / "profile").iterdir()}
    print(done.out, (lab.root / "small/profile.diff").read_text())


@pytest.mark.slow
def test_a_case_that_gives_up_is_no_saving_and_no_paragraph_stays_as_a_placeholder(tmp_path):
    lab = Lab(tmp_path, [CASES[0], expense_case("beta", "46,90") | {"turns": [{"say": "gastei 46,90 (beta)"}]}])
    (lab.root / "profile/SOUL.md").write_text("Seja breve.\n\nRegra ALFA: registre.\n\nRegra BETA: registre sempre.\n")
    lab.edit("profile/config.yaml", "prefill_messages_file: examples.json", "")
    lab.edit(
        "cases/expenses/cases.yaml", "gastei 46,90 (beta)", "gastei 46,90 (beta)\n    expect: {tools: [summarize]}"
    )
    with scripted_model(agent(lambda name, prompt: name.upper() not in prompt), usage=by_size) as model:
        options = ("--model", "gpt-5-mini", "--base-url", model.url, "--repeat", 3, "--json")
        found = json.loads(lab("trim", "--out", "small", *options).out)
    assert (found["calls_before"], found["calls_after"]) == pytest.approx((2, 2))
    assert (lab.root / "small/profile/SOUL.md").read_text() == "Regra ALFA: registre.\n"
