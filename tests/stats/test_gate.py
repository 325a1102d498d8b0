from collections import Counter
from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from lukre_lab.verdict import gate as gate_module
from lukre_lab.verdict.gate import Gate, Request
from lukre_lab.verdict.gate_evidence import LONGEST_STREAK, convincing_streak, payoff, score
from lukre_lab.verdict.statistics import Tally


def suite(cases, passes=5, trials=5):
    return {f"c{index}": Tally(passes, trials) for index in range(cases)}


def drive(gate, answer, in_flight=1):
    """The newest request finishes first when several are in flight."""
    asked, running = [], []
    while not gate.settled:
        while len(running) < in_flight and (request := gate.next_trial()):
            asked.append(request)
            running.append(request)
        if not running:
            break
        request = running.pop()
        gate.record(request, answer(request))
    return asked


def judge(baseline, answer=lambda request: "pass", **options):
    gate = Gate(baseline, seed=1, **options)
    asked = drive(gate, answer)
    return gate.result(), asked


def only(case, outcome):
    return lambda request: outcome if request.case == case else "pass"


@pytest.mark.parametrize(("cases", "repeat"), [(5, 1), (200, 1), (20, 5)])
def test_an_unchanged_agent_holds_without_retries(cases, repeat):
    result, asked = judge(suite(cases), repeat=repeat)
    assert (result.answer, result.paired, result.difference) == ("held", cases, 0)
    assert len(asked) == cases * repeat
    assert not any(request.retry for request in asked)


@pytest.mark.parametrize("cases", [1, 5, 200, 2000])
def test_one_broken_case_blocks(cases):
    result, _ = judge(suite(cases), only("c0", "fail"))
    assert result.answer == "regressed"
    assert [(suspect.case, suspect.confirmed) for suspect in result.suspects] == [("c0", True)]


def test_a_collapse_stops_early():
    result, asked = judge(suite(200), lambda request: "fail")
    assert result.stopped_early
    assert len(asked) < 20


def test_retries_stay_out_of_the_difference():
    result, _ = judge(suite(10), lambda request: "fail" if request == ("c3", 1, False) else "pass")
    assert (result.answer, result.difference) == ("held", pytest.approx(-0.1))
    assert result.suspects[0].passes > 0


def test_improvement():
    assert judge(suite(20, passes=1))[0].answer == "improved"


def test_a_passing_error_is_asked_again_and_a_lasting_one_is_inconclusive():
    once, _ = judge(suite(20), lambda request: "error" if request == ("c3", 1, False) else "pass")
    assert (once.answer, once.paired) == ("held", 20)
    always, asked = judge(suite(20), only("c3", "error"))
    assert (always.answer, always.suspects, len(asked)) == ("inconclusive", [], 22)


def test_a_suspect_whose_retries_err_is_inconclusive():
    def answer(request):
        return "pass" if request.case != "c3" else "error" if request.retry else "fail"

    assert judge(suite(50), answer)[0].answer == "inconclusive"


def test_errors_in_a_case_that_never_passed_cannot_hide_a_regression():
    result, _ = judge({**suite(20), "hard": Tally(0, 5)}, only("hard", "error"))
    assert result.answer == "held"
    assert "1 unmeasured" in result.reason


def test_trials_never_made_are_inconclusive():
    gate = Gate(suite(20), seed=1)
    for _ in range(19):
        gate.record(gate.next_trial(), "pass")
    assert gate.result().answer == "inconclusive"


@pytest.mark.parametrize(
    ("paired", "missing", "answer"),
    [
        (180, 20, "held"),
        (179, 21, "inconclusive"),
        (4, 3, "held"),
        (10, 4, "inconclusive"),
        (2, 3, "inconclusive"),
        (0, 0, "inconclusive"),
    ],
)
def test_a_few_unpaired_cases_are_allowed(paired, missing, answer):
    assert judge(suite(paired), missing=missing, new=50)[0].answer == answer


