"""This plugin tells the model today's date. Hermes writes only the day on which a chat began, and never updates it."""

import re
from collections.abc import Callable
from typing import Any

STARTED = re.compile(r"^Conversation started: (.+)$", re.MULTILINE)


def dated(part: Any, today: str) -> Any:
    """`part` is the system prompt, in any wire format. On the chat's first day it stays as it is."""
    if isinstance(part, str):
        return STARTED.sub(lambda line: line[0] if line[1].startswith(today) else f"{line[0]}\nToday is {today}.", part)
    if isinstance(part, dict):
        return {key: dated(value, today) for key, value in part.items()}
    return [dated(item, today) for item in part] if isinstance(part, list) else part


def register(ctx: Any) -> None:
    import hermes_time

    def add_the_date(request: dict[str, Any], next_call: Callable[[Any], Any], **_: Any) -> Any:
        today = hermes_time.now().strftime("%A, %B %d, %Y")
        changed: dict[str, Any] = {
            key: dated(request[key], today) for key in ("system", "instructions") if key in request
        }
        if (messages := request.get("messages")) and messages[0].get("role") in ("system", "developer"):
            changed["messages"] = [dated(messages[0], today), *messages[1:]]
        return next_call(request | changed)

    ctx.register_middleware("llm_execution", add_the_date)
