"""This module turns Hermes' hooks into events. It uses only observers that do not copy a successful call's request.

`pre_api_request` makes Hermes serialise the whole request, and `llm_request` makes it copy it twice.
"""

import functools
import itertools
import sys
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from .backlog import Backlog
from .senders import canonical_sender
from .snapshot import MAX_ITEMS, Snapshot, cut_mark, text_of

EVENT_BYTES = 1500  # an event without its content
MAX_NEW_MESSAGES = 50
MAX_NEW_BYTES = 200_000
MAX_NAME = 200
MAX_SESSIONS = 10_000
UNFINISHED = "Hermes stopped before the turn ended"
USAGE_NAMES = {
    "fresh_input": "input_tokens",  # Hermes has taken the cached ones out
    "cached_input": "cache_read_tokens",
    "cache_write": "cache_write_tokens",
    "output": "output_tokens",
    "reasoning": "reasoning_tokens",
}


class Turn:
    """This follows one turn in progress, and emits its events."""

    def __init__(self, backlog: Backlog, details: dict[str, Any], today: date) -> None:
        session, platform_id = (str(details.get(name) or "") for name in ("session_id", "sender_id"))
        self._backlog = backlog
        self.id, self.platform = details["turn_id"], str(details.get("platform") or "")
        self._started_at = self._last_attempt_ended_at = time.time()
        self.names = {"turn": self.id[-MAX_NAME:], "session": session[-MAX_NAME:]}
        self.names |= {"sender": canonical_sender(platform_id)[:MAX_NAME], "platform_id": platform_id[:MAX_NAME]}
        self._setting = {"today": today.isoformat(), "first": details.get("is_first_turn")}
        self.calls_seen: set[object] = set()  # Hermes' numbers for them
        self._serial = itertools.count(1)
        self._message = text_of(details.get("user_message"))
        # What the next model call is sent for the first time. It is rebuilt here, so the history is never read.
        self._new: list[tuple[dict[str, Any], int]] = []
        self._new_bytes = self._new_left_out = 0
        self._note({"role": "user", "content": self._message.value}, self._message.size)
        self.end(text_of(""), UNFINISHED, unfinished=True)  # the spool holds it until the real end replaces it

    def model_call(
        self, started_at: float, ended_at: float, answer: Snapshot | None, error: str | None, **fields: Any
    ) -> None:
        new: list[Any] = [message for message, _ in self._new]
        if self._new_left_out:
            new.append({"role": "tool", "content": cut_mark(self._new_left_out, "items")})
        size = self._new_bytes
        self._new, self._new_bytes, self._new_left_out = [], 0, 0
        if answer:
            self._note(answer.value, answer.size)
            fields["answer"] = answer.value
            size += answer.size
        # Hermes gives every retry the first attempt's start.
        started_at = min(max(started_at, self._last_attempt_ended_at), ended_at)
        self._last_attempt_ended_at = ended_at
        self._emit("model", started_at, ended_at, error, size, {"new_messages": new, **fields})

    def tool_call(
        self, name: str, call_id: str, seconds: float, arguments: Snapshot, result: Snapshot, error: str | None
    ) -> None:
        now, name = time.time(), name[:MAX_NAME]
        message = {"role": "tool", "tool_call_id": call_id[:MAX_NAME], "name": name, "content": result.value}
        self._note(message, result.size)
        fields = {"name": name, "arguments": arguments.value, "result": result.value}
        self._emit("tool", now - seconds, now, error, arguments.size + result.size, fields)

    def end(self, reply: Snapshot, error: str | None, **more: Any) -> None:
        fields = {"id": f"{self.id[-180:]}:end", "message": self._message.value, "reply": reply.value}
        fields |= self._setting | more
        self._emit("turn", self._started_at, time.time(), error, self._message.size + reply.size, fields)

    def _note(self, message: dict[str, Any], size: int) -> None:
        if len(self._new) >= MAX_NEW_MESSAGES or self._new_bytes + size > MAX_NEW_BYTES:
            self._new_left_out += 1
        else:
            self._new.append((message, size))
            self._new_bytes += size

    def _emit(
        self, kind: str, started_at: float, ended_at: float, error: str | None, size: int, fields: dict[str, Any]
    ) -> None:
        event = {
            "kind": kind,
            "id": f"{self.id[-180:]}:{next(self._serial)}",
            **self.names,
            "turn_started_at": self._started_at,
            "started_at": started_at,
            "ended_at": ended_at,
            **fields,
        }
        if error:
            cause = Snapshot(error)
            event["error"] = cause.value
            size += cause.size
        self._backlog.put(event, EVENT_BYTES + size)


def failure_of(result: dict[str, Any]) -> str | None:
    """A turn that the member's next message interrupted has not failed."""
    reason = str(result.get("turn_exit_reason") or "")
    if result.get("interrupted"):
        return None
    if result.get("failed") or not result.get("completed", True) or reason.startswith("empty_response"):
        return str(result.get("error") or reason or "the turn did not complete")
    return None


def notice_of(result: dict[str, Any], platform: str) -> object:
    """What the member is sent for a failed turn: the gateway rewords it after the last hook."""
    gateway: Any = sys.modules.get("gateway.run")
    reply = result.get("final_response") or ""
    try:
        return gateway._sanitize_gateway_final_response(
            platform, gateway._normalize_empty_agent_response(result, reply)
        )
    except (AttributeError, TypeError):  # no gateway, or one that has moved these
        return reply


def model_names(details: dict[str, Any]) -> dict[str, str]:
    return {name: str(details.get(name) or "")[:MAX_NAME] for name in ("model", "provider")}


