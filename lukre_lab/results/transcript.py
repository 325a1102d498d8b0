"""A transcript: the evidence of one trial."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Literal

from pydantic import BaseModel, JsonValue

from lukre_lab.common.pricing import Cost, Usage
from lukre_lab.common.tool_names import plain_tool_name

# As PostgreSQL writes a row in JSON, but with each non-integer number as text: {"id": 1, "amount": "45.90"}.
Row = dict[str, JsonValue]
Rows = dict[str, list[Row]]  # by table

LOOP, OUTPUT_LIMIT, REFUSAL, EMPTY = "loop", "cut at the output limit", "refusal", "empty reply"
COMMAND, REPLACED = "taken for a command", "reply replaced"
UNANSWERED_CAUSES = (LOOP, OUTPUT_LIMIT, REFUSAL, EMPTY, COMMAND, REPLACED)


class ModelRequest(BaseModel):
    """What the model was sent. Contents are ids in the run's blob store, which keeps each text once."""

    key: str  # equal for equal requests
    instructions: str
    tools: str
    messages: str  # a list in the store, which shares its start with those of earlier calls
    sizes: dict[
        str, int
    ]  # characters: "instructions", "tool definitions", "example turns", "history", "result: <tool>"


class ModelCall(BaseModel):
    started_at: float  # Unix time of the attempt that was answered
    seconds: float  # that attempt alone: no queueing, no earlier attempts
    attempts: int = 1
    request: ModelRequest | None = None
    answer: str | None = None  # blob id of the provider's answer, in its own format
    text: str = ""
    tools: list[str] = []  # names of the tools asked for
    stop: Literal["output limit", "refusal"] | None = None  # None: the model finished its answer
    auxiliary: bool = False  # Hermes' own, such as a summary that compresses the chat
    usage: Usage = Usage()
    cost: Cost | None = None  # None: unpriced
    replayed: bool = False
    error: str | None = None


class ToolCall(BaseModel):
    name: str  # without Hermes' prefix
    arguments: dict[str, JsonValue]  # the model's own
    result: JsonValue  # parsed when it is JSON, with non-integer numbers as text
    structured: JsonValue = None  # MCP's structuredContent, where it says more than `result`
    ok: bool
    started_at: float
    seconds: float

    @property
    def shown(self) -> JsonValue:
        """All that the model was shown of the result."""
        return self.result if self.structured is None else {"result": self.result, "structuredContent": self.structured}


class Unanswered(BaseModel):
    """Why a turn ended without the model's answer."""

    cause: str  # one of UNANSWERED_CAUSES
    reason: str


class TurnRecord(BaseModel):
    member: str
    said: str
    reply: str  # every message of the model's that the member got, with a blank line between them
    notices: list[str] = []  # the messages that Hermes wrote itself
    unanswered: Unanswered | None = None
    model_calls: list[ModelCall] = []
    tool_calls: list[ToolCall] = []
    rows: Rows  # the household's rows after the turn
    cut_short: str | None = None  # why the lab stopped the agent, such as an endless tool loop

    @property
    def dropped_calls(self) -> list[str]:
        """Tools that the model asked for and Hermes did not run, such as one that does not exist."""
        asked = Counter(plain_tool_name(name) for call in self.model_calls if not call.auxiliary for name in call.tools)
        unmatched = asked - Counter(call.name for call in self.tool_calls)
        return list(unmatched.elements())[: max(asked.total() - len(self.tool_calls), 0)]  # Hermes mends some names

    @property
    def wait_seconds(self) -> float:
        """What a member waits for: the model and the tools, without the lab's own queues."""
        return sum(call.seconds for call in self.model_calls) + sum(call.seconds for call in self.tool_calls)


class Transcript(BaseModel):
    today: date
    rows: Rows  # before the first turn
    refs: dict[str, JsonValue] = {}  # ref of a `given` row -> its key
    turns: list[TurnRecord] = []  # fewer than the case has when the trial ended early

    def rows_before(self, turn: int) -> Rows:
        return self.turns[turn - 1].rows if turn else self.rows

    @property
    def model_calls(self) -> Iterator[ModelCall]:
        return (call for turn in self.turns for call in turn.model_calls)
