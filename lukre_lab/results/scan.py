"""This module defines what `lab scan` found, as `scan.json` and `--json` hold it."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, computed_field

from lukre_lab.results.record import Spend

SCAN_FILE = "scan.json"


class Rate(BaseModel):
    """This is a share of turns, with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> str:
        return f"{self.low:.1%} to {self.high:.1%}"

    def __str__(self) -> str:
        """Production's rates are small, so they keep a decimal."""
        return f"{self.value:.1%}, 95% interval {self.interval}"


class Finding(BaseModel):
    """A finding is one production turn, with why it is listed."""

    id: str  # in the report
    trace_id: str
    link: str
    said: str
    reply: str
    reason: str


class Group(BaseModel):
    """A group is the turns that have one cause, the clearest first."""

    cause: str
    rate: Rate
    turns: list[Finding]
    case: Path | None = None  # with --promote: the file that holds this cause
    is_new: bool = False
    problem: str | None = None  # why there is none


class Scores(BaseModel):
    """This counts the scores that a scan had for Langfuse."""

    sent: int = 0
    already_there: int = 0
    held_back: int = 0
    problem: str = ""


class Scan(BaseModel):
    """A scan is the grading of production's recent turns."""

    since: datetime
    until: datetime
    headline: str
    turns: int
    passed: int
    failed: int
    unchecked: int
    errors: int  # of graders
    rate: Rate | None  # of failures, among the turns that passed or failed
    failures: list[Group]
    signals: list[Group]  # from members; their rates are of all turns
    objections: list[Group]  # from judges
    gaps: list[Group]  # why turns are unchecked
    incomplete: list[str] = []  # what keeps the scan from being whole
    scores: Scores | None = None  # None with --no-push
    spend: Spend = Spend()  # on judges
    report: Path | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit_code(self) -> int:
        return 3 if self.incomplete else 0
