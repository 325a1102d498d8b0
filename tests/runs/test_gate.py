"""The gate, from a saved baseline to an exit code, with a Python agent on the real service."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.lab import Lab, expense_cases
from tests.support.scripted_model import expense, refusal, right_agent, scripted_model

CASES = expense_cases(8)
VICTIM = CASES[3]["id"]


def breaks_one(asked):
    if VICTIM in asked.said:
        return "Anotei R$ 103,50 ``` @everyone <img src=x>\x07" if asked.results else expense("10350.00")
    return right_agent(asked)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("baseline"), CASES).with_tool_loop()
    with scripted_model(right_agent) as model:
        assert "100% (68-100%) over 8 cases" in lab.run(model, "--repeat", 5, out="five").out
    assert lab("baseline", "five").code == 0
    return lab


@pytest.fixture
def lab(saved, tmp_path):
    return Lab(tmp_path, source=saved.root, parts=("lab.toml", "profile", "cases", "examples", "reports"))


def gate(lab, agent, *arguments, **options):
    with scripted_model(agent) as model:
        return lab.run(model, "--baseline", "baseline", *arguments, **options)


def test_a_baseline_is_compact(saved):
    def size(folder):
        return sum(file.stat().st_size for file in (saved.root / folder).glob("trials.*"))

    assert size("reports/baseline") < size("five") / 10


def test_an_unchanged_agent_holds_even_after_a_grader_and_an_expectation_change(lab):
    (lab.root / "graders").mkdir()
    (lab.root / "graders/new.py").write_text("def grade(evidence):\n    return []\n")
    lab.edit("cases/expenses/cases.yaml", "category: groceries", "category: [groceries, other]")
    done = gate(lab, right_agent, "--json")
    result = json.loads(done.out)
    assert (done.code, result["gate"]["answer"], result["gate"]["paired"]) == (0, "held", 8)
    assert result["gate"]["low"] < 0 < result["gate"]["high"]
    assert len(lab.trials()) == 8


def test_a_broken_case_is_confirmed_by_retries_that_enter_no_rate(lab):
    lab.edit("profile/SOUL.md", "sem sermão", "com sermão")
    done = gate(lab, breaks_one)
    assert (done.code, "REGRESSED" in done.out, f"{VICTIM}: passed 5 of 5" in done.out) == (1, True, True)
    assert any(trial.get("retry") for trial in lab.trials())
    assert "7 passed, 1 failed" in done.out

    suite = ElementTree.parse(lab.root / "out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("9", "2")
    assert "expected 103,50, stored 10.350,00" in suite.find(f"testcase[@name='{VICTIM}']/failure").text
    assert (lab.root / "out/summary.md").read_text().startswith("## Lab: regressed")

    compared = lab("compare", "baseline", "out").out
    for words in ("Changed: system prompt", "com sermão", "Broken: 1 case", "5/5 → 0/1", "-12.5 points"):
        assert words in compared
    assert lab("report", "out").out.strip() == "out/report.html"
    assert "com sermão" in (lab.root / "out/report.html").read_text()


def test_a_case_that_cannot_be_measured_is_inconclusive(lab):
    done = gate(lab, lambda asked: refusal(422) if VICTIM in asked.said else right_agent(asked))
    assert (done.code, "INCONCLUSIVE" in done.out) == (3, True)


def test_a_floor_on_the_pass_rate(lab):
    with scripted_model(breaks_one) as model:
        done = lab.run(model, "--fail-under", "90")
    assert (done.code, "The pass rate, 88%, is under 90%" in done.out) == (1, True)
    assert "too few to tell" in lab("baseline", "out").err


def test_a_baseline_must_exist_and_be_of_the_same_model(lab):
    assert "pass --any-baseline" in gate(lab, right_agent, name="gpt-5").err
    assert "lab baseline RUN" in lab("run", "--baseline", "nothing").err
