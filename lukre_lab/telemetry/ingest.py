"""Ingest stores a collector's batch: a ledger row for each model call and turn, and sampled turns in the spool."""

import asyncio
import hashlib
import hmac
import json
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

import orjson
import psycopg
from pydantic import TypeAdapter, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from lukre_lab.common.pricing import Usage, listed_cost
from lukre_lab.telemetry.causes import UNFINISHED, cause_of
from lukre_lab.telemetry.context import CLOCK_SKEW, Connection, Context, count_loss, hold_off_erasure
from lukre_lab.telemetry.events import Batch, Event, ModelEvent, TurnEvent
from lukre_lab.telemetry.quota import sampled_turns

_loaded = False
SLICE_SECONDS = 0.0002  # of work, before the event loop's other tasks get their turn

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)
# Every insert goes in key order, so that two batches with events in common cannot deadlock.
_RECORD = """
    insert into telemetry.{0} select * from json_populate_recordset(null::telemetry.{0}, %s)
    order by event_id on conflict do nothing returning event_id
"""
_SPOOL = """
    with batch as (
        select * from unnest(%(ids)b::text[], %(households)b::text[], %(turns)b::text[], %(kinds)b::text[],
            %(texts)b::bytea[]) as batch (event_id, household, turn_id, kind, event)
    ), unseen as (
        insert into telemetry.spooled select event_id, %(now)s, household from batch
        order by event_id on conflict do nothing returning event_id
    )
    insert into telemetry.spool (event_id, household, turn_id, kind, received_at, event)
    select event_id, household, turn_id, kind, %(now)s, event from batch where event_id in (select * from unseen)
    on conflict do nothing
"""
_Households = Mapping[tuple[str, ...], str]  # by a sender's ids; "" for a stranger
log = logging.getLogger(__name__)

MAX_BATCH_BYTES = 4 * 1024 * 1024
MAX_BATCH_EVENTS = 5000
MAX_BATCHES_AT_ONCE = 32


async def load_prices() -> None:
    """The price table is slow to import, so a thread does it when the first event arrives."""
    global _loaded
    if not _loaded:
        await asyncio.to_thread(listed_cost, Usage(), "any model")
        _loaded = True


def cost_of(usage: Usage, model: str, provider: str) -> Decimal | None:
    """US dollars, or None for a model with no listed price."""
    listing = listing_of(model, provider)
    cost = listed_cost(usage, *listing) if listing else None
    return cost.total if cost else None


@lru_cache(maxsize=1024)
def listing_of(model: str, provider: str) -> tuple[str, str | None] | None:
    """Hermes' name for a provider, such as `custom`, may be none of the table's; the model's name then decides."""
    for listing in ((model.removeprefix(f"{provider}/"), provider or None), (model, None)):
        if listed_cost(Usage(), *listing):
            return listing
    return None


@dataclass(frozen=True)
class _Received:
    event: Event
    text: bytes
    row: dict[str, Any] | None  # for the ledger, but for its household


async def ingest(context: Context, batch: Batch) -> int:
    """All or nothing. Returns how many events were invalid."""
    received, invalid = await _read(batch.events)
    now = context.now()
    today = now.astimezone(context.timezone).date()
    async with context.as_operator() as connection:
        await hold_off_erasure(connection)
        if current := await _not_yet_deleted(connection, received):
            households = await _households(context, connection, {each.event.known_as for each in current})
            new = await _record(connection, current, households)
            for counter, count in _shortcomings(new, households, now).items():
                await count_loss(connection, today, "ingest", counter, count)
            if context.spooling:  # without a household's members, a turn cannot be masked
                traced = [each for each in current if households[each.event.known_as] and not _is_auxiliary(each)]
                await _spool(connection, traced, households, now)
        await count_loss(connection, today, "ingest", "late_events", len(received) - len(current))
        await _count_collector_losses(connection, batch, today)
        await count_loss(connection, today, "ingest", "invalid_events", invalid)
    return invalid


async def _not_yet_deleted(connection: Connection, received: list[_Received]) -> list[_Received]:
    """Retention has deleted the rows that would tell whether an older event is a repeat."""
    [(cutoff,)] = await (await connection.execute("select deleted_before from telemetry.settings")).fetchall()
    return [each for each in received if each.event.ended_at >= cutoff.timestamp()] if cutoff else received


def _is_auxiliary(received: _Received) -> bool:
    return isinstance(received.event, ModelEvent) and bool(received.event.task)


def _shortcomings(new: Sequence[Event], households: _Households, now: datetime) -> dict[str, int]:
    turns, latest = [event for event in new if isinstance(event, TurnEvent)], (now + CLOCK_SKEW).timestamp()
    return {
        "unknown_sender_turns": sum(not households[turn.known_as] for turn in turns),
        "unfinished_turns": sum(turn.unfinished for turn in turns),
        "future_events": sum(event.ended_at > latest for event in new),
    }


