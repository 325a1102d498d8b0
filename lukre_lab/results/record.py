"""This module defines the facts about a whole run, as `run.json` and `--json` hold them."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, JsonValue, model_validator

from lukre_lab.common.pricing import Cost, Usage, format_dollars
from lukre_lab.results.transcript import ModelCall
from lukre_lab.results.trial import JudgeRecord
from lukre_lab.suite.config import Config

GateAnswer = Literal["regressed", "improved", "held", "inconclusive"]
FORMAT_VERSION = 1


class Suspect(BaseModel):
    """A suspect is a case that did worse than in the baseline. Its counts include retries."""

    case: str
    baseline_passes: int
    baseline_trials: int
    passes: int
    trials: int
    confirmed: bool = False  # enough on its own to block


class GateResult(BaseModel):
    """This is the gate's answer for a run, with the figures behind it."""

    answer: GateAnswer
    reason: str  # one sentence
    paired: int  # cases measured in both runs
    difference: float  # in their pass rate, without retries
    low: float
    high: float
    suspects: list[Suspect] = []  # the worst first
    stopped_early: bool = False  # then the difference overstates the drop
    baseline: str = ""  # its run id
    set_aside: dict[str, list[str]] = {}  # reason -> cases
    regressed_in: Literal["pass rate", "cost", "wait", "judges"] = "pass rate"
    rises: dict[str, float] = {}  # in "cost" and "wait", as shares, where `[gate]` limits them
    cost_measure: str = ""  # what stood for the cost
    new_failing: list[str] = []
    deleted: list[str] = []


class Spend(BaseModel, frozen=True):
    """This is the total usage and cost of some model calls."""

    calls: int = 0
    unpriced_calls: int = 0
    usage: Usage = Usage()
    cost: Cost = Cost()  # of the priced calls
    unanswered_calls: int = 0  # among `calls`: attempts that broke off, and may have been billed all the same

    @classmethod
    def of(cls, calls: Iterable[ModelCall]) -> Self:
        total = cls()
        for call in calls:
            if not call.error and not call.replayed:
                unpriced = int(call.cost is None)
                total += cls(calls=1, unpriced_calls=unpriced, usage=call.usage, cost=call.cost or Cost())
        return total

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + getattr(other, name) for name, value in self})

    def __sub__(self, other: Self) -> Self:
        return type(self)(**{name: value - getattr(other, name) for name, value in self})

    @property
    def dollars(self) -> Decimal | None:
        """None unless every call was priced."""
        return None if self.unpriced_calls else self.cost.total

    def __str__(self) -> str:
        if 0 < self.unpriced_calls < self.calls:
            return f"{format_dollars(self.cost.total)} + unpriced calls"
        return format_dollars(self.dollars)


class RunOptions(BaseModel, frozen=True):
    """These are the options that `lab run` was given. A run keeps them, so that it can be graded again or resumed."""

    paths: list[Path] = []  # relative to the workspace, where they are inside it
    tags: list[str] = []
    keywords: list[str] = []
    ids: list[str] = []  # only the cases with exactly these ids
    model: str | None = None
    base_url: str | None = None
    judges: bool = True
    judge_model: str | None = None
    judge_base_url: str | None = None
    member_model: str | None = None
    member_base_url: str | None = None
    repeat: int = 1
    jobs: int | None = None
    max_cost: Decimal | None = None
    baseline: Path | None = None
    any_baseline: bool = False
    margin: float | None = None  # as a share
    fail_under: float | None = None
    seed: int = 0
    dataset: str | None = None  # the cases came from this Langfuse dataset
    push: bool = True
    stack: Literal["native", "docker"] = "native"
    replay: Path | None = None
    profile: Path | None = None  # in place of the one that lab.toml names
    shard: tuple[int, int] | None = None  # this one's number, of how many

    @model_validator(mode="before")
    @classmethod
    def _with_keywords(cls, stored: Any) -> Any:
        """The first release stored one `keyword`."""
        return (
            {"keywords": [stored["keyword"]], **stored}
            if isinstance(stored, dict) and stored.get("keyword")
            else stored
        )

    @property
    def narrowed(self) -> bool:
        return bool(self.paths or self.tags or self.keywords or self.ids or self.shard)


class Hashes(BaseModel):
    """These hashes identify what a run tested, so that two runs can be checked for differences."""

    profile: str
    cases: str
    graders: str
    all_shards: str = ""  # the cases of all shards together
    prompt: str = ""  # the agent's whole system prompt, which also depends on the model's name
    tools: str = ""


class RunRecord(BaseModel):
    """This is the content of `run.json`: all that is stored of a run except its cases and trials."""

    format: int = FORMAT_VERSION
    id: str
    status: Literal["running", "finished", "stopped", "interrupted"] = "running"
    stopped_because: str | None = None
    started_at: datetime
    seconds: float = 0
    model: str
    options: RunOptions
    hashes: Hashes
    versions: dict[str, str]
    git_commit: str | None
    profile: dict[str, str]  # file -> text; config.yaml has only the settings that are known to be safe
    prompt: str = ""  # the agent's system prompt, with {SOUL.md} in that file's place
    alterations: list[str] = []  # the parts of the profile that the runtime withheld from the model
    patches: dict[str, bool] = {}  # whether each of the lab's patches to the runtime applied
    tools: dict[str, JsonValue] = {}  # name -> definition, as the model saw it
    config: Config
    spend: Spend = Spend()  # all that was paid for, calls outside any recorded trial included
    judges: dict[str, JudgeRecord] = {}  # none: they were skipped
    judge_spend: Spend = Spend()  # the judges' part of `spend`
    member_model: str | None = None  # the model that played members
    member_spend: Spend = Spend()  # and its part
    gate: GateResult | None = None
    reliable: list[str] | None = None  # in a baseline: the cases that passed reliably, as they were first graded
    renamed: list[str] = []  # in a baseline that was aligned with a later suite: the ids that it took from there
    foreign_writes: list[str] = []  # changes to households whose trial did not make them
    ungraded_writes: list[str] = []  # tables that changed, and that are neither graded nor ignored
    service_code: dict[str, str] = {}  # file -> hash

    @property
    def instructions(self) -> str:
        """This is the text that the agent's author wrote for the model."""
        return self.profile.get("SOUL.md", self.prompt)


def new_run_id(started_at: datetime) -> str:
    return f"{started_at:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


@dataclass
class PushResult:
    """This is the result of pushing a run to Langfuse."""

    status: Literal["pushed", "held back", "failed"] = "pushed"
    reason: str = ""
    units: int = 0  # what the push needed, whether or not it got that far
    traces: int = 0  # these two count what Langfuse confirmed
    scores: int = 0
    experiments: dict[str, str] = field(default_factory=dict)  # name -> link
    report: str | None = None  # its link
