"""The exact paired test: which trials of each case belong to which run is taken to be chance."""

from collections.abc import Iterable
from dataclasses import dataclass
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


def paired_test(pairs: Iterable[tuple[Tally, Tally]]) -> PValues:
    """Fisher's test stratified by case. With one trial on each side it is McNemar's."""
    chances, observed = {0: 1.0}, 0
    for before, after in pairs:
        passes, trials = before.passes + after.passes, before.trials + after.trials
        if passes in (0, trials):
            continue
        observed += after.passes
        convolved: dict[int, float] = {}
        for drawn in range(max(0, passes - before.trials), min(passes, after.trials) + 1):
            chance = comb(passes, drawn) * comb(trials - passes, after.trials - drawn) / comb(trials, after.trials)
            for total, so_far in chances.items():
                convolved[total + drawn] = convolved.get(total + drawn, 0) + so_far * chance
        chances = {total: chance for total, chance in convolved.items() if chance > NEGLIGIBLE}
    return PValues(
        worse=min(1.0, sum(chance for total, chance in chances.items() if total <= observed)),
        better=min(1.0, sum(chance for total, chance in chances.items() if total >= observed)),
    )
