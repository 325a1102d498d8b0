"""How a run ends when something other than the agent is wrong."""

import pytest

from tests.support.lab import REPOSITORY, Lab, expense_case, expense_cases
from tests.support.scripted_model import refusal, right_agent, scripted_model


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, [expense_case("right")])


def test_failed_cases_are_results_and_an_unknown_price_is_not_zero(lab):
    with scripted_model(lambda asked: "Oi!") as model:
        done = lab.run(model, name="home-made")
    assert (done.code, lab.trials()[0]["outcome"]) == (0, "fail")
    assert "unpriced" in done.out
    assert "$0" not in done.out


def test_a_write_to_another_household_breaks_the_gate(lab):
    lab.edit("lab.toml", '"-m", "lukre_lab.finance", "migrate"', f'"{REPOSITORY}/tests/support/leaky_service.py"')
    lab.write_cases(expense_cases(6))  # all in progress at once, so none is idle when its neighbour writes
    with scripted_model(right_agent) as model:
        done = lab.run(model)
    assert {trial["outcome"] for trial in lab.trials()} == {"pass"}
    assert done.code == 1
    assert "transactions changed in a canary household (×6)" in done.out


def test_a_wrong_key_stops_the_run_at_once(lab):
    lab.write_cases(expense_cases(10))
    with scripted_model(lambda asked: refusal(401, "Incorrect API key: sk-wrong")) as model:
        done = lab.run(model, LAB_API_KEY="sk-wrong")
    assert (done.code, len(model.requests)) == (2, 1)
    assert "refused the key" in done.err
    assert "sk-wrong" not in done.text
    assert not (lab.root / "out").exists()
    assert lab.leftovers() == []


def test_a_service_that_will_not_start_shows_its_log(lab):
    lab.edit("lab.toml", '"-m", "lukre_lab.finance", "serve"', "\"-c\", \"exit('no such table: ' + '{secret}')\"")
    with scripted_model(right_agent) as model:
        done = lab.run(model)
    assert done.code == 2
    assert "The service stopped while starting" in done.err
    assert "no such table: [hidden]" in done.err
    assert lab.leftovers() == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--model", "openai/gpt-5-mini"], "set OPENAI_API_KEY"),
        (["--model", "cheap"], "set OPENAI_API_KEY"),
        (["--model", "gpt-five"], "Unknown model 'gpt-five'"),
        (["--model", "x", "--base-url", "localhost:1"], "--base-url must be an address"),
        (["--model", "cheap", "--tag", "nope"], "No case has the tag 'nope'"),
    ],
)
def test_bad_set_up_is_one_clear_message(lab, arguments, words):
    done = lab("run", *arguments)
    assert done.code == 2
    assert words in done.err
    assert not (lab.root / "reports").exists()


def test_all_faults_in_the_cases_are_listed_before_anything_starts(lab):
    (lab.root / "cases/a.yaml").write_text("turns:\n  - say: oi\n    expect: {reply: {numbers: [1.500]}}\n")
    (lab.root / "cases/b.yaml").write_text("turns:\n  - say: paguei #12\n")
    done = lab("run")
    assert done.code == 2
    assert "cases/a.yaml:3:" in done.err
    assert "cases/b.yaml:2:" in done.err
