"""A transcript is the evidence of one trial: what was said, called and stored in each turn."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import pairwise
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, JsonValue

from lukre_lab.common.pricing import Cost, Usage
from lukre_lab.common.tools import plain_tool_name
from lukre_lab.suite.case import Attachment, EarlierTurn, FaultKind
from lukre_lab.suite.config import Config

# As PostgreSQL writes a row in JSON, but with each non-integer number as text: {"id": 1, "amount": "45.90"}.
Row = dict[str, JsonValue]
Rows = dict[str, list[Row]]  # by table

MAX_DEPTH = 32  # of a tool's arguments or result
LOOP, OUTPUT_LIMIT, REFUSAL, EMPTY = "loop", "cut at the output limit", "refusal", "empty reply"
COMMAND, REPLACED, CRASH = "taken for a command", "reply replaced", "crash"
UNANSWERED_CAUSES = (LOOP, OUTPUT_LIMIT, REFUSAL, EMPTY, COMMAND, REPLACED, CRASH)


class ModelRequest(BaseModel):
    """This is what the model was sent. Its contents are ids in the run's blob store, which keeps each text once."""

    key: str  # equal for equal requests
    instructions: str
    tools: str
    messages: str  # a list in the store, which shares its start with those of earlier calls
    sizes: dict[
        str, int
    ]  # characters: "instructions", "tool definitions", "example turns", "history", "result: <tool>"


class ModelCall(BaseModel):
    """This is the record of one call to the model."""

    started_at: float  # Unix time of the attempt that was answered
    seconds: float  # that attempt alone: no queueing, no earlier attempts
    attempts: int = 1
    request: ModelRequest | None = None
    answer: str | None = None  # blob id of the provider's answer, in its own format
    text: str = ""
    tools: list[str] = []  # names of the tools asked for
    stop: Literal["output limit", "refusal"] | None = None  # None: the model finished its answer
    auxiliary: bool = False  # the runtime's own call, such as a summary that compresses the chat
    usage: Usage = Usage()
    cost: Cost | None = None  # None: unpriced
    replayed: bool = False
    error: str | None = None


class ToolCall(BaseModel):
    """This is the record of one tool call and its result."""

    name: str  # without the runtime's prefix
    server: str = ""  # where the agent has several
    arguments: dict[str, JsonValue]  # the model's own
    result: JsonValue  # parsed when it is JSON, with non-integer numbers as text
    structured: JsonValue = None  # MCP's structuredContent, where it says more than `result`
    ok: bool
    started_at: float
    seconds: float
    fault: FaultKind | None = None  # the case made this call go wrong
    committed: bool = False  # the service did it, though the agent lost the result

    @property
    def shown(self) -> JsonValue:
        """All that the model was shown of the result."""
        return self.result if self.structured is None else {"result": self.result, "structuredContent": self.structured}


class Unanswered(BaseModel):
    """This says why a turn ended without the model's answer."""

    cause: str  # one of UNANSWERED_CAUSES
    reason: str


class TraceSource(BaseModel):
    """This says where a turn that was read from Langfuse came from."""

    trace_id: str
    started_at: datetime
    span_id: str = ""  # the turn's own; none if its end never arrived
    span_ids: list[str] = []  # with those of its steps
    session: str = ""
    user: str = ""
    environment: str = ""
    model: str = ""
    is_trial: bool = False
    today: str = ""  # by the agent's clock
    household_size: int = 0  # 0 when the trace does not say
    earlier: int | None = None  # how many turns its session had before it, if that is known
    lacks: str = ""  # what the model saw in this turn and the trace does not hold
    is_faulted: bool = False  # a score says that it went wrong
    reviews: list[str] = []  # what people said of it in Langfuse

    def day(self, time_zone: ZoneInfo) -> date:
        with suppress(ValueError):
            return date.fromisoformat(self.today)
        return self.started_at.astimezone(time_zone).date()


