"""One turn in progress, and the events that it yields."""

import itertools
import time
from typing import Any

from .backlog import Backlog
from .senders import canonical_sender
from .snapshot import Snapshot, cut_mark, text_of

EVENT_BYTES = 1500  # an event without its content
MAX_NEW_MESSAGES = 50
MAX_NEW_BYTES = 200_000
MAX_NAME = 200


class Turn:
    def __init__(
        self, backlog: Backlog, turn: str, session: str, platform: str, platform_id: str, message: object
    ) -> None:
        self._backlog = backlog
        self.id, self.platform = turn, platform
        self._started_at = self._last_attempt_ended_at = time.time()
        self._names = {"turn": turn[-MAX_NAME:], "session": session[-MAX_NAME:]}
        self._names |= {"sender": canonical_sender(platform_id)[:MAX_NAME], "platform_id": platform_id[:MAX_NAME]}
        self._serial = itertools.count(1)
        self._message = text_of(message)
        # What the next model call is sent for the first time. It is rebuilt here, so the history is never read.
        self._new: list[tuple[dict[str, Any], int]] = []
        self._new_bytes = self._new_left_out = 0
        self._note({"role": "user", "content": self._message.value}, self._message.size)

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

    def end(self, reply: Snapshot, error: str | None) -> None:
        fields = {"message": self._message.value, "reply": reply.value}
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
            **self._names,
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
