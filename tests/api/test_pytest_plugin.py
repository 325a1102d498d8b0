"""pytest itself, run on a workspace's cases."""

import subprocess
import sys

import pytest

from tests.support.lab import REPOSITORY, Lab, expense_case, expense_cases
from tests.support.scripted_model import expense, refusal, right_agent, scripted_model

CASES = expense_cases(8)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, CASES).with_tool_loop()


def run_pytest(lab, model, *arguments):
    options = ["--lab-model", "m", "--lab-base-url", model.url] if model else []
    command = [sys.executable, "-m", "pytest", *options, *arguments]
    done = subprocess.run(command, cwd=lab.root, env=lab.env, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout + done.stderr


def faulty(asked):
    if "aaab" in asked.said and not asked.results:
        return expense("1.00")
    return refusal(422) if "aaac" in asked.said else right_agent(asked)


def test_each_case_is_a_test_and_they_run_side_by_side_on_one_stack(lab):
    lab.write_cases([expense_case("later", status="draft"), expense_case("built")], "build/cases.yaml")
    with scripted_model(faulty, delay=0.3) as model:
        code, text = run_pytest(lab, model, "cases")
    assert (code, "1 failed, 7 passed, 1 skipped, 1 error" in text, model.most_in_flight > 3) == (1, True, True)
    assert "FAILED cases/expenses/cases.yaml::case-aaab" in text
    assert "FAIL case-aaab\n  Ana: gastei 101,50" in text
    assert "records  amount: expected 101,50, stored 1,00" in text
    assert (len(list(lab.root.glob("reports/*/run.json"))), lab.leftovers()) == (1, [])


def test_k_runs_only_the_chosen_cases_and_knows_tags(lab):
    lab.write_cases([expense_case("tagged", tags=["quick"])], "other/cases.yaml")
    with scripted_model(right_agent) as model:
        code, text = run_pytest(lab, model, "cases", "-k", "aaad or quick")
    assert (code, "2 passed, 7 deselected" in text, len(model.requests)) == (0, True, 4)


def test_x_stops_the_run_at_the_first_failure(lab):
    with scripted_model(faulty, delay=0.2) as model:
        code, text = run_pytest(lab, model, "cases", "-x", "--lab-jobs", "1")
    assert (code, "1 failed, 1 passed" in text, len(model.requests) < 10, lab.leftovers()) == (1, True, True, [])


def test_a_write_to_another_household_fails_the_session(lab):
    lab.edit("lab.toml", '"-m", "lukre_lab.finance", "migrate"', f'"{REPOSITORY}/tests/support/leaky_service.py"')
    with scripted_model(right_agent) as model:
        code, text = run_pytest(lab, model, "cases", "-k", "aaaa")
    assert (code, "1 passed" in text, "Wrote to another household" in text) == (1, True, True)


def test_a_wrong_key_and_a_wrong_case_are_each_one_message(lab):
    with scripted_model(lambda asked: refusal(401)) as model:
        code, text = run_pytest(lab, model, "cases")
        assert (code, "refused the key" in text, "Traceback" in text) == (2, True, False)
        lab.edit("cases/expenses/cases.yaml", "category: groceries", "categry: groceries")
        assert "did you mean 'category'?" in run_pytest(lab, model, "cases")[1]


def test_without_the_option_nothing_is_collected(lab):
    assert run_pytest(lab, None, "cases")[0] == pytest.ExitCode.NO_TESTS_COLLECTED


def test_no_repeats_is_refused_and_passes_nothing(lab):
    code, text = run_pytest(lab, None, "--lab-model", "m", "--lab-repeat", "0", "cases")
    assert (code, "passed" in text) == (4, False)
