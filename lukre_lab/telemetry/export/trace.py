"""One turn's events as a masked trace."""

import re
from collections.abc import Sequence

from lukre_lab.common.masking import Mask, Member, household_pseudonym
from lukre_lab.common.masking.members import national_number
from lukre_lab.common.otlp.spans import Attribute, Span, span_id_of, trace_id_of
from lukre_lab.common.otlp.turns import OBSERVATION, TURN_SPAN, ModelStep, ToolStep, TracedTurn, turn_spans
from lukre_lab.common.pricing import listed_cost
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.common.tool_results import tool_result
from lukre_lab.telemetry.events import Event, ModelEvent, ToolEvent, TurnEvent
from lukre_lab.telemetry.export.content import masked
from lukre_lab.telemetry.ingest_prices import listing_of

_TOOL_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_INCOMPLETE: dict[str, Attribute] = {
    f"{OBSERVATION}metadata.incomplete": True,
    f"{OBSERVATION}level": "WARNING",
    f"{OBSERVATION}status_message": "The end of this turn was never reported.",
}


def masked_spans(household: str, events: Sequence[Event], members: Sequence[Member], key: str) -> list[Span]:
    """The root, then its children."""
    events = sorted(events, key=lambda event: event.started_at)
    end = next((event for event in events if isinstance(event, TurnEvent)), None)
    known = end or events[0]
    member = _placeholder_of(known.known_as, members)
    mask = Mask(members if member else [*members, Member("", known.sender)])
    turn = TracedTurn(
        started_at=end.started_at if end else min(known.turn_started_at, known.started_at),
        ended_at=end.ended_at if end else max(event.ended_at for event in events),
        message=masked(mask, end.message) if end else "",
        reply=masked(mask, end.reply) if end else "",
        steps=[_step(mask, event) for event in events if not isinstance(event, TurnEvent)],
        member=member,
        error=masked(mask, end.error) if end else None,
    )
    # Hermes' ids can hold a phone number, which a hash without the key would give up to a search.
    trace_id = trace_id_of(key, household, known.turn)
    shared = {
        "langfuse.trace.name": TURN_SPAN,
        "langfuse.user.id": household_pseudonym(household, key),
        "langfuse.session.id": trace_id_of(key, household, "session", known.session or known.sender),
    }
    spans = turn_spans(turn, trace_id, span_id_of(trace_id), shared)
    spans[0].attributes[f"{OBSERVATION}metadata.members"] = len(members)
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


def _step(mask: Mask, event: ModelEvent | ToolEvent) -> ModelStep | ToolStep:
    times, error = (event.started_at, event.ended_at), masked(mask, event.error)
    if isinstance(event, ModelEvent):
        listing = listing_of(event.model, event.provider)  # the ledger's, so that both show one cost
        cost = listed_cost(event.usage, *listing) if listing else None
        given, answer = masked(mask, event.new_messages), masked(mask, event.answer)
        return ModelStep(*times, event.model, given, answer, event.usage, cost, error)
    name = plain_tool_name(event.name)
    if not _TOOL_NAME.fullmatch(name):  # made up by the model, out of anything that it read
        name = masked(mask, name)
    return ToolStep(*times, name, masked(mask, event.arguments), masked(mask, tool_result(event.result)), error)
