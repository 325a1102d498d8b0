"""Simulate the gate on synthetic suites, beside three fixed repeats. Exits 1 on a missed target."""

import argparse
import heapq
import sys
from collections.abc import Callable
from math import inf, sqrt
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from lukre_lab.results.trial import Outcome
from lukre_lab.run.width import gated_width
from lukre_lab.verdict.gate import Gate, Request
from lukre_lab.verdict.gate_evidence import Ceiling
from lukre_lab.verdict.statistics import Tally
from lukre_lab.verdict.summary import RELIABLE_SHARE

STABLE = 0.99
FALSE_ALARMS = 0.05
IN_FLIGHT: tuple[Callable[[int], int], ...] = (lambda finished: 1, gated_width)  # by the trials that have finished
MAX_COST_RISE = 0.5
COST_FACTORS = {"cost up 25%": 1.25, "cost doubles": 2}

Rates = list[float]


def usual(rng: Random) -> float:
    kind = rng.random()
    return STABLE if kind < 0.75 else rng.betavariate(4, 1.5) if kind < 0.9 else 0.1


def flaky(rng: Random) -> float:
    return STABLE if rng.random() < 0.3 else rng.betavariate(3, 1.5)


def coin(rng: Random) -> float:
    return 0.5


def stable_cases_fall(count: int, to: float) -> Callable[[Rates], Rates]:
    def change(rates: Rates) -> Rates:
        fallen = [index for index, rate in enumerate(rates) if rate == STABLE][:count]
        return [to if index in fallen else rate for index, rate in enumerate(rates)]

    return change


def every_case_drops(points: float) -> Callable[[Rates], Rates]:
    """In proportion, so that the suite's pass rate falls by this much."""

    def change(rates: Rates) -> Rates:
        kept = 1 - points / fmean(rates)
        return [rate * kept for rate in rates]

    return change


CHANGES: dict[str, Callable[[Rates], Rates]] = {
    "none": list,
    "three cases break": stable_cases_fall(3, 0.02),
    "10-point drop": every_case_drops(0.10),
    "5-point drop": every_case_drops(0.05),
    "ten cases fall to 60%": stable_cases_fall(10, 0.6),
    **dict.fromkeys(COST_FACTORS, list),
}


class Suite(NamedTuple):
    draw: Callable[[Random], float]
    cases: int
    baseline_repeats: int = 5
    changes: tuple[str, ...] = ("none", "three cases break", "10-point drop")


MAIN = Suite(usual, 200, changes=tuple(CHANGES))
OTHERS = (
    Suite(usual, 5, changes=("none", "three cases break", "10-point drop", "cost doubles")),
    Suite(usual, 20),
    Suite(usual, 50),
    Suite(usual, 500),
    Suite(flaky, 200),
    Suite(coin, 200, changes=("none", "10-point drop")),
    Suite(usual, 200, baseline_repeats=1),
)
# The least share blocked and the most mean trials, on the main suite.
TARGETS = {"none": (0.0, 260), "three cases break": (0.95, 150), "10-point drop": (0.95, 200)}


def trial_cost(rng: Random) -> float:
    """In model calls: mostly two, often a third or fourth, and now and then a loop of twelve that grows as it goes."""
    return rng.choices([2, 3, 4, 18], [70, 20, 7, 3])[0] * rng.lognormvariate(0, 0.1)


def run_gate(
    baseline: list[Tally], rates: Rates, cost_factor: float, in_flight: Callable[[int], int], rng: Random
) -> tuple[str, int]:
    """Failures finish three times as fast as passes. Trials in flight at a stop count as spent."""
    tallies = {str(index): tally for index, tally in enumerate(baseline)}
    sizes = {case: rng.lognormvariate(0, 0.5) for case in tallies}
    costs = {case: [sizes[case] * trial_cost(rng) for _ in range(tally.trials)] for case, tally in tallies.items()}
    ceiling = Ceiling("cost", MAX_COST_RISE, costs)
    reliable = [case for case, tally in tallies.items() if tally.share >= RELIABLE_SHARE]
    gate = Gate(tallies, seed=rng.getrandbits(32), reliable=reliable, ceilings=[ceiling])
    running: list[tuple[float, Request, Outcome]] = []
    now, trials = 0.0, 0
    while not gate.settled:
        while len(running) < in_flight(trials - len(running)) and (request := gate.next_trial()):
            passed, trials = rng.random() < rates[int(request.case)], trials + 1
            seconds = (0.5 + rng.random()) * (3 if passed else 1)
            heapq.heappush(running, (now + seconds, request, "pass" if passed else "fail"))
        if not running:
            break
        now, finished, outcome = heapq.heappop(running)
        ceiling.record(finished.case, finished.repeat, cost_factor * sizes[finished.case] * trial_cost(rng))
        gate.record(finished, outcome)
    return "regressed" if gate.settled else gate.result().answer, trials


def measure(rate: float, repeats: int, rng: Random) -> Tally:
    return Tally(sum(rng.random() < rate for _ in range(repeats)), repeats)


def three_repeats_block(baseline: list[Tally], rates: Rates, rng: Random) -> bool:
    drops = [before.share - measure(rate, 3, rng).share for before, rate in zip(baseline, rates, strict=True)]
    return fmean(drops) > 1.645 * stdev(drops) / sqrt(len(drops))


def simulate(suite: Suite, change: str, runs: int, seed: int) -> bool:
    """Prints one row, and says whether it met its targets."""
    rng = Random(f"{seed} {suite.draw.__name__} {suite.cases} {suite.baseline_repeats} {change}")
    fixed, gated = [], {width: list[tuple[str, int]]() for width in IN_FLIGHT}
    for _ in range(runs):
        rates = [suite.draw(rng) for _ in range(suite.cases)]
        baseline = [measure(rate, suite.baseline_repeats, rng) for rate in rates]
        changed = CHANGES[change](rates)
        fixed.append(three_repeats_block(baseline, changed, rng))
        for width, results in gated.items():
            results.append(run_gate(baseline, changed, COST_FACTORS.get(change, 1), width, rng))
    least_blocked, most_trials = TARGETS.get(change, (0, inf)) if suite is MAIN else (0, inf)
    cells, met = [f"{suite.cases} {suite.draw.__name__} x{suite.baseline_repeats}", change], True
    improved = doubtful = 0.0
    for results in gated.values():
        blocked = fmean(answer == "regressed" for answer, _ in results)
        improved = max(improved, fmean(answer == "improved" for answer, _ in results))
        doubtful = max(doubtful, fmean(answer == "inconclusive" for answer, _ in results))
        trials = fmean(count for _, count in results)
        met &= (
            least_blocked <= blocked <= (FALSE_ALARMS if change in ("none", "cost up 25%") else 1)
            and trials <= most_trials
        )
        cells.append(f"{blocked:.1%}, {trials:.0f}")
    met &= improved <= FALSE_ALARMS
    cells += [f"{fmean(fixed):.1%}, {3 * suite.cases}", f"{improved:.1%}", f"{doubtful:.1%}"]
    print(f"| {' | '.join(cells)} |{'' if met else ' MISSED'}", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="runs a row on the main suite")
    parser.add_argument("--other-runs", type=int, default=300, help="runs a row on the others; 0 skips them")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    print(
        "| Suite | Change | Gate | Gate, default width | Three repeats | Said improved | Inconclusive |\n"
        + "|---" * 7
        + "|"
    )
    plan = [(MAIN, options.runs), *((suite, options.other_runs) for suite in OTHERS)]
    met = [simulate(suite, change, runs, options.seed) for suite, runs in plan if runs for change in suite.changes]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
