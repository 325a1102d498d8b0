"""These observers run inside Hermes. They set a turn's date, tag its model calls and record its tool calls."""

import asyncio
import json
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date, datetime
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import hermes_time
import httpx
from gateway.session_context import get_session_env

TURN_HEADER, AUXILIARY_HEADER = "X-Lab-Turn", "X-Lab-Auxiliary"
TRANSPORT_FAILURES = (-32000, 408)  # MCP's codes for a closed connection and a timeout
TOOL_SECONDS = 300  # Hermes' default timeout for a tool call
# Of Hermes' own tools, these leave nothing in its home.
READING_TOOLS = ("clarify", "todo", "skill_view", "skills_list", "session_search", "read_file", "search_files", "tool_")
HTTP_FAILURE = "Server returned an error response"  # all that MCP 2 says of an HTTP error

_tool_call: ContextVar[dict[str, Any]] = ContextVar("tool_call")


@dataclass
class Turn:
    """This is the record of a turn that Hermes is working on."""

    id: str
    sender: str
    today: date
    chat: str
    faults: list[dict[str, Any]]  # each has a `tool`, what it `does`, and the `times` that are left
    trial: str
    takes_turns: bool  # at the database, so each call to it waits for the lab's leave
    disturbed: bool = False
    messages: list[dict[str, Any]] = field(default_factory=list)  # all that was sent to the chat
    drafted: str | None = None  # the reply before the profile's plugins could rewrite it
    rewritten: str | None = None  # and after
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    read_the_date: bool = False
    question: str | None = None  # the id of the `clarify` question on which the agent has paused
    answer_to: Any = None  # that question's session
    done: asyncio.Event = field(default_factory=asyncio.Event)  # it has ended or paused


class Home:
    """This notes which trial first changed what Hermes remembers, and which other turns could then have seen it."""

    writer: str | None = None

    def read_by(self, turn: Turn) -> None:
        turn.disturbed = turn.disturbed or self.writer not in (None, turn.trial)

    @contextmanager
    def used_by(self, turn: Turn | None, call: dict[str, Any]) -> Iterator[None]:
        is_its_own = not call["name"].startswith("mcp__")
        is_the_first = is_its_own and not call["name"].startswith(READING_TOOLS) and self.writer is None
        if is_the_first:
            self.writer = turn.trial if turn else "no trial"
        yield
        if turn and is_its_own and call["name"] != "clarify":
            self.read_by(turn)
        if (
            is_the_first
            and call["name"] in ("memory", "skill_manage")
            and '"success": false' in str(call.get("result"))
        ):
            self.writer = None


home = Home()
open_turns: dict[str, Turn] = {}  # by sender, who has one at a time
waiting_turn: ContextVar[Turn | None] = ContextVar("waiting_turn", default=None)  # set before Hermes names a sender


def current_turn() -> Turn | None:
    return open_turns.get(get_session_env("HERMES_SESSION_USER_ID"))


def name_the_turn(request: dict[str, Any], **_: Any) -> dict[str, Any]:
    if (turn := current_turn()) and not turn.tool_calls:  # the prompt has just been built, with the list of skills
        home.read_by(turn)
    headers = {**(request.get("extra_headers") or {}), TURN_HEADER: turn.id if turn else "abandoned"}
    return {"request": {**request, "extra_headers": headers}}


def name_auxiliary_calls(relay_port: int) -> None:
    """Compression and Hermes' other calls of its own pass no middleware, so they are named as they are sent."""

    def naming(send: Any) -> Any:
        def named(client: Any, request: httpx.Request, **options: Any) -> Any:
            if (turn := waiting_turn.get()) and request.url.port == relay_port:
                request.headers[AUXILIARY_HEADER] = turn.id
            return send(client, request, **options)

        return named

    for client in (httpx.Client, httpx.AsyncClient):
        client.send = naming(client.send)  # type: ignore[method-assign]


class TurnExecutor(ThreadPoolExecutor):
    """This executor keeps the current turn, which the default one would lose when the gateway compresses a chat."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        turn = waiting_turn.get()

        def within_the_turn() -> Any:
            waiting_turn.set(turn)
            return work(*args, **kwargs)

        return super().submit(within_the_turn)


def note_the_draft(response_text: str, **_: Any) -> None:
    if turn := current_turn():
        turn.drafted = response_text


def note_the_rewrite(assistant_response: str, **_: Any) -> None:
    if turn := current_turn():
        turn.rewritten = assistant_response


def mcp_tools() -> dict[str, Any]:
    """Their definitions by name, which tool search keeps out of the prompt."""
    from tools.registry import registry

    return {name: registry.get_schema(name) for name in registry.get_all_tool_names() if name.startswith("mcp__")}


def suspect_line() -> int:
    """The first line of SOUL.md that Hermes' scanner takes for a prompt injection, or else 1."""
    with suppress(ImportError, OSError):
        from tools.threat_patterns import scan_for_threats

        lines = (Path(os.environ["HERMES_HOME"]) / "SOUL.md").read_text(encoding="utf-8").split("\n")
        return next((number for number, line in enumerate(lines, 1) if scan_for_threats(line, scope="context")), 1)
    return 1


