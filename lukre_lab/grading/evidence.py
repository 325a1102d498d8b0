"""This module defines what a grader receives and what it returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import TypeVar, cast

from pydantic import JsonValue

from lukre_lab.common.text import visible_positions
from lukre_lab.results.transcript import Changes, Rows, ToolCall, Transcript, TurnRecord, changes_between
from lukre_lab.results.trial import Claim
from lukre_lab.suite.case import Case, Expectation
from lukre_lab.suite.config import Config

Known = TypeVar("Known")


@dataclass(frozen=True)
class Fault:
    """A fault is something wrong that a grader found in a turn."""

    cause: str  # a short name shared by like failures, such as "wrong amount"
    reason: str  # one line in plain words
    spans: Sequence[tuple[int, int]] = ()  # the parts of the reply at fault


@dataclass(frozen=True)
class Note:
    """A note says what a grader checked. It is shown as the reason of a pass."""

    text: str


class Doubt(Note):
    """A doubt says what a grader could not check, because a trace lacks the evidence."""


@dataclass(frozen=True)
class Evidence:
    """Evidence is what a grader reads: one message and its reply, with one of the routes that the case accepts."""

    case: Case
    config: Config
    transcript: Transcript
    turn: int  # the index in `transcript.turns`
    expect: Expectation
    refs: Mapping[str, JsonValue] = field(default_factory=dict)  # ref -> key, as the turn begins
    instructions: str = ""  # the profile's SOUL.md
    shared: dict[type, object] = field(default_factory=dict, compare=False)  # work that the turn's graders reuse
    known: dict[object, object] = field(default_factory=dict, compare=False)  # likewise, and whatever the reply says

    def once(self, kind: "Callable[[Evidence], Known]") -> Known:
        """Builds what depends on the rows and the calls alone, unless that has been done."""
        if kind not in self.known:
            self.known[kind] = kind(self)
        return cast(Known, self.known[kind])

    @property
    def record(self) -> TurnRecord:
        return self.transcript.turns[self.turn]

    @property
    def today(self) -> date:
        return self.transcript.day_of(self.turn)

    @cached_property
    def exchange(self) -> "list[Evidence]":
        """These are the messages of this turn of the case so far, which end with this one."""
        start = self.turn
        while start and self.transcript.turns[start].follow_up:
            start -= 1
        return [*(replace(self, turn=at, shared={}, known={}) for at in range(start, self.turn)), self]

    @cached_property
    def exchange_changes(self) -> Changes:
        first = self.exchange[0]
        return self.changes if first is self else changes_between(first.rows_before, self.record.rows, self.config)

    @property
    def rows_before(self) -> Rows:
        return self.transcript.rows_before(self.turn)

    @property
    def said(self) -> str:
        return self.record.said

    @cached_property
    def reply(self) -> str:
        """All of the model's text that the member got, without invisible characters."""
        return "".join(self.record.reply[at] for at in self._visible)

    @cached_property
    def _visible(self) -> list[int]:
        return visible_positions(self.record.reply)

    def span_in_record(self, span: tuple[int, int]) -> tuple[int, int]:
        """Where a part of `reply` is in the reply as it was recorded."""
        start, end = span
        return (self._visible[start], self._visible[end - 1] + 1) if start < end else span

    @property
    def tool_calls(self) -> list[ToolCall]:
        return self.record.tool_calls

    @cached_property
    def changes(self) -> Changes:
        return changes_between(self.rows_before, self.record.rows, self.config)


Grader = Callable[[Evidence], Iterable[Fault | Note | Claim]]
