"""What a grader receives and what it gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import JsonValue

from lukre_lab.results.changes import Changes, changes_between
from lukre_lab.results.transcript import ToolCall, Transcript, TurnRecord
from lukre_lab.suite.case import Case, Expectation
from lukre_lab.suite.config import Config


@dataclass(frozen=True)
class Fault:
    cause: str  # a short name shared by like failures, such as "wrong amount"
    reason: str  # one line in plain words
    spans: Sequence[tuple[int, int]] = ()  # the parts of the reply at fault


@dataclass(frozen=True)
class Evidence:
    """One turn of a trial, beside one of the routes that its case accepts."""

    case: Case
    config: Config
    transcript: Transcript
    turn: int  # counted from 0
    expect: Expectation
    refs: Mapping[str, JsonValue] = field(default_factory=dict)  # ref -> key, as the turn begins

    @property
    def record(self) -> TurnRecord:
        return self.transcript.turns[self.turn]

    @property
    def said(self) -> str:
        return self.record.said

    @property
    def reply(self) -> str:
        return self.record.reply

    @property
    def tool_calls(self) -> list[ToolCall]:
        return self.record.tool_calls

    @cached_property
    def changes(self) -> Changes:
        return changes_between(self.transcript.rows_before(self.turn), self.record.rows, self.config)


Grader = Callable[[Evidence], Iterable[Fault]]
