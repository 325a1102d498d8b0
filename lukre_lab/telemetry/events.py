"""These are the events that the collector posts. Times are Unix seconds on Hermes' clock."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, JsonValue, field_validator

from lukre_lab.common.pricing import Usage

MAX_TOKENS = 10**9

Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Moment = Annotated[float, Field(ge=0, lt=2**33)]


class _Event(BaseModel):
    id: Name
    turn: Name
    session: Name
    sender: Name
    platform_id: Name = ""  # the sender as the chat platform named them
    turn_started_at: Moment  # decides, with `turn`, whether the event is sampled
    started_at: Moment
    ended_at: Moment
    error: str | None = None

    @property
    def known_as(self) -> tuple[str, ...]:
        """The ids that the sender may be enrolled under, the closest first."""
        return (self.platform_id, self.sender) if self.platform_id else (self.sender,)


class ModelEvent(_Event):
    """This event is one attempt at a model call, answered or not."""

    kind: Literal["model"]
    model: Name
    provider: Name = ""
    task: Name = ""  # set in one of Hermes' auxiliary calls, which is counted and never traced
    usage: Usage = Usage()
    new_messages: JsonValue = None  # those that the turn's call before it was not sent
    answer: JsonValue = None

    @field_validator("usage")
    @classmethod
    def _plausible(cls, usage: Usage) -> Usage:
        if not all(0 <= count <= MAX_TOKENS for count in vars(usage).values()):
            raise ValueError(f"token counts go from 0 to {MAX_TOKENS}")
        return usage


class ToolEvent(_Event):
    """This event is one tool call and its result."""

    kind: Literal["tool"]
    name: Name
    arguments: JsonValue = None
    result: JsonValue = None  # as Hermes gives it: text that wraps the tool's own


class TurnEvent(_Event):
    """This is a turn's last event, which is also sent when the provider failed."""

    kind: Literal["turn"]
    message: str = ""
    reply: str = ""
    unfinished: bool = False  # Hermes died, so the spool wrote this end
    first: bool | None = None  # whether it began its session
    today: date | None = None  # by Hermes' clock and time zone
    profile: Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")] = ""  # a hash


Event = Annotated[ModelEvent | ToolEvent | TurnEvent, Field(discriminator="kind")]


class Losses(BaseModel):
    """These are the collector's losses, as totals since it started, so that a lost batch loses no count."""

    dropped_events: Count = 0  # pushed out of a full queue or spool
    refused_events: Count = 0
    damaged_spools: Count = 0
    unmetered_calls: Count = 0
    hook_errors: Count = 0
    failed_batches: Count = 0  # these two come from collectors that have no spool
    failed_events: Count = 0


class Batch(BaseModel):
    """A batch is the body of one post from the collector."""

    collector: Name  # random, and new at each start
    losses: Losses
    events: list[Any]  # each an Event; one that is not is counted, and costs the others nothing
