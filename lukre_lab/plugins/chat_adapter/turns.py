"""The turns in progress, which Hermes' threads find by their sender."""

import asyncio
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from gateway.session_context import get_session_env


@dataclass
class Turn:
    id: str
    sender: str
    today: date
    replies: list[str] = field(default_factory=list)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    read_the_date: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)


open_turns: dict[str, Turn] = {}  # by sender, who has one at a time


def current_turn() -> Turn | None:
    return open_turns.get(get_session_env("HERMES_SESSION_USER_ID"))
