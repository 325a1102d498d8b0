"""One case's trials under the gate, read in the order they were asked for."""

from dataclasses import dataclass, field

from lukre_lab.results.trial import Outcome
from lukre_lab.stats.exact import Tally

ERRORS_IN_A_ROW = 3
FAILING_STREAK = 5  # a reliable case that starts with so many failures keeps the gate from holding


@dataclass
class CaseTrials:
    name: str
    baseline: Tally
    repeat: int  # how many first trials it gets
    streak: int | None  # failures that would show it broke
    reliable: bool = False  # when the baseline was saved, whatever was edited since
    paired: bool = True  # False: it was edited, so it enters no test
    asked: int = 0
    given_up: bool = False
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # by repeat
    measured: list[bool] = field(default_factory=list)  # up to the first trial still running, without errors
    _read: int = 0
    _errors_in_a_row: int = 0

    def record(self, repeat: int, outcome: Outcome) -> None:
        if repeat in self.outcomes or not 1 <= repeat <= self.asked:
            raise ValueError(f"the gate is not waiting for trial {repeat} of {self.name}")
        self.outcomes[repeat] = outcome
        while following := self.outcomes.get(self._read + 1):
            self._read += 1
            if following == "error":
                self._errors_in_a_row += 1
                self.given_up |= self._errors_in_a_row >= ERRORS_IN_A_ROW and self._read > self.repeat
            else:
                self._errors_in_a_row = 0
                self.measured.append(following == "pass")

    def wants_trial(self, depth: int) -> bool:
        wanted = depth if self.paired else self.repeat
        streak = self.streak or (FAILING_STREAK if self.reliable else 0)
        if streak and self.measured and not any(self.measured):
            # After two failures the rest of the streak may run side by side.
            wanted = max(wanted, streak if len(self.measured) > 1 else min(2, streak))
        return not self.given_up and len(self.measured) + self.asked - self._read < wanted

    def reached(self, depth: int) -> bool:
        return self.given_up or len(self.measured) >= depth

    @property
    def broken(self) -> bool:
        return self.streak is not None and len(self.measured) >= self.streak and not any(self.measured[: self.streak])

    @property
    def now_fails(self) -> bool:
        return self.reliable and len(self.measured) >= FAILING_STREAK and not any(self.measured[:FAILING_STREAK])

    @property
    def in_doubt(self) -> bool:
        """It could be broken, and the trials that would tell are missing."""
        if not self.measured:
            return self.reliable or self.baseline.passes > 0
        return (self.reliable or self.streak is not None) and not any(self.measured)

    def tally(self, depth: int) -> Tally:
        counted = self.measured[:depth]
        return Tally(sum(counted), len(counted))

    def worst_tally(self, depth: int) -> Tally:
        """As if every missing trial had failed."""
        return Tally(sum(self.measured[:depth]), depth)

    @property
    def whole_tally(self) -> Tally:
        counted = [outcome for outcome in self.outcomes.values() if outcome != "error"]
        return Tally(counted.count("pass"), len(counted))
