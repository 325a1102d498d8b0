"""This module says what the lab needs of an agent. `hermes/` and `python_agent/` implement it."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol

from lukre_lab.common.tools import parsed, plain_tool_name, result_parts
from lukre_lab.errors import InputError
from lukre_lab.models.relay import Relay, TurnLog
from lukre_lab.progress import Progress
from lukre_lab.results.transcript import ToolCall, Unanswered, storable
from lukre_lab.stack.stack import Stack, StackFailure
from lukre_lab.suite.case import ANY_TOOL, Attachment, EarlierTurn, FaultKind, ToolFault
from lukre_lab.suite.config import Config, Service
from lukre_lab.suite.scalars import Unquoted, typed

TURN_SECONDS = 3600


@dataclass(frozen=True)
class Message:
    """This is one message from a member to the agent."""

    text: str
    member: str  # the sender's name
    sender: str  # the sender's phone number, as digits
    chat: str  # the same for all messages of one chat, and new in every trial
    today: date  # the case's date, which the agent should take for its own
    history: list[dict[str, str]] = field(default_factory=list)  # the chat so far, as {"role": ..., "content": ...}
    in_group: bool = False  # all members share the chat, and in `history` a member's message begins with "[Name] "
    voice: bool = False  # `text` is the transcript of a voice note
    attachment: Attachment | None = None  # a photo or a PDF, with its `name`, `media_type` and `path`

    @classmethod
    def greeting(cls, config: Config) -> "Message":
        """Returns the throwaway message that shows the agent's prompt and tools. The relay answers it for free."""
        return cls("hello", config.members[0], "5511973160000", "greeting", config.today)


class Disturbed(StackFailure):
    """Another trial changed what the agent remembers, and this one could have seen it. So it is repeated."""


@dataclass(frozen=True)
class Staging:
    """This is what the lab arranges around a message, without the agent's knowledge."""

    faults: Sequence[ToolFault] = ()
    earlier: Sequence[tuple[str, EarlierTurn]] = ()  # with their senders: what a new chat must already hold
    lease: Callable[[], AbstractAsyncContextManager[None]] | None = None  # each call to a service is made inside this


@dataclass(frozen=True)
class Response:
    """This is all that the member got for one message, with the tool calls that the agent made."""

    reply: str
    tool_calls: list[ToolCall] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # messages that the runtime wrote, and not the model
    unanswered: Unanswered | None = None
    error: str | None = None  # why the turn says nothing about the agent
    waits: bool = False  # the agent has paused on a question, and takes the sender's next message as the answer


@dataclass(frozen=True)
class AgentInfo:
    """This is what a started agent shows the model. The run records it."""

    instructions: str  # the part of the prompt that the agent's author wrote
    prompt: str  # the whole system prompt, as the run stores it
    prompt_hash: str
    offered: dict[str, Any]  # the tools in the prompt, by the names that the model calls them
    hidden: dict[str, Any] = field(default_factory=dict)  # the agent's tools that are not in the prompt
    dispatcher: str = ""  # the offered tool through which the model calls a hidden one
    alterations: list[str] = field(
        default_factory=list
    )  # the parts of the profile that the runtime withheld from the model
    versions: dict[str, str] = field(default_factory=dict)
    patches: dict[str, bool] = field(default_factory=dict)

    @property
    def tools(self) -> dict[str, Any]:
        """These are all of the agent's tools, by the names that cases use."""
        return {plain_tool_name(name): tool for name, tool in (self.hidden | self.offered).items()}

    def call(self, tool: str, arguments: object) -> tuple[str, str]:
        """Returns the name and the JSON with which a model would call a tool."""
        plain = plain_tool_name(tool)
        definition = self.tools.get(plain) or {}
        arguments = _fitted(arguments, definition.get("parameters") or definition.get("input_schema"))
        if name := next(
            (name for name in (tool, *self.offered) if name in self.offered and plain_tool_name(name) == plain), None
        ):
            return name, json.dumps(arguments)
        if self.dispatcher:
            name = tool if tool in self.hidden else next(name for name in self.hidden if plain_tool_name(name) == plain)
            return self.dispatcher, json.dumps({"name": name, "arguments": arguments})
        if name := min((name for name in self.offered if name.endswith(plain)), key=len, default=None):
            return name, json.dumps(arguments)  # the agent puts its server's name in front
        raise InputError(f"The agent does not offer the model the tool {tool}, so no reference can call it.")


