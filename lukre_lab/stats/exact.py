"""The exact paired test: which trials of each case belong to which run is taken to be chance."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import NamedTuple

NEGLIGIBLE = 1e-30


class Tally(NamedTuple):
    """One case's measured trials in one run."""

    passes: int
    trials: int

    @property
    def share(self) -> float:
        return self.passes / self.trials


@dataclass(frozen=True)
class PValues:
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
