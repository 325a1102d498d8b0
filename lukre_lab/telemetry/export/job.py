"""These are the background jobs that export finished turns, and expire those that waited too long."""

import asyncio
import logging
import time
from collections import deque
from datetime import timedelta
from functools import cache

import httpx

from lukre_lab.common.delivery import Destination
from lukre_lab.common.masking import household_pseudonym
from lukre_lab.telemetry.context import Context, count_loss
from lukre_lab.telemetry.deployment import Deployment
from lukre_lab.telemetry.export import ledger
from lukre_lab.telemetry.export.ledger import read_pause
from lukre_lab.telemetry.export.sender import MaskedTraces, TraceSender, finished_turns
from lukre_lab.telemetry.quota import read_quota

SPOOL_LIFETIME = timedelta(days=3)
MAX_HTTP_SECONDS = 20
_LOCK = 0x6578706F7274  # telemetry.forget takes it too
_tls = cache(httpx.create_ssl_context)
log = logging.getLogger(__name__)


async def export_once(
    context: Context,
    destination: Destination,
    pseudonym_key: str,
    deadline_seconds: float,
    deployment: Deployment | None = None,
) -> int:
    """Returns how many turns Langfuse confirmed. Uses two connections, and is safe to cancel or kill at any point."""
    household_pseudonym("", pseudonym_key)  # refuses an empty key before any turn is blamed for it
    http_seconds = min(MAX_HTTP_SECONDS, deadline_seconds / 3)
    last_start = time.monotonic() + deadline_seconds - 1.5 * http_seconds  # leaves time to record the answer
    with httpx.Client(timeout=http_seconds, verify=await asyncio.to_thread(_tls)) as client:
        sender = TraceSender(context, client, destination)
        try:
            # httpx limits each wait and not their sum, so a trickling answer is stopped here.
            async with asyncio.timeout(deadline_seconds), context.as_operator() as lock:
                [(alone,)] = await (await lock.execute("select pg_try_advisory_xact_lock(%s)", [_LOCK])).fetchall()
                if alone:
                    masked_traces = MaskedTraces(context, pseudonym_key, deployment or Deployment())
                    await _export(context, sender, masked_traces, last_start)
        except TimeoutError:
            log.warning("Export reached its deadline of %s s; the next run goes on from there.", deadline_seconds)
    return sender.confirmed


async def _export(context: Context, sender: TraceSender, masked_traces: MaskedTraces, last_start: float) -> None:
    def may_go_on() -> bool:
        return not sender.paused and time.monotonic() < last_start

    async with context.as_operator() as connection:
        pause = await read_pause(connection)
        if pause.until and context.now() < pause.until:
            return
        in_doubt = await ledger.batches_in_doubt(connection, context.now())
    for trace_ids in in_doubt:
        if may_go_on():
            await sender.settle(trace_ids)
    turns = deque(await finished_turns(context))
    while may_go_on():
        if await sender.send_batch():
            continue
        if not turns:
            return
        for _ in range(min(ledger.BATCH_TURNS, len(turns))):
            if may_go_on():
                await masked_traces.add(*turns.popleft())


async def note_project(context: Context, destination: Destination) -> None:
    """A link to a trace needs its project's id, since Langfuse 4 no longer finds a trace without it."""
    async with httpx.AsyncClient(timeout=MAX_HTTP_SECONDS, verify=await asyncio.to_thread(_tls)) as client:
        answer = await client.get(destination.api("projects"), auth=destination.keys)
    url = f"{destination.base_url}/project/{answer.raise_for_status().json()['data'][0]['id']}"
    async with context.as_operator() as connection:
        await connection.execute("update telemetry.settings set project_url = %s", [url])


async def expire_spool(context: Context) -> None:
    """Drops and counts the turns that outlived the spool, and clears the events of closed turns."""
    now = context.now()
    async with context.as_operator() as connection:
        cursor = await connection.execute(
            """
            insert into telemetry.exports as exports (household, turn_id, units, closed_at)
            select household, turn_id, 2 + count(*) filter (where kind <> 'turn'), %(now)s
            from telemetry.spool group by household, turn_id having min(received_at) < %(cutoff)s
            on conflict (household, turn_id) do update set spans = null, closed_at = %(now)s
            where exports.closed_at is null and (exports.sent_at is null or exports.sent_at < %(settled)s)
            returning units
            """,
            {"now": now, "cutoff": now - SPOOL_LIFETIME, "settled": now - ledger.INGESTION_DELAY},
        )
        expired = [units async for (units,) in cursor]
        remaining = (await read_quota(connection, now)).remaining
        over_budget = sum(units > remaining for units in expired)
        day = now.astimezone(context.timezone).date()
        await count_loss(connection, day, "export", "over_budget_turns", over_budget)
        await count_loss(connection, day, "export", "expired_turns", len(expired) - over_budget)
        await connection.execute(
            "delete from telemetry.spool where (household, turn_id) in"
            " (select household, turn_id from telemetry.exports where closed_at is not null)"
        )
        await connection.execute("delete from telemetry.exports where closed_at < %s", [now - SPOOL_LIFETIME])
