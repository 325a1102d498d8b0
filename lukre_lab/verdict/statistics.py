"""These are the 95% intervals, counted over cases, and the exact paired test. docs/statistics.md has the method."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import ceil, comb, sqrt
from statistics import NormalDist, fmean, pvariance
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)
NEGLIGIBLE = 1e-30


@dataclass(frozen=True)
class Estimate:
    """An estimate is a value with its 95% interval, and the number of cases behind it."""

    value: float
    low: float
    high: float
    cases: int


def pass_rate(shares: Sequence[float]) -> Estimate:
    """Wilson's interval around the mean of each case's share of passes. With repeats it errs wide."""
    if not (n := len(shares)):
        return Estimate(0, 0, 1, 0)
    rate = fmean(shares)
    centre, spread = rate + Z**2 / (2 * n), Z * sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    scale = 1 + Z**2 / n
    return Estimate(rate, min(max((centre - spread) / scale, 0), rate), max(min((centre + spread) / scale, 1), rate), n)


def paired_difference(differences: Sequence[float]) -> Estimate:
    """Bonett and Price's interval, which adds one win and one loss to keep its coverage when cases are few."""
    if not differences:
        return Estimate(0, -1, 1, 0)
    padded = [*differences, 1.0, -1.0]
    centre, spread, value = fmean(padded), Z * sqrt(pvariance(padded) / len(padded)), fmean(differences)
    return Estimate(value, max(min(centre - spread, value), -1), min(max(centre + spread, value), 1), len(differences))


def agreeing_with(difference: Estimate, p_value: float) -> Estimate:
    """For a difference that the exact test does not show. With few cases the approximate interval can miss zero.

    It is then widened to the test-based interval, which holds zero whenever the test's p-value is over 5%.
    """
    if difference.low <= 0 <= difference.high:
        return difference
    observed = NormalDist().inv_cdf(1 - min(max(p_value, 0.05), 0.99) / 2)
    end = difference.value * (1 - Z / observed)
    return replace(difference, low=max(min(difference.low, end), -1), high=min(max(difference.high, end), 1))


def cases_to_rule_out(differences: Sequence[float], drop: float) -> int | None:
    """About how many cases like these would lift the interval above the drop. None if no number would."""
    if not differences or (room := fmean(differences) + drop) <= 1e-9:
        return None
    # Solves Z * sqrt(n * variance + 2) / n = room, where 2 is the made-up win and loss.
    spread = Z**2 * pvariance(differences)
    return max(len(differences) + 1, ceil((spread + sqrt(spread**2 + 8 * (Z * room) ** 2)) / (2 * room**2)))


def pass_hat_k(passes: int, trials: int, k: int) -> float:
    """The chance that k trials of a case, drawn from these, all pass."""
    return comb(passes, k) / comb(trials, k)


def percentile(values: Sequence[float], share: float) -> float | None:
    """Interpolated between ranks."""
    if not values:
        return None
    ordered, rank = sorted(values), share * (len(values) - 1)
    below = int(rank)
    return ordered[below] + (rank - below) * (ordered[min(below + 1, len(values) - 1)] - ordered[below])


class Tally(NamedTuple):
    """A tally counts one case's passes and measured trials in one run."""

    passes: int
    trials: int

    @property
    def share(self) -> float:
        return self.passes / self.trials


@dataclass(frozen=True)
class PValues:
    """These are the two one-sided p-values of the paired test."""

    worse: float  # the chance of so few passes in the second run, if nothing had changed
    better: float

    @property
    def two_sided(self) -> float:
        return min(1.0, 2 * min(self.worse, self.better))


@cache
def splits(before_trials: int, after_trials: int, passes: int) -> dict[int, float]:
    """If nothing changed, the chance of each number of a case's passes falling in the second run."""
    trials = before_trials + after_trials
    return {
        drawn: comb(passes, drawn) * comb(trials - passes, after_trials - drawn) / comb(trials, after_trials)
        for drawn in range(max(0, passes - before_trials), min(passes, after_trials) + 1)
    }


def count_passes(before: Tally, after: Tally) -> int:
    return after.passes


def paired_test(pairs: Iterable[tuple[Tally, Tally]], score: Callable[[Tally, Tally], int] = count_passes) -> PValues:
    """Fisher's test stratified by case, on the sum of `score`. By default, one trial a side makes it McNemar's."""
    chances, observed = {0: 1.0}, 0
    for before, after in pairs:
        passes = before.passes + after.passes
        possible = splits(before.trials, after.trials, passes)
        if len(possible) == 1:
            continue
        observed += score(before, after)
        convolved: dict[int, float] = {}
        for drawn, chance in possible.items():
            points = score(Tally(passes - drawn, before.trials), Tally(drawn, after.trials))
            for total, so_far in chances.items():
                convolved[total + points] = convolved.get(total + points, 0) + so_far * chance
        chances = {total: chance for total, chance in convolved.items() if chance > NEGLIGIBLE}
    return PValues(
        worse=min(1.0, sum(chance for total, chance in chances.items() if total <= observed)),
        better=min(1.0, sum(chance for total, chance in chances.items() if total >= observed)),
    )
