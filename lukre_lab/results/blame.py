"""This module defines what `lab blame` found, as `blame.json` and `--json` hold it."""

from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, computed_field

from lukre_lab.results.folder import BLAME_FILE, StoredRun
from lukre_lab.results.record import Spend

BlameAnswer = Literal[
    "found", "no edit explains it", "nothing broke", "unclear", "incomplete", "interrupted", "estimate"
]


class Edit(BaseModel, frozen=True):
    """An edit is one change to the agent that can be made or left out by itself."""

    file: str  # or "model"
    line: int | None = None  # in today's file
    diff: str  # each line starts with + or -

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Culprit(Edit, frozen=True):
    """A culprit is an edit that breaks cases."""

    cases: list[str]
    cause: int  # counted from 1. Culprits with the same number break the cases only together
    alone: tuple[int, int]  # passes and trials with the baseline and this cause
    taken_out: tuple[int, int]  # and with today's agent but for it


class Forecast(BaseModel, frozen=True):
    """A forecast is a rough figure for what a search will take."""

    trials: int
    tokens: int
    dollars: Decimal | None  # None: unpriced


class Blame(BaseModel):
    """This says which edits since the baseline broke which cases."""

    answer: BlameAnswer
    headline: str
    culprits: list[Culprit] = []
    unexplained: list[str] = []  # cases that also fail with the baseline's profile and model today
    flaky: list[str] = []  # cases that failed, but not more often than before
    unclear: list[str] = []
    notes: list[str] = []
    edits: int
    baseline: str  # its run's id
    run: Path | None = None  # the folder of the run in which the cases failed
    estimate: Forecast | None = None
    trials: int = 0
    spend: Spend = Spend()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit_code(self) -> int:
        return {"interrupted": 130, "incomplete": 3, "unclear": 3}.get(self.answer, 0)

    @property
    def causes(self) -> list[list[Culprit]]:
        numbers = sorted({culprit.cause for culprit in self.culprits})
        return [[culprit for culprit in self.culprits if culprit.cause == number] for number in numbers]


def blame_of(stored: StoredRun, baseline: str | None) -> Blame | None:
    """Returns what was found for this run, unless it is now shown beside another baseline."""
    with suppress(OSError, ValueError):
        blame = Blame.model_validate_json((stored.folder.path / BLAME_FILE).read_bytes())
        return blame if blame.baseline == baseline else None
    return None
