"""Reads Hermes' hooks. Only observers are used, and none for which Hermes copies the request of a good call.

`pre_api_request` makes Hermes serialise the whole request, and `llm_request` makes it copy it twice.
"""

import functools
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from .backlog import Backlog
from .snapshot import MAX_ITEMS, Snapshot, text_of
from .turn import MAX_NAME, Turn

USAGE_NAMES = {
    "fresh_input": "input_tokens",  # Hermes has taken the cached ones out
    "cached_input": "cache_read_tokens",
    "cache_write": "cache_write_tokens",
    "output": "output_tokens",
    "reasoning": "reasoning_tokens",
}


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


class Collector:
    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._turns: dict[str, Turn] = {}  # each leaves when the call that runs it returns or raises
        self._opened: ContextVar[list[Turn]] = ContextVar("opened")

    def hooks(self) -> dict[str, Callable[..., None]]:
        return {
            "pre_llm_call": self._harmless(self._turn_began),
            "post_api_request": self._harmless(self._model_answered),
            "api_request_error": self._harmless(self._model_failed),
            "post_tool_call": self._harmless(self._tool_returned),
        }

    def watching(self, run_turn: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps the function that runs a turn. Its arguments, result and exceptions pass untouched."""
        ended = self._harmless(self._turn_ended)

        @functools.wraps(run_turn)
        def watched(*args: Any, **kwargs: Any) -> Any:
            opened: list[Turn] = []
            token = self._opened.set(opened)
            try:
                result = run_turn(*args, **kwargs)
            except BaseException as error:
                ended(opened=opened, result={"failed": True, "error": error})
                raise
            finally:
                self._opened.reset(token)
            ended(opened=opened, result=result)
            return result

        return watched

    def _harmless(self, hook: Callable[[dict[str, Any]], None]) -> Callable[..., None]:
        """Returns nothing, since Hermes acts on what a hook returns."""

        def guarded(**details: Any) -> None:
            try:
                hook(details)
            except Exception:
                self._backlog.count("hook_errors")

        return guarded

    def _turn_began(self, details: dict[str, Any]) -> None:
        opened = self._opened.get()
        session, platform, sender = (str(details.get(name) or "") for name in ("session_id", "platform", "sender_id"))
        turn = Turn(self._backlog, details["turn_id"], session, platform, sender, details.get("user_message"))
        opened.append(turn)
        self._turns[turn.id] = turn

    def _turn_ended(self, details: dict[str, Any]) -> None:
        for turn in details["opened"]:
            del self._turns[turn.id]
            result, failure = details["result"], failure_of(details["result"])
            reply = notice_of(result, turn.platform) if failure else result.get("final_response")
            turn.end(text_of(reply), failure)

    def _model_answered(self, details: dict[str, Any]) -> None:
        message, tokens = details["assistant_message"], details.get("usage") or {}
        answer = {"role": "assistant", "content": message.content}
        if message.tool_calls:
            answer["tool_calls"] = [
                {"id": call.id, "name": call.function.name, "arguments": call.function.arguments}
                for call in message.tool_calls[:MAX_ITEMS]
            ]
        usage = {ours: int(tokens.get(theirs) or 0) for ours, theirs in USAGE_NAMES.items()}
        self._turns[details["turn_id"]].model_call(
            details["started_at"], details["ended_at"], Snapshot(answer), None, usage=usage, **model_names(details)
        )

    def _model_failed(self, details: dict[str, Any]) -> None:
        error = f"{details['error']['type']}: {details['error']['message']}"
        self._turns[details["turn_id"]].model_call(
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