def test_the_cases_a_margin_asks_for_are_enough():
    result, _ = judge(suite(20), margin=0.05)
    assert result.answer == "inconclusive"
    assert "about 56 cases" in result.reason
    assert judge(suite(56), margin=0.05)[0].answer == "held"


def test_a_baseline_of_one_repeat():
    result, asked = judge(suite(50, 1, 1), only("c0", "fail"))
    assert (result.answer, result.suspects[0].case) == ("held", "c0")
    assert len(asked) <= 150
    assert judge(suite(50, 1, 1), lambda request: "fail")[0].answer == "regressed"
    assert judge(suite(1, 1, 1))[0].answer == "inconclusive"


def test_quick_failures_are_not_counted_ahead_of_slow_passes():
    gate = Gate(suite(64, 1, 1), seed=1)
    requests = [gate.next_trial() for _ in range(64)]
    for request in requests[1:]:
        gate.record(request, "fail")
    assert not gate.settled
    gate.record(requests[0], "pass")
    assert gate.settled


def test_an_answer_nobody_asked_for_is_refused():
    with pytest.raises(ValueError, match="not waiting"):
        Gate(suite(1), seed=1).record(Request("c0", 1, retry=False), "pass")


@given(st.integers(0, 10**6), st.integers(1, 25), st.integers(1, 4), st.integers(2, 64), st.sampled_from([0, 0.1]))
def test_any_order_of_finishing_gives_bounded_unique_requests_and_one_answer(seed, cases, repeat, in_flight, errors):
    rng = Random(seed)
    rates = {f"c{index}": rng.choice([0.99, 0.99, 0.6, 0.1]) for index in range(cases)}
    baseline = {case: Tally(sum(rng.random() < rate for _ in range(5)), 5) for case, rate in rates.items()}

    def answer(request):
        luck = Random(f"{seed} {request.case} {request.repeat}")
        return "error" if luck.random() < errors else "pass" if luck.random() < rates[request.case] * 0.9 else "fail"

    def run(width):
        gate = Gate(baseline, seed=seed, repeat=repeat)
        return drive(gate, answer, width), gate.result().answer

    asked, verdict = run(in_flight)
    assert len({request[:2] for request in asked}) == len(asked)
    assert all(request.retry == (request.repeat > repeat) for request in asked)
    assert max(Counter(request.case for request in asked).values()) <= 3 * LONGEST_STREAK
    assert run(in_flight) == (asked, verdict)
    assert errors or run(1)[1] == verdict


def test_the_error_budget_is_five_percent():
    spent = gate_module.BROKEN_CASE_LEVEL + gate_module.EARLY_STOP_LEVEL + sum(gate_module.ROUND_LEVELS)
    assert spent == pytest.approx(0.05)


@given(st.integers(1, 10), st.integers(1, 5), st.floats(0.01, 0.99), st.floats(0, 1), st.floats(0.1, 3))
def test_a_bet_on_a_case_that_is_no_worse_never_gains(before, after, rate, gain, stake):
    old, new = binom.pmf(range(before + 1), before, rate), binom.pmf(range(after + 1), after, rate + gain * (1 - rate))
    splits = product(range(before + 1), range(after + 1))
    assert sum(old[b] * new[a] * payoff(Tally(b, before), Tally(a, after), stake) for b, a in splits) <= 1 + 1e-9


@given(st.integers(1, 30), st.floats(0.01, 0.99), st.sampled_from([5e-3, 1e-3, 2.5e-5]))
def test_an_unchanged_case_is_seldom_called_broken(trials, rate, level):
    streaks = {passes: convincing_streak(Tally(passes, trials), level) for passes in range(trials + 1)}
    assert sum(binom.pmf(passes, trials, rate) * (1 - rate) ** k for passes, k in streaks.items() if k) <= level


def test_a_failure_weighs_more_in_a_stable_case():
    stable = score(Tally(4, 5), Tally(1, 1)) - score(Tally(5, 5), Tally(0, 1))
    flaky = score(Tally(2, 5), Tally(1, 1)) - score(Tally(3, 5), Tally(0, 1))
    assert stable > flaky > 0
