"""Stores a collector's batch: a ledger row for each model call and turn, and sampled turns in the spool."""

import asyncio
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError

from lukre_lab.telemetry.context import Connection, Context
from lukre_lab.telemetry.events import Batch, Event, ModelEvent, TurnEvent
from lukre_lab.telemetry.ingest_prices import cost_of, load_prices
from lukre_lab.telemetry.losses import count_loss
from lukre_lab.telemetry.sampling import sampled_turns

SLICE_SECONDS = 0.0002  # of work, before the event loop's other tasks get their turn
REMEMBERED = timedelta(days=30)

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)
# Every insert goes in key order, so that two batches with events in common cannot deadlock.
_RECORD = """
    insert into telemetry.{0} select * from json_populate_recordset(null::telemetry.{0}, %s)
    order by event_id on conflict do nothing returning household
"""
_SPOOL = """
    with batch as (
        select * from unnest(%(ids)b::text[], %(households)b::text[], %(turns)b::text[], %(kinds)b::text[],
            %(texts)b::bytea[]) as batch (event_id, household, turn_id, kind, event)
    ), unseen as (
        insert into telemetry.spooled select event_id, %(now)s from batch
        order by event_id on conflict do nothing returning event_id
    )
    insert into telemetry.spool (event_id, household, turn_id, kind, received_at, event)
    select event_id, household, turn_id, kind, %(now)s, event from batch where event_id in (select * from unseen)
    on conflict do nothing
"""
_Households = Mapping[tuple[str, ...], str]  # by a sender's ids; "" for a stranger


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
        if received:
            households = await _households(context, connection, {each.event.known_as for each in received})
            strangers = await _record(connection, received, households)
            await count_loss(connection, today, "ingest", "unknown_sender_turns", strangers)
            if context.spooling:  # without a household's members, a turn cannot be masked
                await _spool(
                    connection, [each for each in received if households[each.event.known_as]], households, now
                )
        await _count_collector_losses(connection, batch, today)
        await count_loss(connection, today, "ingest", "invalid_events", invalid)
    return invalid


async def forget_old_ids(context: Context) -> None:
    async with context.as_operator() as connection:
        for table in ("decisions", "spooled"):
            await connection.execute(f"delete from telemetry.{table} where at < %s", [context.now() - REMEMBERED])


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
    return row


async def _households(context: Context, connection: Connection, senders: set[tuple[str, ...]]) -> _Households:
    found = await context.directory.households_of(connection, list({name for names in senders for name in names}))
    return {names: next((found[name] for name in names if name in found), "") for names in senders}


async def _record(connection: Connection, received: Sequence[_Received], households: _Households) -> int:
    """Returns how many of the turns are strangers' and new to the ledger."""
    strangers = 0
    for table, kind in (("usage", ModelEvent), ("turns", TurnEvent)):
        rows = [
            each.row | {"household": households[each.event.known_as]}
            for each in received
            if each.row and isinstance(each.event, kind)
        ]
        if rows:
            cursor = await connection.execute(_RECORD.format(table), [orjson.dumps(rows).decode()])
            strangers += (await cursor.fetchall()).count(("",)) if kind is TurnEvent else 0
    return strangers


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
