"""The regression gate decides which trial to run next, and what the results show. docs/statistics.md has the method."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import fmean
from typing import NamedTuple

from lukre_lab.common.text import listed
from lukre_lab.results.record import GateAnswer, GateResult, Suspect
from lukre_lab.results.trial import Outcome
from lukre_lab.verdict.gate_evidence import ROUNDS_TO_CONFIRM, Ceiling, convincing_streak, payoff, score
from lukre_lab.verdict.statistics import Tally, agreeing_with, cases_to_rule_out, paired_difference, paired_test

ERRORS_IN_A_ROW = 3
FAILING_STREAK = 5  # a reliable case that starts with so many failures keeps the gate from holding
# The ways to block an unchanged agent. Their chances sum to 5%.
BROKEN_CASE_LEVEL = 0.005
EARLY_STOP_LEVEL = 0.005
ROUND_LEVELS = (0.005, 0.01, 0.025)  # with one, two and three trials a case

CLOSE_CALLS = (0.16, 0.10)  # p-values that earn a second and a third round
STAKES = (0.7, 1.2, 2.0)
IMPROVED_LEVEL = 0.025  # as in `lab compare`
FEW_MISSING, SMALL_SHARE_MISSING = 3, 0.1


@dataclass
class CaseTrials:
    """This holds the trials of one case that the gate has asked for and seen."""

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


class Request(NamedTuple):
    """A request names a trial that the gate wants to be run."""

    case: str
    repeat: int
    retry: bool


class Gate:
    """The gate tests a run against its baseline.

    Ask `next_trial` again after every `record`. The run is over when it gives None with nothing in flight.
    """

    def __init__(
        self,
        baseline: Mapping[str, Tally],
        *,
        seed: int,
        repeat: int = 1,
        margin: float | None = None,
        missing: int = 0,
        new: int = 0,
        reliable: Collection[str] = (),
        ceilings: Sequence[Ceiling] = (),
    ) -> None:
        """`margin` is a share: 0.05 demands that a drop of five points be ruled out.

        `reliable` cases must still pass, also those that `baseline` lacks because they were edited.
        """
        names = sorted(name for name, tally in baseline.items() if tally.trials)
        Random(seed).shuffle(names)
        self._order = [
            CaseTrials(name, baseline[name], repeat, convincing_streak(baseline[name], BROKEN_CASE_LEVEL / len(names)))
            for name in names
        ]
        self._cases = {case.name: case for case in self._order}
        for name in sorted(reliable):
            self._cases.setdefault(name, CaseTrials(name, Tally(0, 0), repeat, None, paired=False)).reliable = True
        self._ceilings = ceilings
        self._repeat, self._margin, self._new = repeat, margin, new
        self._missing = missing + len(baseline) - len(names)
        self._waiting = deque(self._cases.values())
        self._depth = repeat  # measured trials a case in this round
        self._counted = 0  # cases of this round read so far, in order
        self._rounds_over = not self._order
        self._wealth = dict.fromkeys(STAKES, 1.0)
        self._regression: str | None = None
        self._broken_ceiling: Ceiling | None = None

    @property
    def settled(self) -> bool:
        return self._regression is not None

    def next_trial(self) -> Request | None:
        while self._waiting and not self.settled:
            case = self._waiting[0]
            if case.wants_trial(self._depth):
                case.asked += 1
                return Request(case.name, case.asked, retry=case.asked > self._repeat)
            self._waiting.popleft()
        return None

    def record(self, request: Request, outcome: Outcome) -> None:
        case = self._cases[request.case]
        case.record(request.repeat, outcome)
        self._waiting.appendleft(case)
        if case.broken and not self.settled:
            self._regression = (
                f"{case.name} passed {case.baseline.passes} of {case.baseline.trials} trials in the baseline"
                f" and now failed {case.streak} in a row."
            )
        self._read_in_order()

    def plays(self, case: str) -> bool:
        return case in self._cases

    def record_stored(self, case: str, repeat: int, outcome: Outcome) -> None:
        """Records a trial that this gate did not ask for."""
        self._cases[case].asked = max(self._cases[case].asked, repeat)
        self.record(Request(case, repeat, repeat > self._repeat), outcome)

    def result(self) -> GateResult:
        self._check_ceilings()  # a cost that ran into the spend cap left the round unfinished
        firsts = [(case.baseline, case.tally(self._repeat)) for case in self._order]
        pairs = [(before, after) for before, after in firsts if after.trials]
        differences = [after.share - before.share for before, after in pairs]
        difference = paired_difference(differences)
        answer: GateAnswer
        if self._regression:
            answer, reason = "regressed", self._regression
        elif (
            doubt := self._now_failing()
            or self._too_few_paired()
            or self._unmeasured()
            or self._ceiling_in_doubt()
            or self._margin_unmet(differences)
        ):
            answer, reason = "inconclusive", doubt
        elif difference.value > 0 and paired_test(pairs).better <= IMPROVED_LEVEL:
            answer, reason = "improved", f"Cases pass more often than chance explains{self._left_out()}."
        elif not self._could_block():
            answer, reason = "inconclusive", "The baseline has too few passing trials to show any regression."
        else:
            answer, reason = "held", f"No regression was shown in {_cases(len(pairs))}{self._left_out()}."
        if answer == "held":
            difference = agreeing_with(difference, paired_test(pairs).two_sided)
        rises = {ceiling.name: ceiling.rise(self._depth) for ceiling in self._ceilings}
        return GateResult(
            answer=answer,
            reason=reason,
            paired=len(pairs),
            difference=difference.value,
            low=difference.low,
            high=difference.high,
            suspects=_suspects(self._order),
            stopped_early=self.settled and any(case.asked < self._repeat for case in self._order),
            regressed_in=self._broken_ceiling.name if self._broken_ceiling else "pass rate",
            rises={name: rise for name, rise in rises.items() if rise is not None},
        )

    def _read_in_order(self) -> None:
        """Never past a case that is still running, or quick failures would be counted ahead of slow passes."""
        while not self.settled and not self._rounds_over and self._order[self._counted].reached(self._depth):
            if self._depth == self._repeat:
                self._bet_on(self._order[self._counted])
            self._counted += 1
            if self._counted == len(self._order) and not self.settled:
                self._end_round()

    def _bet_on(self, case: CaseTrials) -> None:
        for stake in STAKES:
            self._wealth[stake] *= payoff(case.baseline, case.tally(self._depth), stake)
        if fmean(self._wealth.values()) >= 1 / EARLY_STOP_LEVEL:
            self._regression = f"Far more trials fail than chance explains, after {_cases(self._counted + 1)}."

    def _end_round(self) -> None:
        chance = paired_test(((case.baseline, case.tally(self._depth)) for case in self._order), score).worse
        if chance <= self._level(self._depth):
            self._regression = "Cases that passed in the baseline fail more often than chance explains."
        self._check_ceilings()
        if self.settled:
            return
        if chance <= self._close_call() or (self._depth < ROUNDS_TO_CONFIRM and self._ceiling_in_doubt()):
            self._depth, self._counted = self._depth + 1, 0
            self._waiting.extend(self._order)
        else:
            self._rounds_over = True

    def _check_ceilings(self) -> None:
        for ceiling in self._ceilings:
            if not self.settled and ceiling.is_broken(self._depth):
                self._regression, self._broken_ceiling = f"{self._rise_of(ceiling)}.", ceiling

    def _ceiling_in_doubt(self) -> str | None:
        exceeded = [ceiling for ceiling in self._ceilings if ceiling.is_exceeded(self._depth)]
        return f"{self._rise_of(exceeded[0])}, but in too few trials to rule out chance." if exceeded else None

    def _rise_of(self, ceiling: Ceiling) -> str:
        rise = ceiling.rise(self._depth)
        return (
            f"The {ceiling.name} of a trial rose {rise:,.0%}, and max_{ceiling.name}_rise is {ceiling.limit * 100:g}%"
        )

    def _now_failing(self) -> str | None:
        if not (failing := sorted(name for name, case in self._cases.items() if case.now_fails)):
            return None
        return (
            f"{_cases(len(failing))} passed reliably when the baseline was saved and failed {FAILING_STREAK} times "
            f"in a row now: {listed(failing)}. Mend the agent or the case; if this is intended, make a new baseline."
        )

    def _level(self, depth: int) -> float:
        """The first round also gets the share of the rounds that `repeat` skipped."""
        return sum(ROUND_LEVELS[:depth]) if depth == self._repeat else ROUND_LEVELS[depth - 1]

    def _close_call(self) -> float:
        return CLOSE_CALLS[self._depth - 1] if self._depth <= len(CLOSE_CALLS) else 0

    def _too_few_paired(self) -> str | None:
        selected = len(self._order) + self._missing
        if not self._order:
            return "No case could be paired with the baseline."
        if self._missing > max(FEW_MISSING, SMALL_SHARE_MISSING * selected) or self._missing >= len(self._order):
            return f"{self._missing} of the baseline's {selected} cases could not be paired, so make a new baseline."
        return None

    def _unmeasured(self) -> str | None:
        short = [c for c in self._cases.values() if c.in_doubt or (c.paired and len(c.measured) < self._depth)]
        if not short:
            return None
        if self._rounds_over and not any(case.in_doubt for case in short):
            worst = paired_test(((case.baseline, case.worst_tally(self._depth)) for case in self._order), score)
            if worst.worse > max(self._level(self._depth), self._close_call()):
                return None
        return f"Errors or trials not made in {_cases(len(short))} could hide a regression."

    def _margin_unmet(self, differences: Sequence[float]) -> str | None:
        if self._margin is None or paired_difference(differences).low > -self._margin:
            return None
        drop = f"A drop of {self._margin * 100:g} points is not ruled out"
        needed = cases_to_rule_out(differences, self._margin)
        if needed is None:
            return f"{drop}, and more cases would not help if the measured difference stands."
        return f"{drop}: it would take about {needed} cases like these, not {len(differences)}."

    def _could_block(self) -> bool:
        """Would an agent that fails everything be caught?"""
        depth = max(self._repeat, len(ROUND_LEVELS))
        all_fail = ((case.baseline, Tally(0, depth)) for case in self._order)
        return any(case.streak for case in self._order) or paired_test(all_fail, score).worse <= self._level(depth)

    def _left_out(self) -> str:
        unmeasured = sum(not case.measured for case in self._order)
        counts = {"unpaired": self._missing, "new": self._new, "unmeasured": unmeasured}
        kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
        return f" (left out: {kinds})" if kinds else ""


def _suspects(cases: Iterable[CaseTrials]) -> list[Suspect]:
    tallies = [(case, case.whole_tally) for case in cases]
    worse = [(case, now) for case, now in tallies if now.trials and now.share < case.baseline.share]
    worse.sort(key=lambda pair: (not pair[0].broken, paired_test([(pair[0].baseline, pair[1])]).worse, pair[0].name))
    return [
        Suspect(
            case=case.name,
            baseline_passes=case.baseline.passes,
            baseline_trials=case.baseline.trials,
            passes=now.passes,
            trials=now.trials,
            confirmed=case.broken,
        )
        for case, now in worse
    ]


def _cases(count: int) -> str:
    return f"{count} case{'' if count == 1 else 's'}"