class RunningAgent(Protocol):
    """This is an agent that has started on one stack. It takes messages of several chats at once."""

    info: AgentInfo
    has_changed: bool  # a trial has left something in it that the next would meet

    async def send(self, message: Message, log: TurnLog, staging: Staging) -> Response:
        """The relay puts the turn's model calls in `log`. Raises StackFailure if a part of the stack failed."""

    async def leave_unanswered(self, message: Message, log: TurnLog) -> Response:
        """Lets the question of a response that `waits` time out. Returns the whole response to `message` so far."""


class Agent(Protocol):
    """An agent is the thing under test."""

    name: str  # as progress and messages call it
    api: str | None  # the wire format that it speaks; None if it speaks each provider's own
    remembers: bool  # whether trials often leave something in it, so that they cannot run side by side
    files: dict[str, str]  # its profile, as far as a run may store it
    hash: str  # of all that shapes it

    def install(self, progress: Progress) -> None:
        """Gets what the agent needs in order to start. It is called once all input has been checked."""

    def examine(self, progress: Progress) -> str:
        """Returns what `lab doctor` says of the agent, or raises LabError."""

    def start(self, stack: Stack, relay: Relay, trials_at_once: int) -> AbstractAsyncContextManager[RunningAgent]:
        """Starts the stack and the agent."""


def _fitted(value: object, schema: Any) -> object:
    """A case cannot tell 80202 from "80202", so a scalar takes the type that the tool's schema gives it."""
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, dict):
        return {key: _fitted(part, (schema.get("properties") or {}).get(key)) for key, part in value.items()}
    if isinstance(value, list):
        return [_fitted(part, schema.get("items")) for part in value]
    if schema.get("type") == "string" and isinstance(value, int):
        return json.dumps(value)
    if schema.get("type") in ("integer", "number", "boolean") and isinstance(value, str):
        return typed(Unquoted(value))
    return value


def recorded_call(
    name: str,
    arguments: dict[str, Any],
    shown: object,
    service: Service | None,
    started_at: float,
    seconds: float,
    server: str = "",
) -> ToolCall:
    """`shown` is {"result": ...} or {"error": ...}. `service` is None for a tool of the runtime's own."""
    result, structured = parsed(shown), None
    failed = isinstance(result, dict) and bool(result.get("error"))
    if service:
        result, structured = result_parts(result)
        failed = failed or _reports_failure(result, service) or _reports_failure(structured, service)
    return ToolCall(
        name=plain_tool_name(name),
        server=server,
        arguments={storable(key): storable(value) for key, value in arguments.items()},
        result=storable(result),
        structured=storable(structured),
        ok=not failed,
        started_at=started_at,
        seconds=seconds,
    )


def faulted(real: ToolCall, fault: FaultKind, error: str) -> ToolCall:
    """Returns the call as the agent saw it, which is an error in place of its result."""
    seen = {"result": {"error": error}, "structured": None, "ok": False}
    return real.model_copy(update=seen | {"fault": fault, "committed": fault == "lose_result" and real.ok})


def next_fault(faults: Sequence[ToolFault], calls: Iterable[ToolCall], tool: str) -> ToolFault | None:
    return next(
        (fault for fault in faults_left(faults, calls) if fault.tool in (plain_tool_name(tool), ANY_TOOL)), None
    )


def faults_left(faults: Sequence[ToolFault], calls: Iterable[ToolCall]) -> list[ToolFault]:
    """Each call that went wrong used up the first fault that fitted it."""
    tools = [ANY_TOOL if fault.tool == ANY_TOOL else plain_tool_name(fault.tool) for fault in faults]
    times = [fault.times for fault in faults]
    for call in calls:
        for at in [at for at, tool in enumerate(tools) if call.fault and times[at] and tool in (call.name, ANY_TOOL)][
            :1
        ]:
            times[at] -= 1
    return [ToolFault(tool=tools[at], does=fault.does, times=times[at]) for at, fault in enumerate(faults) if times[at]]


def _reports_failure(result: Any, service: Service) -> bool:
    """In a list, which may be prose beside data, every object must say so: one failed item is no failed call."""
    objects = [part for part in (result if isinstance(result, list) else [result]) if isinstance(part, dict)]
    return bool(service.failure and objects) and all(service.failure.items() <= part.items() for part in objects)
