"""The turns in progress, which Hermes' threads find by their sender."""

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from gateway.session_context import get_session_env


@dataclass
class Turn:
    id: str
    sender: str
    today: date
    messages: list[dict[str, Any]] = field(default_factory=list)  # all that was sent to the chat
    drafted: str | None = None  # the reply before the profile's plugins could rewrite it
    rewritten: str | None = None  # and after
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    read_the_date: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)


open_turns: dict[str, Turn] = {}  # by sender, who has one at a time
waiting_turn: ContextVar[Turn | None] = ContextVar("waiting_turn", default=None)  # set before Hermes names a sender


def current_turn() -> Turn | None:
    return open_turns.get(get_session_env("HERMES_SESSION_USER_ID"))
