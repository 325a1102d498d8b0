"""A limit on how far a figure of each trial, such as its cost, may rise above the baseline's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal

from lukre_lab.stats.exact import Tally, paired_test

CERTAIN_LEVEL = 0.001
ROUNDS_TO_CONFIRM = 3


class Ceiling:
    """One long loop can lift a small suite's cost past any limit, so a rise must be widespread or must repeat."""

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
