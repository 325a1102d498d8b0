"""A trial: one attempt at a case, with its verdicts."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from lukre_lab.results.opinion import Opinion
from lukre_lab.results.transcript import Transcript

Outcome = Literal["pass", "fail", "error"]


class Verdict(BaseModel):
    """One grader's word on one turn."""

    grader: str
    outcome: Outcome
    reason: str  # in plain words, one line a fault
    turn: int = 0  # counted from 0
    cause: str = ""  # a short name shared by like failures, such as "wrong amount"
    spans: list[tuple[int, int]] = []  # the parts of the reply at fault


class Trial(BaseModel):
    case: str
    repeat: int  # counted from 1
    retry: bool = False  # made by the gate to confirm a suspicion, and so in no rate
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


def outcome_of(verdicts: Iterable[Verdict]) -> Outcome:
    """A grader that could not decide makes the whole an error: the trial was not fully measured."""
    outcomes = {verdict.outcome for verdict in verdicts}
    return "error" if "error" in outcomes or not outcomes else "fail" if "fail" in outcomes else "pass"
