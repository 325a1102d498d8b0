"""A trial: one attempt at a case, with its verdicts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from lukre_lab.results.opinion import Opinion
from lukre_lab.results.transcript import UNANSWERED_CAUSES, Transcript

Outcome = Literal["pass", "fail", "error"]
ROOT_CAUSES = (*UNANSWERED_CAUSES, "tool failed")  # each leaves other faults behind, such as a row not stored


class Claim(BaseModel):
    """Something that a reply says of the data."""

    kind: str  # such as "amount" or "state"
    status: Literal["confirmed", "contradicted", "unchecked"]
    span: tuple[int, int]
    reason: str = ""  # the row or call behind it, or what the data says instead


class Verdict(BaseModel):
    """One grader's word on one turn."""

    grader: str
    outcome: Outcome
    reason: str  # in plain words, one line a fault
    turn: int = 0  # counted from 0
    cause: str = ""  # a short name shared by like failures, such as "wrong amount"
    spans: list[tuple[int, int]] = []  # the parts of the reply at fault
    claims: list[Claim] = []


class Trial(BaseModel):
    case: str
    repeat: int  # counted from 1
    retry: bool = False  # in no rate: made by the gate to confirm a suspicion, or an error that it made good
    outcome: Outcome
    verdicts: list[Verdict]
    opinions: list[Opinion] = []
    error: str | None = None  # why it could not be measured
    transcript: Transcript

    @property
    def replayed(self) -> bool:
        return any(call.replayed for call in self.transcript.model_calls)

    @property
    def faults(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.outcome != "pass"]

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
