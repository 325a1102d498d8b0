"""The gate, from a saved baseline to an exit code, whatever was edited in between."""

import json
import shutil
import subprocess

import pytest

from lukre_lab.common.pricing import Usage
from lukre_lab.results.trial import Calibration
from tests.support.lab import expense_case, expense_cases
from tests.support.scripted_model import refusal, scripted_model
from tests.support.stackless import Goes, StacklessLab
from tests.support.stored_runs import USAGE

CASES = expense_cases(10)
FIRST, SECOND = CASES[0]["id"], CASES[1]["id"]
FILE = "cases/expenses/cases.yaml"


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = StacklessLab(tmp_path / "workspace", CASES, monkeypatch)
    lab.edit("lab.toml", "max_cost = 5", "max_cost = 500")
    lab.run("--repeat", 5, out="five")
    lab("baseline", "five")
    return lab


def gate(lab, *arguments, **options):
    done = lab.run("--baseline", "baseline", "--json", *arguments, **options)
    result = json.loads(done.out)
    return done.code, result["gate"]["answer"], result["conclusion"]["headline"]


def failing(*names):
    return lambda case, repeat: "fail" if case.startswith(names) else "pass"


def test_an_edited_expectation_does_not_hide_that_cases_now_fail(lab):
    lab.edit(FILE, "category: groceries", "category: dining")
    assert gate(lab)[:2] == (3, "inconclusive")
    assert lab("grade", "reports/baseline").code == 0
    assert gate(lab, out="again")[:2] == (3, "inconclusive")


def test_renamed_cases_are_paired_though_a_path_is_named(lab):
    lab.edit(FILE, "id: case-", "id: other-")
    assert gate(lab, "cases/expenses", agent=failing("other-"))[:2] == (1, "regressed")
    assert gate(lab, "cases/expenses", out="right") == (0, "held", "No regression shown")


@pytest.mark.parametrize("renamed", [False, True])
def test_a_reworded_case_must_still_pass(lab, renamed):
    lab.edit(FILE, f"({FIRST})", f"({FIRST}).")
    lab.edit(FILE, f"id: {FIRST}", f"id: {FIRST}{'-b' * renamed}")
    assert gate(lab, agent=failing(FIRST))[:2] == (3, "inconclusive")
    once = lambda case, repeat: "fail" if case.startswith(FIRST) and repeat == 1 else "pass"  # noqa: E731
    assert gate(lab, agent=once, out="flaky")[:2] == (0, "held")


def test_new_failing_and_deleted_cases_are_named_and_do_not_block(lab):
    lab.write_cases([*CASES[5:], expense_case("fresh", "7,77")])
    code, answer, headline = gate(lab, agent=failing("fresh"))
    assert (code, answer) == (0, "held")
    assert headline == f"No regression shown; new and failing: fresh; deleted: {FIRST}, {SECOND}, case-aaac and 2 more"
    assert gate(lab, "-k", "aaaf", "-k", "aaag", out="narrowed")[2].endswith("and 2 more")
    assert sorted(lab.played) == ["case-aaaf", "case-aaag"]


def costing(usage, only=""):
    return lambda case, repeat: Goes(usage=usage if case.startswith(only) else USAGE)


@pytest.mark.parametrize("only", ["", FIRST])
def test_a_rise_in_cost_blocks(lab, only):
    dear = Usage(cached_input=60 * USAGE.cached_input, fresh_input=60 * USAGE.fresh_input, output=60 * USAGE.output)
    assert gate(lab, agent=costing(dear, only)) == (1, "regressed", "Worse than the baseline in cost")
    assert len(lab.played) == (30 if only else 10)
    lab.edit("lab.toml", '"50%"', '"off"')
    assert lab("grade", "out").code == 0


def test_a_cold_cache_and_one_long_loop_are_no_regression(lab):
    assert gate(lab, agent=costing(Usage(fresh_input=USAGE.input, output=USAGE.output)))[:2] == (0, "held")
    long = Usage(fresh_input=8 * USAGE.input, output=USAGE.output)
    once = lambda case, repeat: Goes(usage=long if (case, repeat) == (FIRST, 1) else USAGE)  # noqa: E731
    assert gate(lab, agent=once, out="loop")[:2] == (0, "held")


def test_a_more_expensive_model_blocks(lab):
    assert gate(lab, "--any-baseline", name="gpt-5")[:2] == (1, "regressed")


