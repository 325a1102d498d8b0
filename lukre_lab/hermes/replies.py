"""This module reads what the chat adapter delivered. It tells the model's messages from Hermes' own notices."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from lukre_lab.common.tools import parsed, plain_tool_name, tool_prefix
from lukre_lab.results.transcript import (
    COMMAND,
    EMPTY,
    LOOP,
    OUTPUT_LIMIT,
    REFUSAL,
    REPLACED,
    ModelCall,
    ToolCall,
    Unanswered,
)
from lukre_lab.run.agent import Response, faulted, recorded_call
from lukre_lab.stack.stack import StackFailure
from lukre_lab.suite.config import Service

_TAGS = "think|thinking|reasoning|reasoning_scratchpad|thought|tool_calls?|tool_result|function_calls?"
# What Hermes removes from an answer: a closed block, or an open one that starts a line and so runs to the end.
_HIDDEN = re.compile(rf"<({_TAGS})\b[^<>]*>.*?</\1>|^[ \t]*<(?:{_TAGS})\b.*|</?(?:{_TAGS})>", re.I | re.S | re.M)
QUOTED_CHARACTERS = 160
ECHO = "🎙️"  # begins the message in which Hermes repeats a voice note's transcript


class Sent(BaseModel, frozen=True):
    """This is one message that the member got."""

    text: str
    final: bool  # False for what Hermes sends while the turn goes on
    question: bool = False  # the model asked it through the `clarify` tool


class Delivery(BaseModel, frozen=True):
    """This is the chat adapter's answer to one message."""

    messages: list[Sent]
    drafted: str | None  # the final message before one of the profile's plugins rewrote it
    tool_calls: list[dict[str, Any]]
    read_the_date: bool
    changed_home: bool = False  # some trial has changed what this Hermes remembers
    disturbed: bool = False  # and this turn, of another trial, could have seen that
    waits: bool = False  # for the answer to its last message
    hermes_version: str


def read_delivery(
    said: str, delivery: Delivery, calls: Sequence[ModelCall], services: Mapping[str, Service]
) -> Response:
    """`calls` are the turn's own, without Hermes' auxiliary ones."""
    tools = [_tool_call(record, services) for record in delivery.tool_calls]
    texts = [_HIDDEN.sub("", call.text) for call in calls]
    # An answer cut at the output limit is continued by the next call.
    start = max((at + 1 for at, call in enumerate(calls[:-1]) if call.stop != "output limit"), default=0)
    answer, last = "".join(texts[start:]), calls[-1] if calls else None
    replies: list[str] = []
    notices: list[str] = []
    answered = replaced = False
    for message in delivery.messages:
        text = delivery.drafted if message.final and delivery.drafted else message.text
        if not message.final:
            own = message.question or (not text.startswith(ECHO) and any(_is_from(text, written) for written in texts))
        elif last and not last.tools and not last.stop and answer.strip():
            own = _is_from(text, answer)
        else:  # a notice may quote the model, so here nothing may be added
            own = any(_words(text) <= _words(written) for written in (answer, *texts))
        (replies if own else notices).append(message.text)
        answered, replaced = answered or (own and message.final), replaced or (message.final and not own)
    # Hermes does not send its final message again if that went out beside a tool call.
    answered = answered or (bool(replies) and not replaced)
    unanswered = None
    if not delivery.waits and (why := _why_unanswered(said, last, answer, answered)):
        got = f', and Hermes told the member: "{_shortened(notices[-1])}"' if notices else ""
        unanswered = Unanswered(cause=why[0], reason=why[1] + got)
    error = (
        None if calls or unanswered else f"Hermes did not call the model, and sent: {' '.join(notices) or 'nothing'}"
    )
    return Response("\n\n".join(replies), tools, notices, unanswered, error, delivery.waits)


def _why_unanswered(said: str, last: ModelCall | None, answer: str, answered: bool) -> tuple[str, str] | None:
    if last is None:
        command = next(iter(said.split()), "")
        return (COMMAND, f"Hermes took {command} for a command of its own") if command.startswith("/") else None
    if last.stop == "output limit":
        return OUTPUT_LIMIT, "the model's answer was cut at its output limit"
    if last.tools:
        return LOOP, f"the model was still calling {plain_tool_name(last.tools[0])} when Hermes ended the turn"
    if answered:
        return None
    if last.stop == "refusal":
        return REFUSAL, "the model or its provider refused to answer"
    if not answer.strip():
        return EMPTY, "the model gave no reply" + (" outside its reasoning" if last.text.strip() else "")
    return REPLACED, f'Hermes did not deliver the model\'s answer, "{_shortened(answer)}"'


def _is_from(message: str, written: str) -> bool:
    """Hermes may take a file's path or a key out of the model's text, or add a footer to it."""
    sent, own = _words(message), _words(written)
    return 2 * (sent & own).total() > min(sent.total(), own.total()) > 0


def _words(text: str) -> Counter[str]:
    return Counter(text.split())


def _shortened(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= QUOTED_CHARACTERS else flat[: QUOTED_CHARACTERS - 1] + "…"


def _tool_call(record: dict[str, Any], services: Mapping[str, Service]) -> ToolCall:
    """Hermes shows an `isError` result as {"error": text}. Its own tools' results have no wrapping."""
    shown = parsed(record.get("result"))
    of_service = next((name for name in services if record["name"].startswith(tool_prefix(name))), "")
    fault = record.get("fault")
    if of_service and isinstance(shown, dict) and shown.get("error") and not record.get("answered"):
        raise StackFailure(f"a tool call never reached the service: {shown['error']}")
    timing = (record["started_at"], record["seconds"])
    call = recorded_call(
        record["name"],
        record["arguments"],
        record.get("result"),
        services.get(of_service),
        *timing,
        of_service * (len(services) > 1),
    )
    return faulted(call, fault, record["told"]) if fault else call
