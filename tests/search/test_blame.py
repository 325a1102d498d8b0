"""`lab blame` on real Hermes."""

import json

import pytest

from tests.search.agents import CASES, SOUL, agent
from tests.support.lab import Lab
from tests.support.scripted_model import scripted_model


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path, CASES)
    (lab.root / "profile/SOUL.md").write_text(SOUL)
    return lab


def blame(lab, model, *more, name="gpt-5-mini"):
    return lab("blame", "--baseline", "base", "--model", name, "--base-url", model.url, *more)


def with_a_baseline(lab, model):
    assert lab.run(model, "--repeat", 5, out="first").code == lab("baseline", "latest", "--out", "base").code == 0


def test_it_names_a_lone_edit_and_a_pair_and_goes_on_after_the_cap(lab):
    def fails(name, prompt):
        return (name == "alfa" and "ALFA" not in prompt) or (
            name == "beta" and "<b>NOVA" in prompt and "=4000" in prompt
        )

    with scripted_model(agent(fails)) as model:
        with_a_baseline(lab, model)
        lab.edit("profile/SOUL.md", "- Regra ALFA: registre cada gasto.\n", "")
        lab.edit("profile/SOUL.md", "seja breve.", "seja muito breve.\n- ```<b>NOVA</b> @todos")
        lab.edit("profile/config.yaml", "8192", "4000")
        lab.edit("profile/examples.json", "quitei o clube", "paguei o clube")
        files = {file: file.read_bytes() for file in (lab.root / "profile").iterdir()}
        assert lab.run(model, "--baseline", "base").code == 1
        asked = len(model.requests)
        assert "5 edits" in blame(lab, model, "--estimate").out and len(model.requests) == asked
        stopped = blame(lab, model, "--max-cost", "0.005")
        assert (stopped.code, "spend cap" in stopped.out, "Estimate: about" in stopped.err) == (3, True, True)
        found = json.loads(blame(lab, model, "--json").out)
    assert found["spend"]["calls"] in range(len(model.requests) - asked - 2, len(model.requests) - asked + 1)
    assert {(c["file"], c["line"], c["diff"], *c["cases"]) for c in found["culprits"]} == {
        ("profile/SOUL.md", 5, "-- Regra ALFA: registre cada gasto.", "alfa"),
        ("profile/SOUL.md", 9, "+- ```<b>NOVA</b> @todos", "beta"),
        ("profile/config.yaml", 4, "-model.max_tokens: 8192\n+model.max_tokens: 4000", "beta"),
    }
    assert files == {file: file.read_bytes() for file in (lab.root / "profile").iterdir()}
    assert "``````diff\n+- ```<b>NOVA</b> @todos\n``````" in (lab.root / "out/summary.md").read_text()
    page = (lab.root / "out/report.html").read_text()
    assert "Why: 3 of 5 edits broke 2 cases" in page and "<b>NOVA" not in page
    assert lab.leftovers() == []


def test_the_model_is_an_edit_and_a_drifting_provider_is_none(lab):
    broken = {"gama": "model=gpt-5-nano"}
    with scripted_model(agent(lambda name, prompt: broken.get(name, "never") in prompt)) as model:
        with_a_baseline(lab, model)
        lab.edit("profile/SOUL.md", "seja breve", "seja curto")
        done = blame(lab, model, name="gpt-5-nano")
        assert (done.code, "+gpt-5-nano" in done.out, "curto" in done.out) == (0, True, False)
        broken["delta"] = "model="
        found = json.loads(blame(lab, model, "--json").out)
    assert (found["answer"], found["culprits"], found["unexplained"]) == ("no edit explains it", [], ["delta"])


@pytest.mark.slow
def test_a_tool_that_an_edit_took_away_is_blamed_with_the_last_runs_model(lab):
    with scripted_model(agent(lambda name, prompt: False)) as model:
        with_a_baseline(lab, model)
        lab.edit("profile/config.yaml", "prompts: false}", "prompts: false, exclude: [create_transaction]}")
        done = lab("blame", "--baseline", "base", "-k", "alfa")
    assert (done.code, "1 of 1 edit broke 1 case" in done.out) == (0, True), done.text