def usage_of(tokens: dict[str, Any]) -> dict[str, int]:
    return {ours: int(tokens.get(theirs) or 0) for ours, theirs in USAGE_NAMES.items()}


@dataclass
class Running:
    """This is one call of the function that runs a turn."""

    turns: list[Turn] = field(default_factory=list)
    early: list[dict[str, Any]] = field(default_factory=list)  # auxiliary calls made before Hermes named the turn


class Collector:
    """The collector receives Hermes' hooks, and passes each to the turn that it belongs to."""

    def __init__(self, backlog: Backlog, today: Callable[[], date] = date.today) -> None:
        self.backlog, self._today = backlog, today
        self._turns: dict[str, Turn] = {}  # each leaves when the call that runs it returns or raises
        self._latest: OrderedDict[str, dict[str, str]] = OrderedDict()  # the names of each session's last turn
        self._running: ContextVar[Running] = ContextVar("running")

    def auxiliary_call(self, session: str, details: dict[str, Any], tokens: dict[str, Any]) -> None:
        """Its cost goes to the session's latest turn. Hermes does not time it."""
        event = {"kind": "model", "id": uuid.uuid4().hex, "task": str(details["task"])[:MAX_NAME]}
        event |= model_names(details)
        timed: dict[str, Any] = dict.fromkeys(("turn_started_at", "started_at", "ended_at"), time.time())
        timed |= {"usage": usage_of(tokens), **event}
        if (running := self._running.get(None)) and not running.turns:
            running.early.append(timed)
        else:
            self._put_auxiliary(timed, self._latest.get(session[-MAX_NAME:], {}))

    def _put_auxiliary(self, event: dict[str, Any], names: dict[str, str]) -> None:
        self.backlog.put({"turn": "", "session": "", "sender": ""} | names | event, EVENT_BYTES)

    def hooks(self) -> dict[str, Callable[..., None]]:
        return {
            "pre_llm_call": self.harmless(self._turn_began),
            "post_api_request": self.harmless(self._model_answered),
            "api_request_error": self.harmless(self._model_failed),
            "post_tool_call": self.harmless(self._tool_returned),
        }

    def watching(self, run_turn: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps the function that runs a turn. Its arguments, result and exceptions pass untouched."""
        ended = self.harmless(self._turn_ended)

        @functools.wraps(run_turn)
        def watched(*args: Any, **kwargs: Any) -> Any:
            token = self._running.set(running := Running())
            try:
                result = run_turn(*args, **kwargs)
            except BaseException as error:
                ended(running=running, result={"failed": True, "error": error})
                raise
            finally:
                self._running.reset(token)
            ended(running=running, result=result)
            return result

        return watched

    def harmless(self, hook: Callable[[dict[str, Any]], None]) -> Callable[..., None]:
        """Returns nothing, since Hermes acts on what a hook returns."""

        def guarded(**details: Any) -> None:
            try:
                hook(details)
            except Exception:
                self.backlog.count("hook_errors")

        return guarded

    def _turn_began(self, details: dict[str, Any]) -> None:
        running, turn = self._running.get(), Turn(self.backlog, details, self._today())
        running.turns.append(turn)
        self._turns[turn.id] = turn
        self._latest.pop(turn.names["session"], None)
        self._latest[turn.names["session"]] = turn.names
        if len(self._latest) > MAX_SESSIONS:
            self._latest.popitem(last=False)

    def _turn_ended(self, details: dict[str, Any]) -> None:
        running = details["running"]
        for event in running.early:
            self._put_auxiliary(event, running.turns[0].names if running.turns else {})
        for turn in running.turns:
            del self._turns[turn.id]
            result, failure = details["result"], failure_of(details["result"])
            reply = notice_of(result, turn.platform) if failure else result.get("final_response")
            turn.end(text_of(reply), failure)
            # No hook reports an answer that was interrupted, refused or cut at the output limit.
            if (unseen := (result.get("api_calls") or 0) - len(turn.calls_seen)) > 0:
                self.backlog.count("unmetered_calls", unseen)

    def _calling(self, details: dict[str, Any]) -> Turn:
        turn = self._turns[details["turn_id"]]
        turn.calls_seen.add(details.get("api_call_count"))
        return turn

    def _model_answered(self, details: dict[str, Any]) -> None:
        message, tokens = details["assistant_message"], details.get("usage") or {}
        answer = {"role": "assistant", "content": message.content}
        if message.tool_calls:
            answer["tool_calls"] = [
                {"id": call.id, "name": call.function.name, "arguments": call.function.arguments}
                for call in message.tool_calls[:MAX_ITEMS]
            ]
        if not tokens:
            self.backlog.count("unmetered_calls")
        usage = usage_of(tokens)
        self._calling(details).model_call(
            details["started_at"], details["ended_at"], Snapshot(answer), None, usage=usage, **model_names(details)
        )

    def _model_failed(self, details: dict[str, Any]) -> None:
        error = f"{details['error']['type']}: {details['error']['message']}"
        self._calling(details).model_call(
            details["started_at"], details["ended_at"], None, error, **model_names(details)
        )

    def _tool_returned(self, details: dict[str, Any]) -> None:
        status = details.get("status") or "ok"
        self._turns[details["turn_id"]].tool_call(
            details["tool_name"],
            details.get("tool_call_id") or "",
            (details.get("duration_ms") or 0) / 1000,
            Snapshot(details.get("args")),
            Snapshot(details.get("result")),
            None if status == "ok" else str(details.get("error_message") or status),
        )
