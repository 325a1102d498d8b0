"""This module turns one turn's events into a masked trace. Content is unwrapped, then masked, then cut."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from lukre_lab.common.masking import REDACTED, Mask, Member, household_pseudonym
from lukre_lab.common.masking.mask import MAX_DEPTH
from lukre_lab.common.masking.members import national_number
from lukre_lab.common.pricing import listed_cost
from lukre_lab.common.spans import (
    OBSERVATION,
    TURN_SPAN,
    Attribute,
    Span,
    in_trace,
    model_span,
    span_id_of,
    tool_span,
    trace_id_of,
    turn_span,
)
from lukre_lab.common.tools import parsed, plain_tool_name, tool_result
from lukre_lab.telemetry.deployment import Deployment
from lukre_lab.telemetry.events import Event, ModelEvent, ToolEvent, TurnEvent
from lukre_lab.telemetry.ingest import listing_of

MAX_CHARACTERS = 64_000  # of one input or output
_CUT_MARK = re.compile(r"…\[cut (\d{1,12}) characters\]")
# Matched against reversed text: the last word, and the groups of digits that may belong to it.
_PARTIAL_WORD = re.compile(r'[^\s",{}\[\]]*+(?:[\s()+./-]*+\d++)*+')
_ESCAPE = re.compile(r'(?<!\\)\\++(?:u([0-9a-fA-F]{4})|([nrt"/]))')
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_UNTRUSTED = re.compile(r"<untrusted_tool_result[^\n]*+\n[^\n]*+\n\n(.*?)(?:\n</untrusted_tool_result>)?", re.DOTALL)
_TOOL_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_INCOMPLETE: dict[str, Attribute] = {
    f"{OBSERVATION}metadata.incomplete": True,
    f"{OBSERVATION}level": "WARNING",
    f"{OBSERVATION}status_message": "The end of this turn was never reported.",
}


class Position(NamedTuple):
    """A position is a turn's place in its session, by which a reader can tell whether it has every earlier turn."""

    earlier: int  # the turns on record
    from_the_start: bool  # and whether the first of them began the session


def masked(mask: Mask, value: object) -> Any:
    """Cutting comes last: the mask cannot know half a phone number."""
    safe = mask.value(_legible(value))
    text = safe if isinstance(safe, str) else json.dumps(safe, ensure_ascii=False)
    return safe if len(text) <= MAX_CHARACTERS else _marked(text[:MAX_CHARACTERS], len(text) - MAX_CHARACTERS)


def _legible(value: object, depth: int = 0) -> Any:
    """A copy in which no identifier hides from the mask behind a cut or an escape, and which OTLP can carry."""
    if depth > MAX_DEPTH:
        return REDACTED
    if isinstance(value, dict):
        return {_legible_text(key, depth): _legible(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_legible(item, depth + 1) for item in value]
    if isinstance(value, int) and abs(value) >= 2**63:
        return str(value)
    return _legible_text(value, depth) if isinstance(value, str) else value


def _legible_text(text: str, depth: int) -> str:
    if wrapped := _UNTRUSTED.fullmatch(text):  # how a model is shown a tool's result, after a fixed warning
        text = wrapped[1]
    if "\\" in text or _CUT_MARK.search(text):
        if isinstance(inner := parsed(text), dict | list):
            return json.dumps(_legible(inner, depth + 1), ensure_ascii=False)
        # JSON that was cut or quoted in prose no longer parses, and there "João" is "Jo\u00e3o".
        text = _without_partial_words(_ESCAPE.sub(_unescaped, text))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _without_partial_words(text: str) -> str:
    *pieces, rest = _CUT_MARK.split(text)
    kept = []
    for head, count in zip(pieces[::2], pieces[1::2], strict=True):
        whole = _PARTIAL_WORD.sub("", head[::-1], count=1)[::-1]
        kept.append(_marked(whole, int(count) + len(head) - len(whole)))
    return "".join(kept) + rest


def _marked(head: str, cut: int) -> str:
    return f"{head}…[cut {cut} characters]"


def masked_spans(
    household: str,
    events: Sequence[Event],
    members: Sequence[Member],
    key: str,
    deployment: Deployment,
    position: Position | None,
) -> list[Span]:
    """The root, then its children."""
    events = sorted(events, key=lambda event: event.started_at)
    end = next((event for event in events if isinstance(event, TurnEvent)), None)
    known = end or events[0]
    member = _placeholder_of(known.known_as, members)
    mask = Mask(members if member else [*members, Member("", known.sender)])
    steps = [_step(mask, event) for event in events if not isinstance(event, TurnEvent)]
    if end:
        message, reply, error = (masked(mask, text) for text in (end.message, end.reply, end.error))
        turn = turn_span((end.started_at, end.ended_at), message, reply, member, error)
    else:
        turn = turn_span(
            (min(known.turn_started_at, known.started_at), max(e.ended_at for e in events)), "", "", member
        )
    # Hermes' ids can hold a phone number, which could be recovered from an unkeyed hash by brute force.
    trace_id = trace_id_of(key, household, known.turn)
    tools = {str(name) for step in steps if (name := step.attributes.get("gen_ai.tool.name"))}
    shared: dict[str, Attribute] = {
        "langfuse.trace.name": TURN_SPAN,
        "langfuse.environment": deployment.environment,
        "langfuse.release": deployment.release,
        "langfuse.trace.tags": sorted(filter(_TOOL_NAME.fullmatch, tools)),
        "langfuse.user.id": household_pseudonym(household, key),
        "langfuse.session.id": trace_id_of(key, household, "session", known.session or known.sender),
    }
    spans = in_trace(turn, steps, trace_id, span_id_of(trace_id), shared)
    about: dict[str, Attribute | None] = {"members": len(members), **(position._asdict() if position else {})}
    if end:
        # Langfuse would take a bare hash of digits for a number.
        about |= {
            "profile": f"sha256:{end.profile}" if end.profile else None,
            "today": end.today.isoformat() if end.today else None,
        }
    spans[0].attributes |= {f"{OBSERVATION}metadata.{name}": it for name, it in about.items() if it is not None}
    if not end:
        spans[0].attributes |= _INCOMPLETE
    return spans


def _placeholder_of(known_as: Sequence[str], members: Sequence[Member]) -> str | None:
    for reading in (str, national_number):
        phones = [reading(member.phone or "") for member in members]
        for phone in map(reading, known_as):
            if phone and phone in phones:
                return f"[NAME_{phones.index(phone) + 1}]"
    return None


def _step(mask: Mask, event: ModelEvent | ToolEvent) -> Span:
    times, error = (event.started_at, event.ended_at), masked(mask, event.error)
    if isinstance(event, ModelEvent):
        listing = listing_of(event.model, event.provider)  # the ledger's, so that both show one cost
        cost = listed_cost(event.usage, *listing) if listing else None
        given, answer = masked(mask, event.new_messages), masked(mask, event.answer)
        return model_span(times, event.model, given, answer, event.usage, cost, error)
    name = plain_tool_name(event.name)
    if not _TOOL_NAME.fullmatch(name):  # made up by the model, out of anything that it read
        name = masked(mask, name)
    return tool_span(times, name, masked(mask, event.arguments), masked(mask, tool_result(event.result)), error)
