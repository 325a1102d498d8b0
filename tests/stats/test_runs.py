from types import SimpleNamespace

import pytest

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import Hashes, RunOptions, RunRecord
from lukre_lab.results.transcript import Transcript
from lukre_lab.results.trial import Trial, Verdict
from lukre_lab.verdict.comparison import GRADERS_DIFFER, compare
from lukre_lab.verdict.statistics import Tally
from lukre_lab.verdict.summary import NOT_MEASURED, summarize
from tests.support.stored_runs import CONFIG

OUTCOMES = {"p": "pass", "f": "fail", "e": "error"}


def stored(results, *, edited=(), graders="same", model="small"):
    """A letter a trial: p, f or e. A capital is a retry. A case's journey is its first letter."""
    trials = []
    for case, letters in results.items():
        for repeat, letter in enumerate(letters, 1):
            outcome = OUTCOMES[letter.lower()]
            trials.append(
                Trial(
                    case=case,
                    repeat=repeat,
                    retry=letter.isupper(),
                    outcome=outcome,
                    verdicts=[Verdict(grader="rows", outcome=outcome, reason="", cause="wrong amount")],
                    transcript=Transcript.model_construct(turns=[]),
                )
            )
    hashes = Hashes(profile="", cases="", graders=graders)
    run = RunRecord.model_construct(
        config=CONFIG,
        id="run",
        model=model,
        hashes=hashes,
        profile={},
        versions={},
        status="finished",
        options=RunOptions(),
    )
    cases = {case: SimpleNamespace(journey=case[0], definition_hash=str(case in edited)) for case in results}
    return StoredRun(folder=None, run=run, cases=cases, trials=trials)


def test_a_summary_counts_cases_and_leaves_retries_out():
    summary = summarize(stored({"a1": "pppp", "a2": "pfPPP", "b1": "pe", "b2": ""}))
    assert (summary.trials, summary.passed, summary.failed, summary.errors, summary.retries) == (8, 6, 1, 1, 3)
    assert (summary.rate.value, summary.rate.cases) == (pytest.approx(2 / 3), 3)
    assert {journey: rate.value for journey, rate in summary.by_journey.items()} == {"a": 0.75, "b": 0.5}
    assert summary.by_grader["rows"] == summary.rate
    assert summary.pass_hat_k == {2: pytest.approx(1 / 3)}
    assert summary.flaky == {"a2": Tally(1, 2)}
    assert summary.causes == {NOT_MEASURED: ["b1"], "wrong amount": ["a2"]}
    assert summary.not_run == ["b2"]


def test_an_empty_run_knows_nothing():
    summary = summarize(stored({}))
    assert (summary.rate.low, summary.rate.high, summary.wait_p50) == (0, 1, None)


def test_a_comparison_is_symmetric():
    good, bad = (stored({f"c{index}": letter for index in range(6)}, model=letter) for letter in "pf")
    down, up = compare(good, bad), compare(bad, good)
    assert (down.answer, down.difference.value, len(down.broken)) == ("worse", -1, 6)
    assert (up.answer, up.difference.value, len(up.fixed)) == ("better", 1, 6)
    assert down.p_value == up.p_value == pytest.approx(2 / 2**6)
    assert [(change.what, change.diff) for change in down.changes] == [("model", ["-p", "+f"])]


def test_cases_that_cannot_be_paired_are_set_aside():
    before = stored({"same": "p", "edited": "p", "gone": "p", "erred": "p"})
    comparison = compare(before, stored({"same": "pF", "edited": "f", "new": "f", "erred": "e"}, edited=["edited"]))
    assert (comparison.answer, comparison.difference.cases, comparison.broken) == ("incomplete", 1, [])
    assert comparison.set_aside == {
        "defined differently": ["edited"],
        "not measured in the second run": ["erred"],
        "only in the first run": ["gone"],
        "only in the second run": ["new"],
    }


def test_other_graders_leave_nothing_to_compare():
    comparison = compare(stored({"a": "p"}), stored({"a": "f"}, graders="other"))
    assert (comparison.answer, comparison.set_aside) == ("nothing to compare", {GRADERS_DIFFER: ["a"]})
