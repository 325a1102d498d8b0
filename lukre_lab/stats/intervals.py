"""95% intervals, counted over cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, comb, sqrt
from statistics import NormalDist, fmean, pvariance

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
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
    """Bonett and Price's interval: one made-up win and one made-up loss keep it honest when cases are few."""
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