def record_tool_call(tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], **more: Any) -> Any:
    record = {"name": tool_name, "arguments": more.get("original_args", args), "started_at": time.time()}
    fault = None
    if turn := current_turn():
        turn.tool_calls.append(record)
        fault = _take_fault(turn, tool_name)
    token = _tool_call.set(record)
    try:
        with _lease(turn, tool_name), home.used_by(turn, record):
            record["result"] = None if fault in ("error", "timeout") else next_call(args)
    except ConnectionError as error:  # if this raised, Hermes would make the call anyway, on another trial's rows
        record["result"] = json.dumps({"error": str(error)})
    finally:
        _tool_call.reset(token)
        record.setdefault("seconds", time.time() - record["started_at"])
    if not fault:
        return record["result"]
    record.update(fault=fault, told=_error_for(fault, tool_name))
    return json.dumps({"error": record["told"]})


@contextmanager
def _lease(turn: Turn | None, tool_name: str) -> Iterator[None]:
    """The relay answers once this trial's rows are in the database, and keeps them there until this hangs up."""
    if not (turn and turn.takes_turns and tool_name.startswith(tuple(os.environ["LUKRE_LAB_DATABASE_TOOLS"].split()))):
        yield
        return
    address, key = os.environ["LUKRE_LAB_RELAY"].split()
    with closing(HTTPConnection(address)) as relay:
        relay.request("POST", "/lab/lease", headers={"x-api-key": f"{key}.{turn.id}"})
        with relay.getresponse() as answer:
            if answer.status != 200:
                raise ConnectionError("the lab did not put this trial's rows in place")
            yield


def _take_fault(turn: Turn, tool_name: str) -> str | None:
    names = (tool_name.split("__", 2)[-1], "*") if tool_name.startswith("mcp__") else (tool_name,)
    for fault in turn.faults:
        if fault["times"] and fault["tool"] in names:
            fault["times"] -= 1
            return str(fault["does"])
    return None


def _error_for(fault: str, tool_name: str) -> str:
    """These are Hermes' own words for a server that is down and for one that does not answer."""
    if fault == "error":
        return f"MCP server '{tool_name.removeprefix('mcp__').partition('__')[0]}' is not connected"
    timeouts = json.loads(os.environ["LUKRE_LAB_TOOL_SECONDS"]).items()
    seconds = float(next((own for prefix, own in timeouts if tool_name.startswith(prefix)), None) or TOOL_SECONDS)
    return (
        f"MCP call failed: TimeoutError: MCP call timed out after {seconds:.1f}s (configured timeout: {seconds:.1f}s)"
    )


def time_calls_at_the_server() -> None:
    """Hermes queues all chats' calls to one server. Neither that wait nor a dead server is the agent's doing."""
    from mcp import ClientSession

    call_tool = ClientSession.call_tool

    async def timed(*args: Any, **kwargs: Any) -> Any:
        record, started_at = _tool_call.get({}), time.time()
        try:
            result = await call_tool(*args, **kwargs)
        except Exception as error:
            code = None if str(error) == HTTP_FAILURE else getattr(getattr(error, "error", None), "code", None)
            unsendable = isinstance(error, ValueError)  # such as half an emoji
            record["answered"] = unsendable or (code is not None and code not in TRANSPORT_FAILURES)
            raise
        record.update(answered=True, started_at=started_at, seconds=time.time() - started_at)
        return result

    ClientSession.call_tool = timed  # type: ignore[method-assign]


def follow_the_turns_date() -> None:
    real_now = hermes_time.now

    def now() -> datetime:
        moment: datetime = real_now()
        if not (turn := current_turn()):
            return moment
        turn.read_the_date = True
        return datetime.combine(turn.today, moment.timetz())

    hermes_time.now = now
    from agent import system_prompt

    if hasattr(system_prompt, "_session_start_like"):  # newer Hermes dates the chat by its id, on the real clock
        system_prompt._session_start_like = lambda agent, moment: moment


def cache_as_for_the_provider(provider_url: str) -> None:
    """Hermes decides by the model's host whether to mark a prompt for caching, and the relay's tells it nothing."""
    from agent import agent_runtime_helpers as helpers

    policy = helpers.anthropic_prompt_cache_policy
    helpers.anthropic_prompt_cache_policy = lambda agent, **given: policy(agent, **given | {"base_url": provider_url})
