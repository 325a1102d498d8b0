"""This module defines what `lab trim` found, as `trim.json` and `--json` hold it."""

from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, computed_field

from lukre_lab.results.blame import Forecast
from lukre_lab.results.record import GateResult, Spend

TrimAnswer = Literal["trimmed", "nothing to remove", "not confirmed", "incomplete", "interrupted", "estimate"]
Fate = Literal["removed", "needed", "saves round trips", "marked to keep", "kept"]


class TurnCost(BaseModel, frozen=True):
    """This is what something costs in a mean turn. Dollars are None for an unpriced model."""

    tokens: float
    cold: Decimal | None  # with no input cached
    cached: Decimal | None  # with all input cached


class Part(BaseModel):
    """A part is a piece of the prompt that is sent with every call, and that can be left out by itself."""

    kind: Literal["paragraph", "example turn", "tool", "skill"]
    name: str  # such as "SOUL.md:3" or "tool summarize"
    text: str
    size: int  # the bytes of it that the model is sent
    tokens: float = 0  # in one call
    price: TurnCost | None = None
    fate: Fate = "removed"
    cases: list[str] = []  # those that showed the need for it
    reason: str = ""  # why it was kept, if no case needs it


class Expense(BaseModel, frozen=True):
    """An expense is a tool's results, or the round trips that follow a tool."""

    name: str
    price: TurnCost


class Trimming(BaseModel):
    """This says which parts of the prompt the cases need, and what is saved without the others."""

    answer: TrimAnswer
    headline: str
    parts: list[Part] = []  # the costliest first
    profile: Path | None = None  # the smaller one, if it was confirmed
    diff: Path | None = None
    model: str | None = None  # these two are the options to run it with
    base_url: str | None = None
    before: TurnCost | None = None  # of a whole turn
    saving: TurnCost | None = None  # as measured, so after any extra round trips
    calls_before: float | None = None  # model calls in a turn
    calls_after: float | None = None
    gate: GateResult | None = None
    report: Path | None = None  # of the gate's run
    results: list[Expense] = []  # the costliest first
    round_trips: list[Expense] = []
    notes: list[str] = []
    estimate: Forecast | None = None
    trials: int = 0
    spend: Spend = Spend()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit_code(self) -> int:
        return {"interrupted": 130, "incomplete": 3, "not confirmed": 3}.get(self.answer, 0)