async def _read(events: Sequence[object]) -> tuple[list[_Received], int]:
    if events:
        await load_prices()
    received: dict[str, _Received] = {}
    invalid, pause_at = 0, 0.0
    for raw in events:
        if time.perf_counter() > pause_at:
            await asyncio.sleep(0)
            pause_at = time.perf_counter() + SLICE_SECONDS
        try:
            text = _ENCODER.encode(raw).encode(errors="replace")  # half an emoji must not cost a usage row
            event = _EVENT.validate_json(text)  # refuses more than 200 levels
        except (ValidationError, RecursionError):
            invalid += 1
        else:
            received.setdefault(event.id, _Received(event, text, _ledger_row(event)))
    return list(received.values()), invalid


def _ledger_row(event: Event) -> dict[str, Any] | None:
    if event.kind == "tool":
        return None
    row = {
        "event_id": event.id,
        "turn_id": event.turn,
        "at": datetime.fromtimestamp(event.ended_at, UTC),
        "seconds": round(max(event.ended_at - event.started_at, 0), 6),
        "failed": event.error is not None,
    }
    if event.kind == "model":
        cost = cost_of(event.usage, event.model, event.provider)
        row |= event.usage.model_dump() | {"model": event.model, "cost": None if cost is None else str(cost)}
        return row | {"task": event.task or None}
    cause = UNFINISHED if event.unfinished else None if event.error is None else cause_of(event.error)
    return row | {
        "cause": cause,
        "session": hashlib.sha256(event.session.encode()).hexdigest()[:24],
        "first": event.first,
    }


async def _households(context: Context, connection: Connection, senders: set[tuple[str, ...]]) -> _Households:
    found = await context.directory.households_of(connection, list({name for names in senders for name in names}))
    return {names: next((found[name] for name in names if name in found), "") for names in senders}


async def _record(connection: Connection, received: Sequence[_Received], households: _Households) -> list[Event]:
    """Returns the events that are new to the ledger."""
    new: set[str] = set()
    for table, kind in (("usage", ModelEvent), ("turns", TurnEvent)):
        rows = [
            each.row | {"household": households[each.event.known_as]}
            for each in received
            if each.row and isinstance(each.event, kind)
        ]
        if rows:
            cursor = await connection.execute(_RECORD.format(table), [orjson.dumps(rows).decode()])
            new.update(event_id for (event_id,) in await cursor.fetchall())
    return [each.event for each in received if each.event.id in new]


async def _spool(connection: Connection, received: Sequence[_Received], households: _Households, now: datetime) -> None:
    sampled = await sampled_turns(connection, {each.event.turn: each.event.turn_started_at for each in received}, now)
    if kept := [each for each in received if each.event.turn in sampled]:
        columns = {
            "ids": [each.event.id for each in kept],
            "households": [households[each.event.known_as] for each in kept],
            "turns": [each.event.turn for each in kept],
            "kinds": [each.event.kind for each in kept],
            "texts": [each.text for each in kept],
        }
        await connection.execute(_SPOOL, {**columns, "now": now})


async def _count_collector_losses(connection: Connection, batch: Batch, today: date) -> None:
    """The collector sends totals, so today's loss is what they exceed the days on record by."""
    if not any(total for _, total in batch.losses):
        return
    await connection.execute("select pg_advisory_xact_lock(hashtext('collector'), hashtext(%s))", [batch.collector])
    query = "select counter, sum(count) from telemetry.losses where source = %s group by counter"
    counted = dict(await (await connection.execute(query, [batch.collector])).fetchall())
    for counter, total in batch.losses:
        await count_loss(connection, today, batch.collector, counter, max(total - int(counted.get(counter, 0)), 0))


def ingest_route(context: Context, token: str) -> Route:
    expected = f"Bearer {token}".encode()
    under_way = 0

    async def receive(request: Request) -> Response:
        nonlocal under_way
        if not hmac.compare_digest(request.headers.get("authorization", "").encode("latin-1"), expected):
            return _refusal(401, "Send LUKRE_TELEMETRY_TOKEN as a bearer token.")
        if under_way >= MAX_BATCHES_AT_ONCE:
            return _refusal(429, f"{MAX_BATCHES_AT_ONCE} batches are already under way.")
        under_way += 1
        try:
            return await _store(context, request)
        except ClientDisconnect:
            return _refusal(400, "The batch was cut short.")
        except psycopg.Error as error:  # its text can quote an event
            log.error("A batch of events was not stored: %s (%s)", type(error).__name__, error.sqlstate)
            return _refusal(503, "The database is unavailable.")
        finally:
            under_way -= 1

    return Route("/telemetry/events", receive, methods=["POST"])


async def _store(context: Context, request: Request) -> Response:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BATCH_BYTES:
            return _refusal(413, f"A batch holds at most {MAX_BATCH_BYTES} bytes.")
    try:
        batch = Batch.model_validate(json.loads(body))  # orjson would refuse them all for one broken character
    except ValidationError as error:
        fault = error.errors()[0]
        return _refusal(400, f"{'.'.join(map(str, fault['loc'])) or 'The batch'}: {fault['msg']}.")
    except RecursionError:
        return _refusal(400, "The batch is nested too deeply.")
    except ValueError:
        return _refusal(400, "The batch is not JSON.")
    if len(batch.events) > MAX_BATCH_EVENTS:
        return _refusal(413, f"A batch holds at most {MAX_BATCH_EVENTS} events.")
    return JSONResponse({"ok": True, "invalid_events": await ingest(context, batch)})


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"ok": False, "error": reason}, status)
