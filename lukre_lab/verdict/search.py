"""This module finds a smallest set of edits that breaks a case, although trials are noisy.

An edit is only a number here. docs/blame.md has the method.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import exp, log

from lukre_lab.verdict.statistics import Tally

Edits = frozenset[int]
Probe = Callable[[Edits, Sequence[str], int], Mapping[str, Tally]]  # runs so many trials of each case, with those edits

NO_EDITS: Edits = frozenset()
NO_TRIALS = Tally(0, 0)
# How often a case passes when it works and when it is broken, with the share of such cases that is expected.
WORKING = {0.99: 0.6, 0.95: 0.1, 0.85: 0.1, 0.7: 0.08, 0.5: 0.07, 0.3: 0.02, 0.1: 0.03}
BROKEN = {0.02: 0.6, 0.1: 0.2, 0.3: 0.12, 0.5: 0.08}
ODDS, STRICT_ODDS = 20.0, 300.0
MOST_TRIALS = 12  # of one case with one set of edits
ATTEMPTS = 3


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(NO_TRIALS, *tallies, strict=True)))


def _log_chance(tally: Tally, rates: Mapping[float, float]) -> float:
    logs = [log(w) + tally.passes * log(p) + (tally.trials - tally.passes) * log(1 - p) for p, w in rates.items()]
    return max(logs) + log(sum(exp(each - max(logs)) for each in logs))


class Search:
    """A search asks for trials only until it can tell whether a case is broken, and never forgets one."""

    def __init__(self, probe: Probe, working: Mapping[str, Tally]) -> None:
        """`working` is how each case did before any of the edits."""
        self.probe, self._working = probe, working
        self._seen: dict[str, dict[Edits, Tally]] = defaultdict(dict)
        self._is_broken: dict[str, dict[Edits, bool]] = defaultdict(dict)

    def record(self, edits: Edits, tallies: Mapping[str, Tally]) -> None:
        for case, tally in tallies.items():
            self._seen[case][edits] = total([self.seen(edits, case), tally])

    def seen(self, edits: Edits, case: str) -> Tally:
        return self._seen[case].get(edits, NO_TRIALS)

    def failing(self, edits: Edits, cases: Sequence[str]) -> list[str]:
        """Returns the cases that fail one fresh trial."""
        self.record(edits, tallies := self.probe(edits, cases, 1) if cases else {})
        return [case for case in cases if not tallies[case].passes]

    def odds(self, edits: Edits, case: str) -> float:
        """This is how much better "broken" explains its trials than "working", given its trials with other edits."""
        own, others = self.seen(edits, case), self._is_broken[case].items()
        chances = []
        for is_broken, rates, known in ((True, BROKEN, NO_TRIALS), (False, WORKING, self._working[case])):
            known = total([known, *(self.seen(e, case) for e, was in others if was == is_broken and e != edits)])
            chances.append(_log_chance(total([known, own]), rates) - _log_chance(known, rates))
        return exp(min(chances[0] - chances[1], 100))

    def broken(self, edits: Edits, cases: Sequence[str], odds: float = ODDS, *, doubting: bool = False) -> list[str]:
        """With `doubting`, a case counts as working unless the odds against that are reached."""

        def is_open(case: str) -> bool:
            trials, now = self.seen(edits, case).trials, self.odds(edits, case)
            return trials < MOST_TRIALS and ((1 if doubting else 1 / odds) < now < odds or (now > 1 and trials < 2))

        while waiting := [case for case in cases if not self.seen(edits, case).trials or is_open(case)]:
            self.record(edits, self.probe(edits, waiting, 1))
        for case in cases:
            self._is_broken[case][edits] = self.odds(edits, case) >= (ODDS if doubting else 1)
        return [case for case in cases if self._is_broken[case][edits]]

    def smallest(self, edits: Sequence[int], case: str) -> Edits | None:
        """Returns some of these edits that break the case, and of which none can be spared. Earlier ones are preferred.

        None means that the trials contradict each other.
        """
        for attempt in range(ATTEMPTS):
            odds = ODDS * 10**attempt
            found = self._needed(NO_EDITS, list(edits), case, odds, is_new=False)
            lesser = [found - {edit} for edit in sorted(found) if len(found) > 1]
            if self.broken(found, [case], max(odds, STRICT_ODDS)) and not any(
                self.broken(fewer, [case], max(odds, STRICT_ODDS)) for fewer in lesser
            ):
                return found
        return None

    def _needed(self, given: Edits, edits: list[int], case: str, odds: float, *, is_new: bool) -> Edits:
        """This is Junker's QuickXplain, which is a bisection where one edit is enough."""
        if is_new and self.broken(given, [case], odds):
            return NO_EDITS
        if len(edits) == 1:
            return frozenset(edits)
        first, second = edits[: len(edits) // 2], edits[len(edits) // 2 :]
        late = self._needed(given.union(first), second, case, odds, is_new=True)
        return late | self._needed(given | late, first, case, odds, is_new=bool(late))
