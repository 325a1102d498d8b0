"""Judges in a run, and the commands that read a stored one."""

import json
import shutil

import pytest

from tests.support.lab import Lab, expense_case, faults
from tests.support.scripted_model import right_agent, scripted_model

CASES = [expense_case("first"), expense_case("second", "12,00")]


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("judged"), CASES, parts=("lab.toml", "profile", "judges", "graders"))

    def agent_or_judge(asked):
        if "tools" in asked.body:
            return right_agent(asked)
        return json.dumps({"reason": "Seco demais.", "verdict": "fail"})

    with scripted_model(agent_or_judge) as model:
        return lab, lab.run(model, "--judge-model", "gpt-5-nano")


@pytest.fixture
def lab(judged, tmp_path):
    """A copy of that workspace and its run, with no model to call."""
    return Lab(tmp_path, source=judged[0].root, parts=("lab.toml", "profile", "graders", "cases", "out"))


def test_judges_give_opinions_and_never_change_an_outcome(judged):
    lab, done = judged
    trial = lab.by_case()["first"]
    assert (done.code, trial["outcome"]) == (0, "pass")
    assert {(o["judge"], o["outcome"]) for o in trial["opinions"]} == {
        (j, "fail") for j in ("faithful", "clear", "tone")
    }
    assert "Judge tone approves 0 of 2 replies (uncalibrated)" in " ".join(done.out.split())


def test_grading_again_uses_new_expectations_and_keeps_the_earlier_result(lab):
    lab.edit("cases/expenses/cases.yaml", "category: groceries", "category: dining")
    lab.edit("cases/expenses/cases.yaml", "(second)", "(second, reworded)")
    shutil.rmtree(lab.root / "profile")  # no stack is started
    done = lab("grade", "out")
    assert "first: pass → fail" in done.out
    assert "conversation has changed: second" in done.out
    assert {case: trial["outcome"] for case, trial in lab.by_case().items()} == {"first": "fail", "second": "pass"}
    assert {trial["outcome"] for trial in lab.trials("out/earlier/1")} == {"pass"}


def test_a_grader_that_raises_is_an_error(lab):
    (lab.root / "graders/broken.py").write_text("def grade(evidence):\n    raise ValueError('oops')\n")
    assert lab("grade", "out").code == 3
    assert "oops" in faults(lab.by_case()["first"])["broken"]
    assert lab.by_case()["first"]["outcome"] == "error"


def test_show_prints_one_trial(lab):
    shown = lab("show", "out", "second").out
    for words in (
        "Ana: gastei 12,00",
        "create_transaction",
        "created in transactions",
        "pass  records",
        "uncalibrated",
    ):
        assert words in shown
    assert "Did you mean second?" in lab("show", "out", "secnd").err


def test_a_run_of_a_newer_format_is_refused(lab):
    lab.edit("out/run.json", '"format": 1', '"format": 99')
    done = lab("show", "out", "first")
    assert (done.code, "Upgrade lukre-lab" in done.err) == (2, True)