def test_the_wait_is_gated_only_when_asked(lab):
    slow = lambda case, repeat: Goes(seconds=3)  # noqa: E731
    assert gate(lab, agent=slow)[:2] == (0, "held")
    lab.edit("lab.toml", "# max_wait_rise", "max_wait_rise")
    assert gate(lab, agent=slow, out="asked")[2] == "Worse than the baseline in the members' wait"
    lab.edit("lab.toml", '"30%"', "0.3")
    assert 'max_wait_rise: write a percentage in quotes, such as "50%"' in lab.run(out="bad").err


def test_a_gated_run_resumes_past_lasting_errors(lab):
    assert gate(lab, agent=lambda case, repeat: "error" if case == FIRST else "pass")[:2] == (3, "inconclusive")
    done = lab.run("--resume", "out")
    assert (done.code, lab.played, "10 passed, 0 failed, 0 errors" in done.out) == (0, [FIRST], True)


def test_a_trial_that_made_up_for_an_error_counts_in_its_place(lab):
    done = lab.run("--baseline", "baseline", agent=lambda case, repeat: "error" if repeat == 1 else "pass")
    assert (done.code, "10 passed, 0 failed, 0 errors" in done.out) == (0, True)


def test_a_run_keeps_its_gate_when_the_baseline_is_gone(lab):
    gate(lab, agent=failing(FIRST))
    shutil.rmtree(lab.root / "reports/baseline")
    assert (lab("grade", "out").code, lab("report", "out").code) == (1, 1)
    assert 'id="comparison"' in (lab.root / "out/report.html").read_text()


def test_another_baseline_gets_its_own_headline(lab):
    lab.run("--baseline", "baseline", "--jobs", 1, out="held")
    lab.run(agent=failing("case"), out="bad")
    assert "BETTER than the baseline" in lab("report", "held", "--baseline", "bad").err
    assert "BETTER than the baseline" in lab("report", "held").err
    assert "HELD" in lab("report", "held", "--baseline", "baseline").err


def test_errors_are_the_headline_and_do_not_dilute_the_cost(lab):
    lab.run(agent=failing("case"), out="bad")
    lab.run(agent=lambda case, repeat: "error" if case < "case-aaad" else "pass")
    done = lab("compare", "bad", "out")
    assert (done.code, "INCOMPLETE: 3 of 10 trials not measured" in done.out, "BETTER" in done.out) == (3, True, False)
    figures = json.loads(lab("compare", "bad", "out", "--json").out)
    assert figures["before"]["cost_per_trial"] == figures["after"]["cost_per_trial"]


def test_a_run_of_errors_does_not_replace_the_baseline(lab):
    saved = (lab.root / "reports/baseline/run.json").read_bytes()
    lab.run("--repeat", 5, agent=lambda case, repeat: "error" if repeat > 1 else "pass")
    for anyway in ([], ["--any-baseline"]):
        assert "40 of 50 trials could not be measured" in lab("baseline", "out", *anyway).err
    assert (lab.root / "reports/baseline/run.json").read_bytes() == saved


@pytest.mark.parametrize("files", [["trials.jsonl"], ["trials.jsonl", "cases.jsonl"]])
def test_an_emptied_shard_is_not_merged(lab, files):
    for shard in (1, 2):
        lab.run("--shard", f"{shard}/2", out=f"shard-{shard}")
    assert lab("merge", "shard-1", "shard-2", "--out", "whole").code == 0
    for file in files:
        (lab.root / "shard-2" / file).write_text("")
    done = lab("merge", "shard-1", "shard-2")
    assert (done.code, f"shard-2/{files[-1]}" in done.err) == (2, True)


def test_compare_grades_both_runs_again_after_a_grader_changes(lab):
    (lab.root / "graders").mkdir()
    (lab.root / "graders/own.py").write_text("def grade(evidence):\n    return []\n")
    lab.run(agent=failing("case"))
    lab.edit("graders/own.py", "def", "# A comment.\ndef")
    done = lab("compare", "five", "out")
    assert (done.code, "WORSE" in done.out, "over 10 paired cases" in done.out) == (0, True, True)


def test_no_difference_shown_has_an_interval_that_holds_zero(lab):
    lab.run(out="one")
    lab.run(agent=lambda case, repeat: "fail" if case < "case-aaaf" else "pass")
    result = json.loads(lab("compare", "one", "out", "--json").out)
    assert (result["answer"], result["difference"]["value"]) == ("no difference shown", -0.5)
    assert result["difference"]["high"] > 0


def test_a_price_added_later_prices_a_stored_run(lab):
    assert "unpriced" in lab.run(name="mine").out
    lab.edit("lab.toml", "[langfuse]", "[prices.mine]\ninput = 1\noutput = 1\n\n[langfuse]")
    lab("report", "out")
    assert "10 trials, $3.37 in all" in (lab.root / "out/summary.md").read_text()
    assert "unpriced" not in (lab.root / "out/report.html").read_text()


