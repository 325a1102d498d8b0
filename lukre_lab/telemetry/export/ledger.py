"""The ledger says where each masked turn stands, and how long export waits after a failure."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from lukre_lab.common.delivery import BATCH_BYTES, EncodedTrace
from lukre_lab.telemetry.context import Connection
from lukre_lab.telemetry.quota import count_units, read_quota

BATCH_TURNS = 100
INGESTION_DELAY = timedelta(minutes=2)  # Langfuse can take tens of seconds to show a trace that it has
FIRST_SECONDS, LONGEST_SECONDS = 5, 900
LONGEST_RETRY_AFTER = 86_400


async def claim_batch(connection: Connection, now: datetime) -> list[EncodedTrace]:
    """The oldest waiting turns that fit a request and the budget. They are in doubt until told otherwise."""
    remaining = (await read_quota(connection, now)).remaining
    cursor = await connection.execute(
        """
        with waiting as (
            select id, units, octet_length(spans) as bytes from telemetry.exports
            where closed_at is null and sent_at is null and household <> '' order by id limit %s for update
        ), running as (
            select id, sum(units) over so_far as units, sum(bytes) over so_far as bytes, count(*) over so_far as turns
            from waiting window so_far as (order by id)
        )
        update telemetry.exports set batch = %s, sent_at = %s
        where id in (select id from running where units <= %s and (bytes <= %s or turns = 1))
        returning id, trace_id, spans, units
        """,
        [BATCH_TURNS, uuid.uuid4(), now, remaining, BATCH_BYTES],
        binary=True,
    )
    rows = sorted(await cursor.fetchall())
    if rows:
        await count_units(connection, now.astimezone(UTC).date(), sum(units for *_, units in rows))
    return [EncodedTrace(trace_id, spans) for _, trace_id, spans, _ in rows]


async def batches_in_doubt(connection: Connection, now: datetime) -> list[list[str]]:
    """The trace ids, in the order sent, of each batch that is due a first look or a last one."""
    cursor = await connection.execute(
        "select array_agg(trace_id order by id) from telemetry.exports"
        " where closed_at is null and sent_at is not null and (missed_at is null or missed_at <= %s)"
        " group by batch order by min(id)",
        [now - INGESTION_DELAY],
    )
    return [trace_ids async for (trace_ids,) in cursor]


async def note_missing(connection: Connection, trace_ids: Sequence[str], now: datetime) -> None:
    """Releases the turns missed before. The wait starts at the first miss, as an outage holds up Langfuse's queue."""
    cursor = await connection.execute(
        "update telemetry.exports set missed_at = coalesce(missed_at, %(now)s)"
        " where closed_at is null and trace_id = any(%(ids)s) returning trace_id, missed_at < %(now)s",
        {"now": now, "ids": list(trace_ids)},
    )
    await release(connection, [trace_id for trace_id, again in await cursor.fetchall() if again])


async def restart_waits(connection: Connection) -> None:
    await connection.execute("update telemetry.exports set missed_at = null where missed_at is not null")


async def release(connection: Connection, trace_ids: Sequence[str]) -> None:
    """Langfuse does not have these turns: they wait again, and their units are given back."""
    in_doubt = "closed_at is null and sent_at is not null and trace_id = any(%s)"
    cursor = await connection.execute(
        f"select (sent_at at time zone 'UTC')::date, sum(units) from telemetry.exports where {in_doubt} group by 1",
        [list(trace_ids)],
    )
    for day, units in await cursor.fetchall():
        await count_units(connection, day, -units)
    # One whose spans a migration cleared is masked again from the spool.
    await connection.execute(f"delete from telemetry.exports where spans is null and {in_doubt}", [list(trace_ids)])
    await connection.execute(
        f"update telemetry.exports set batch = null, sent_at = null, missed_at = null where {in_doubt}",
        [list(trace_ids)],
    )


async def confirm(connection: Connection, trace_ids: Sequence[str], now: datetime) -> None:
    """Langfuse has these turns, so the admin page may link to them."""
    await connection.execute(
        "update telemetry.turns set trace_id = exports.trace_id from telemetry.exports where closed_at is null"
        " and exports.trace_id = any(%s) and (exports.household, exports.turn_id) = (turns.household, turns.turn_id)",
        [list(trace_ids)],
    )
    await close(connection, trace_ids, now)


async def close(connection: Connection, trace_ids: Sequence[str], now: datetime) -> None:
    await connection.execute(
        "with closed as (update telemetry.exports set spans = null, closed_at = %s"
        " where closed_at is null and trace_id = any(%s) returning household, turn_id)"
        " delete from telemetry.spool where (household, turn_id) in (select * from closed)",
        [now, list(trace_ids)],
    )


@dataclass(frozen=True)
class Pause:
    """A pause says until when export waits after a failure, and why."""

    until: datetime | None
    failures: int  # in a row
    reason: str


async def read_pause(connection: Connection) -> Pause:
    [row] = await (await connection.execute("select until, failures, reason from telemetry.export_pause")).fetchall()
    return Pause(*row)


async def back_off(connection: Connection, now: datetime, reason: str, retry_after: float | None) -> float:
    """Returns the seconds to wait."""
    failures = (await read_pause(connection)).failures
    seconds = max(min(FIRST_SECONDS << min(failures, 20), LONGEST_SECONDS), min(retry_after or 0, LONGEST_RETRY_AFTER))
    await connection.execute(
        "update telemetry.export_pause set until = %s, failures = failures + 1, reason = %s",
        [now + timedelta(seconds=seconds), reason.replace("\x00", "")],
    )
    return seconds


async def end_pause(connection: Connection) -> None:
    await connection.execute(
        "update telemetry.export_pause set until = null, failures = 0, reason = '' where failures > 0"
    )
