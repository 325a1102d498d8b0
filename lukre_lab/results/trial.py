"""A trial is one attempt at a case, with the graders' verdicts and the judges' opinions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from pydantic import BaseModel

from lukre_lab.common.text import counted
from lukre_lab.results.transcript import UNANSWERED_CAUSES, Transcript

TRUSTED_EXAMPLES = 30  # of good replies, and as many of bad ones
TRUSTED_KAPPA = 0.6
TRUSTED_MISTAKES = 0.2  # of the good replies, and of the bad ones
TRUSTED_ERRORS = 0.1
Outcome = Literal["pass", "fail", "error"]
ROOT_CAUSES = (*UNANSWERED_CAUSES, "tool failed")  # each leaves other faults behind, such as a row not stored
AT_FAULT = "fault"
UNCHECKED = "unchecked"  # the cause of an error where a trace lacks the evidence
CASE_JUDGE = "case rubric"


class Opinion(BaseModel, frozen=True):
    """An opinion is one judge's result for one reply. It never changes a trial's outcome."""

    judge: str
    turn: int = 0  # counted from 0
    outcome: Literal["pass", "fail", "error"]  # an error is the judge's, never the agent's
    reason: str


class Calibration(BaseModel, frozen=True):
    """A calibration says how well a judge did on labelled replies."""

    good: int  # replies labelled good, answered or not
    bad: int
    false_passes: int  # bad replies that it passed
    false_failures: int  # good replies that it failed
    errors: int  # replies on which it gave no readable answer
    kappa: float | None  # Cohen's, over the answered replies; None unless they include good and bad ones

    @property
    def doubts(self) -> list[str]:
        """Each reason not to believe the judge."""
        kappa = self.kappa
        checks = {
            f"it needs {TRUSTED_EXAMPLES} good and {TRUSTED_EXAMPLES} bad examples": (
                min(self.good, self.bad) < TRUSTED_EXAMPLES
            ),
            "it passes too many bad replies": self.false_passes > TRUSTED_MISTAKES * self.bad,
            "it fails too many good replies": self.false_failures > TRUSTED_MISTAKES * self.good,
            "too many of its answers are errors": self.errors > TRUSTED_ERRORS * (self.good + self.bad),
            "it answered too few to give a kappa": kappa is None,
            f"its kappa is under {TRUSTED_KAPPA}": kappa is not None and kappa < TRUSTED_KAPPA,
        }
        return [doubt for doubt, holds in checks.items() if holds]

    @property
    def trustworthy(self) -> bool:
        return not self.doubts

    def __str__(self) -> str:
        kappa = "no kappa" if self.kappa is None else f"kappa {self.kappa:.2f}"
        return (
            f"{'trustworthy' if self.trustworthy else 'not trustworthy'}: "
            f"passed {self.false_passes} of {self.bad} bad replies, "
            f"failed {self.false_failures} of {self.good} good ones, {counted(self.errors, 'error')}, {kappa}"
        )


class JudgeRecord(BaseModel, frozen=True):
    """This is a judge as a run used it: its model, rubric and calibration."""

    model: str
    rubric: str  # a hash of all that the judge is told
    calibration: Calibration | None = None  # None: uncalibrated


class Claim(BaseModel):
    """A claim is something that a reply says about the data."""

    kind: str  # such as "amount" or "state"
    status: Literal["confirmed", "contradicted", "unchecked"]
    span: tuple[int, int]
    reason: str = ""  # the row or call behind it, or what the data says instead


class Verdict(BaseModel):
    """A verdict is one grader's result for one turn."""

    grader: str
    outcome: Outcome
    reason: str  # in plain words, one line a fault
    turn: int = 0  # counted from 0
    cause: str = ""  # a short name shared by like failures, such as "wrong amount"
    spans: list[tuple[int, int]] = []  # the parts of the reply at fault
    claims: list[Claim] = []

    @property
    def label(self) -> str:
        return UNCHECKED if self.cause == UNCHECKED else self.outcome


class Trial(BaseModel):
    """A trial is one attempt at a case. Its outcome is pass, fail, or error if it could not be measured."""

    case: str
    repeat: int  # counted from 1
    retry: bool = False  # in no rate: the gate ran it to confirm a suspect, or it is an error that was replaced
    outcome: Outcome
    verdicts: list[Verdict]
    opinions: list[Opinion] = []
    rubric: str = ""  # its case's own, by which CASE_JUDGE reads the last reply
    error: str | None = None  # why it could not be measured
    transcript: Transcript

    @property
    def replayed(self) -> bool:
        return any(call.replayed for call in self.transcript.model_calls)

    @property
    def faults(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.outcome != "pass"]

    @property
    def label(self) -> str:
        is_unchecked = self.outcome == "error" and {verdict.label for verdict in self.faults} == {UNCHECKED}
        return UNCHECKED if is_unchecked else self.outcome

    def rulings(self, judge: str) -> list[str]:
        """Returns pass, fail, error or missing for each reply that is the judge's to read."""
        given = {opinion.turn: opinion.outcome for opinion in self.opinions if opinion.judge == judge}
        turns = () if self.error else self.transcript.turns
        read = [index for index, turn in enumerate(turns) if turn.reply.strip()]
        return [
            given.get(index, "missing") for index in (read[-1:] * bool(self.rubric) if judge == CASE_JUDGE else read)
        ]

    @property
    def root_fault(self) -> Verdict | None:
        """In the first turn that went wrong, the fault that explains the others."""

        def order(verdict: Verdict) -> tuple[bool, int, int]:
            rank = ROOT_CAUSES.index(verdict.cause) if verdict.cause in ROOT_CAUSES else len(ROOT_CAUSES)
            return verdict.outcome != self.outcome, verdict.turn, rank

        return min(self.faults, key=order, default=None)


def mark_retries(trials: Sequence[Trial], repeats: int) -> None:
    """A case's first measured trials count. An error counts only where no later trial took its place."""
    seen: Counter[str] = Counter()
    for trial in sorted(trials, key=lambda trial: (trial.outcome == "error", trial.repeat)):
        seen[trial.case] += 1
        trial.retry = seen[trial.case] > repeats


def outcome_of(verdicts: Iterable[Verdict]) -> Outcome:
    """A grader that could not decide makes the whole an error: the trial was not fully measured."""
    outcomes = {verdict.outcome for verdict in verdicts}
    return "error" if "error" in outcomes or not outcomes else "fail" if "fail" in outcomes else "pass"


class Piece(NamedTuple):
    """A piece is a part of a reply, marked if it is at fault or makes a claim."""

    text: str
    mark: str = ""  # AT_FAULT, or the status of a claim
    note: str = ""


def marked_reply(reply: str, verdicts: Sequence[Verdict]) -> list[Piece]:
    """Spans may overlap, and a fault shows over a claim."""
    marks = [("", "")] * len(reply)
    claims = [(claim.span, (claim.status, claim.reason)) for verdict in verdicts for claim in verdict.claims]
    faults = [(span, (AT_FAULT, "")) for verdict in verdicts for span in verdict.spans]
    for (start, end), mark in (*claims, *faults):
        marks[start:end] = [mark] * len(marks[start:end])
    runs = groupby(zip(reply, marks, strict=True), key=lambda marked: marked[1])
    return [Piece("".join(character for character, _ in run), *mark) for mark, run in runs]