class TurnRecord(BaseModel):
    """This is one message with all that came of it, whether the lab ran it or read it from a trace."""

    member: str
    said: str
    reply: str  # every message of the model's that the member got, with a blank line between them
    notices: list[str] = []  # the messages that the runtime wrote itself
    unanswered: Unanswered | None = None
    model_calls: list[ModelCall] = []
    tool_calls: list[ToolCall] = []
    rows: Rows  # the household's rows after the turn
    cut_short: str | None = None  # why the lab stopped the agent, such as an endless tool loop
    source: TraceSource | None = None
    follow_up: bool = False  # the member answers the agent, within the same turn of the case
    waits: bool = False  # the reply is a question from the runtime's own tool for asking
    today: date | None = None  # once the clock has moved
    attachment: Attachment | None = None
    voice: bool = False
    member_calls: list[ModelCall] = []  # of the model that plays the member

    @property
    def message(self) -> str:
        """This is what the member sent, as the lab shows it."""
        kind = "[voice note]" if self.voice else f"[attached: {self.attachment.name}]" if self.attachment else ""
        return f"{kind} {self.said}".strip() if kind else self.said

    @property
    def dropped_calls(self) -> list[str]:
        """Tools that the model asked for and the agent did not run, such as one that does not exist."""
        asked = Counter(plain_tool_name(name) for call in self.model_calls if not call.auxiliary for name in call.tools)
        unmatched = asked - Counter(call.name for call in self.tool_calls)
        return list(unmatched.elements())[
            : max(asked.total() - len(self.tool_calls), 0)
        ]  # the runtime corrects some names

    @property
    def wait_seconds(self) -> float:
        """What a member waits for: the model and the tools, without the lab's own queues."""
        return sum(call.seconds for call in self.model_calls) + sum(call.seconds for call in self.tool_calls)


class Transcript(BaseModel):
    """A transcript is the record of a trial: its messages, model calls, tool calls and database rows."""

    today: date
    rows: Rows  # before the first turn
    refs: dict[str, JsonValue] = {}  # ref of a `given` row -> its key
    history: list[EarlierTurn] = []  # what the chat held at the start, without repetitions
    turns: list[TurnRecord] = []
    lacks: str = ""  # what the model saw before the last turn, and traces do not hold

    @property
    def exchanges(self) -> list[range]:
        """For each turn of the case that was played, these are the indexes of its message and its follow-ups."""
        starts = [at for at, turn in enumerate(self.turns) if not (at and turn.follow_up)]
        return [range(start, end) for start, end in pairwise([*starts, len(self.turns)])]

    def day_of(self, turn: int) -> date:
        return self.turns[turn].today or self.today

    def rows_before(self, turn: int) -> Rows:
        return self.turns[turn - 1].rows if turn else self.rows

    @property
    def model_calls(self) -> Iterator[ModelCall]:
        return (call for turn in self.turns for call in turn.model_calls)


class Update(NamedTuple):
    """An update is one row before and after a change."""

    before: Row
    after: Row

    @property
    def columns(self) -> list[str]:
        """The columns that changed."""
        return [name for name in self.before | self.after if self.before.get(name) != self.after.get(name)]


@dataclass(frozen=True)
class Changes:
    """These are the created, updated and deleted rows of each changed table, without bookkeeping and tenant columns."""

    created: Rows = field(default_factory=dict)
    updated: dict[str, list[Update]] = field(default_factory=dict)
    deleted: Rows = field(default_factory=dict)

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys([*self.created, *self.updated, *self.deleted]))

    def __bool__(self) -> bool:
        return bool(self.created or self.updated or self.deleted)


def changes_between(before: Rows, after: Rows, config: Config) -> Changes:
    changes = Changes()
    for table in config.tables:
        if before.get(table) == after.get(table):
            continue
        old, new = rows_by_key(before, table, config), rows_by_key(after, table, config)
        for key, row in new.items():
            if key not in old:
                changes.created.setdefault(table, []).append(row)
            elif row != old[key]:
                changes.updated.setdefault(table, []).append(Update(old[key], row))
        if gone := [row for key, row in old.items() if key not in new]:
            changes.deleted[table] = gone
    return changes


def rows_by_key(rows: Rows, table: str, config: Config) -> dict[JsonValue, Row]:
    """One table's rows, without bookkeeping and tenant columns."""
    key = config.tables[table].key
    ignored = {config.database.tenant_column, *config.database.bookkeeping, *config.tables[table].ignored} - {key}
    return {
        row[key]: {name: value for name, value in row.items() if name not in ignored} for row in rows.get(table, [])
    }


def storable(value: Any, depth: int = 0) -> Any:
    """Values that JSON parsers reject are kept as text."""
    if isinstance(value, dict | list) and depth >= MAX_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {storable(name): storable(part, depth + 1) for name, part in value.items()}
    if isinstance(value, list):
        return [storable(part, depth + 1) for part in value]
    if isinstance(value, int | float) and not abs(value) < 2**63:
        return str(value)
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