def test_a_report_of_several_models_totals_them_all(lab):
    done = lab.run("--model", "gpt-5", "--json", out="versus")
    spent = sum(float(dollars) for run in json.loads(done.out)["runs"] for dollars in run["spend"]["cost"].values())
    assert f"${spent:.4f} for all 2 models" in (lab.root / "versus/report.html").read_text()


def test_out_overwrites_nothing_and_stays_out_of_git(lab):
    (notes := lab.root / "notes").mkdir()
    (notes / "summary.md").write_text("Mine.")
    done = lab.run(out="notes")
    assert (done.code, "summary.md is in the way" in done.err, lab.played) == (2, True, [])
    (notes / "summary.md").rename(notes / "mine.md")
    lab.run("--baseline", "baseline", out="notes")
    subprocess.run(["git", "init", "-q"], check=True)
    untracked = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "notes", "five"], text=True)
    assert untracked.split() == ["notes/mine.md"]


def test_an_option_that_takes_one_value_refuses_two(lab):
    done = lab.run("--baseline", "baseline", "--baseline", "five")
    assert (done.code, "more than once" in done.err) == (2, True)
    assert "matches -k 'nothing'" in lab.run("-k", "aaab", "-k", "nothing").err


@pytest.fixture
def judged(lab, monkeypatch, tmp_path):
    """Runs with one judge, whose answers `ruling(asked)` gives."""
    (lab.root / "judges").mkdir()
    (lab.root / "judges/kind.md").write_text("Pass a kind reply.")

    def run(ruling, *arguments, out="out"):
        monkeypatch.setattr("lukre_lab.judges.panel.cache_folder", lambda: tmp_path / out)
        with scripted_model(ruling) as model:
            named = () if "--resume" in arguments else ("--judge-model", "judge")
            return lab.run(*named, "--judge-base-url", model.url, *arguments, out=out), model

    return run


def rules(verdict):
    return lambda asked: json.dumps({"reason": "So.", "verdict": verdict})


def test_trials_outlive_their_judges_and_resume_asks_again(lab, judged):
    assert judged(lambda asked: refusal(401))[0].code == 2
    assert len(lab.trials()) == 10
    done, _ = judged(lambda asked: refusal(422) if "100,50" in asked.said else rules("pass")(asked), "--resume", "out")
    assert (lab.played, "did not give 1 opinion" in done.out) == ([], True)
    done, model = judged(rules("pass"), "--resume", "out")
    assert (lab.played, len(model.requests), "approves 10 of 10" in done.out) == ([], 1, True)


def test_only_a_trustworthy_judge_gates(lab, judged, monkeypatch):
    judged(rules("pass"), "--repeat", 5, out="judged")
    lab.edit("lab.toml", '# judges = ["faithful"]', 'judges = ["kind"]')
    assert "uncalibrated" in judged(rules("fail"), "--baseline", "judged")[0].err
    trusted = Calibration(good=30, bad=30, false_passes=0, false_failures=0, errors=0, kappa=1)
    monkeypatch.setattr("lukre_lab.judges.panel.stored_calibration", lambda *_: trusted)
    assert "the baseline lacks its opinions" in judged(rules("fail"), "--baseline", "baseline")[0].err
    for ruling, code in ((rules("pass"), 0), (rules("fail"), 1), (lambda asked: refusal(422), 3)):
        assert judged(ruling, "--baseline", "judged", out=f"code-{code}")[0].code == code
        assert {trial["outcome"] for trial in lab.trials(f"code-{code}")} == {"pass"}


def test_a_run_is_graded_by_its_own_workspace_or_not_at_all(lab, monkeypatch, tmp_path):
    lab.edit("lab.toml", '"50%"', '"10%"')
    gate(lab, agent=costing(USAGE.model_copy(update={"output": 1000})))
    monkeypatch.chdir(tmp_path)
    assert lab("grade", "workspace/out").code == 1
    shutil.move(lab.root / "out", tmp_path / "away")
    assert "the run's own workspace" in lab("grade", "away").err


def test_the_report_of_several_models_follows_its_runs(lab):
    lab.run("--model", "gpt-5", out="versus", agent=lambda case, repeat: "error" if case == FIRST else "pass")
    assert lab("report", "versus").code == 3
    for run in ("1-gpt-5-mini", "2-gpt-5"):
        lab.run("--resume", f"versus/{run}")
    assert 'data-status="ok"' in (lab.root / "versus/report.html").read_text()
