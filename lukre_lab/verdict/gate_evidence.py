"""This module weighs how strongly a case's results, or a rise in cost or wait, say that the agent got worse."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from math import comb, exp, log
from statistics import fmean
from typing import Literal

from lukre_lab.verdict.statistics import Tally, paired_test, splits

LONGEST_STREAK = 30
POINTS_PER_NAT = 8

# A guess at suites and regressions, as (value, weight). A wrong guess costs power, never a false alarm.
PASS_RATES = ((0.99, 0.5), (0.9, 0.15), (0.7, 0.15), (0.5, 0.08), (0.3, 0.06), (0.1, 0.06))
SHARES_KEPT = ((0.95, 0.92), (0.6, 0.07), (0.1, 0.01))
CERTAIN_LEVEL = 0.001
ROUNDS_TO_CONFIRM = 3


@cache
def score(before: Tally, after: Tally) -> int:
    """Higher is better. A failure weighs most in a case that seldom fails."""
    return _scores(before.trials, after.trials, before.passes + after.passes)[after.passes]


@cache
def payoff(before: Tally, after: Tally, stake: float) -> float:
    """What a bet on a regression returns. If the case is no worse, its mean is at most 1."""
    passes = before.passes + after.passes
    scores, chances = _scores(before.trials, after.trials, passes), splits(before.trials, after.trials, passes)
    lowest = min(scores.values())
    returns = {drawn: exp(stake * (lowest - points) / POINTS_PER_NAT) for drawn, points in scores.items()}
    return returns[after.passes] / sum(chance * returns[drawn] for drawn, chance in chances.items())


@cache
def convincing_streak(before: Tally, level: float) -> int | None:
    """How many failures, with no pass, show that this case broke. None if it would take too many.

    Whatever an unchanged case's pass rate, it gives a baseline and then its streak with a chance of at most `level`.
    """
    if not before.passes:
        return None
    failures = before.trials - before.passes
    allowed = log(level * 0.75) + failures * log(0.25)  # over all baselines these shares sum to under 1
    for streak in range(1, LONGEST_STREAK + 1):
        likeliest_rate = before.passes / (before.trials + streak)
        chance = _log_chance(Tally(before.passes, before.trials + streak), likeliest_rate)
        if log(comb(before.trials, failures)) + chance <= allowed:
            return streak
    return None


@cache
def _scores(before_trials: int, after_trials: int, passes: int) -> dict[int, int]:
    """Minus the log likelihood of each split under a regression, made to rise with the second run's passes."""
    scores: dict[int, int] = {}
    for drawn in splits(before_trials, after_trials, passes):
        before, after = Tally(passes - drawn, before_trials), Tally(drawn, after_trials)
        terms = [
            log(rate_weight * kept_weight) + _log_chance(before, rate) + _log_chance(after, rate * kept)
            for rate, rate_weight in PASS_RATES
            for kept, kept_weight in SHARES_KEPT
        ]
        largest = max(terms)
        points = round(-POINTS_PER_NAT * (largest + log(sum(exp(term - largest) for term in terms))))
        scores[drawn] = max(points, scores.get(drawn - 1, points - 1) + 1)
    return scores


def _log_chance(tally: Tally, rate: float) -> float:
    return tally.passes * log(rate) + (tally.trials - tally.passes) * log(1 - rate)


class Ceiling:
    """A ceiling limits the rise in cost or wait. A rise must be widespread or repeat, since one loop can cause it."""

    def __init__(self, name: Literal["cost", "wait"], limit: float, baseline: Mapping[str, Sequence[float]]) -> None:
        """`limit` is a share, and `baseline` has each case's figures."""
        self.name, self.limit, self._baseline = name, limit, baseline
        self._figures: dict[str, dict[int, float]] = defaultdict(dict)  # case -> repeat -> figure

    def record(self, case: str, repeat: int, figure: float) -> None:
        self._figures[case][repeat] = figure

    def rise(self, depth: int, start: int = 0) -> float | None:
        """As a share, over these rounds of trials. None if nothing was measured in both runs."""
        pairs = self._pairs(depth, start)
        before = sum(fmean(old) for old, _ in pairs)
        return sum(fmean(new) for _, new in pairs) / before - 1 if before else None

    def is_exceeded(self, depth: int, start: int = 0) -> bool:
        return (rise := self.rise(depth, start)) is not None and rise > self.limit + 1e-9

    def is_broken(self, depth: int) -> bool:
        """Exceeded, and not by chance."""
        if not self.is_exceeded(depth):
            return False
        if depth >= ROUNDS_TO_CONFIRM and all(self.is_exceeded(at + 1, at) for at in range(ROUNDS_TO_CONFIRM)):
            return True
        return paired_test(_ranked(old, new) for old, new in self._pairs(depth)).worse <= CERTAIN_LEVEL

    def _pairs(self, depth: int, start: int = 0) -> list[tuple[Sequence[float], list[float]]]:
        return [
            (self._baseline[case], new)
            for case, figures in self._figures.items()
            if self._baseline.get(case) and (new := [figures[repeat] for repeat in sorted(figures)[start:depth]])
        ]


def _ranked(old: Sequence[float], new: Sequence[float]) -> tuple[Tally, Tally]:
    """The median test: of both runs' trials together, as many of the lowest as the baseline has count as passes."""
    highest = sorted([*old, *new])[len(old) - 1]
    return Tally(sum(f <= highest for f in old), len(old)), Tally(sum(f <= highest for f in new), len(new))
