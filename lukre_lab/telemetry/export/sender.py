"""This module masks each spooled turn once, takes it to Langfuse and records what became of it."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

import httpx
from pydantic import TypeAdapter

from lukre_lab.common.delivery import Destination, Receipt, count_arrived, deliver, has_arrived
from lukre_lab.common.masking import Member
from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.common.spans import encode_spans
from lukre_lab.telemetry.context import Context, count_loss
from lukre_lab.telemetry.deployment import Deployment
from lukre_lab.telemetry.events import Event
from lukre_lab.telemetry.export import ledger
from lukre_lab.telemetry.export.ledger import back_off, end_pause
from lukre_lab.telemetry.export.trace import Position, masked_spans

SILENCE = timedelta(minutes=30)  # after which a turn's last event is taken for lost
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
# The ledger has every turn, sampled or not. An earlier collector did not say which began a session.
_EARLIER = """
    select count(*) - 1, coalesce((array_agg(other.first order by other.at))[1], true)
    from telemetry.turns as own join telemetry.turns as other on other.session = own.session and other.at <= own.at
    where own.household = %s and own.turn_id = %s having count(*) > 0
"""
log = logging.getLogger(__name__)


async def finished_turns(context: Context) -> list[tuple[str, str]]:
    """The household and id of each turn that is ready to be masked, oldest first. A stranger's never is."""
    async with context.as_operator() as connection:
        cursor = await connection.execute(
            "select household, turn_id from telemetry.spool where household <> '' and not exists"
            " (select from telemetry.exports where (household, turn_id) = (spool.household, spool.turn_id))"
            " group by household, turn_id having bool_or(kind = 'turn') or max(received_at) < %s"
            " order by min(received_at)",
            [context.now() - SILENCE],
        )
        return await cursor.fetchall()


class MaskedTraces:
    """This masks and encodes spooled turns. It caches each household's members for one run of the job."""

    def __init__(self, context: Context, pseudonym_key: str, deployment: Deployment) -> None:
        self._context, self._key, self._deployment = context, pseudonym_key, deployment
        self._members: dict[str, Sequence[Member]] = {}

    async def add(self, household: str, turn_id: str) -> None:
        if not (members := await self._members_of(household)):
            return
        async with self._context.as_operator() as connection:
            cursor = await connection.execute(
                "select event from telemetry.spool where household = %s and turn_id = %s order by event_id",
                [household, turn_id],
            )
            events = [event async for (event,) in cursor]
            earlier = await (await connection.execute(_EARLIER, [household, turn_id])).fetchone()
        if not events:  # expired meanwhile
            return
        try:
            trace_id, spans, units = await asyncio.to_thread(
                self._encode, household, events, members, Position(*earlier) if earlier else None
            )
        except Exception as error:  # one turn must not hold up the rest; the message could quote it
            log.error("Dropped a turn of household %r that cannot be encoded: %s", household, type(error).__name__)
            trace_id, spans, units = None, None, 0
        now = self._context.now()
        async with self._context.as_operator() as connection:
            await connection.execute(
                "insert into telemetry.exports (household, turn_id, trace_id, spans, units, closed_at)"
                " values (%s, %s, %s, %s, %s, %s) on conflict do nothing",
                [household, turn_id, trace_id, spans, units, None if spans else now],
            )
            if not spans:
                await count_loss(
                    connection, now.astimezone(self._context.timezone).date(), "export", "rejected_turns", 1
                )

    def _encode(
        self, household: str, events: list[bytes], members: Sequence[Member], position: Position | None
    ) -> tuple[str, bytes, int]:
        read = [_EVENT.validate_json(event) for event in events]
        spans = masked_spans(household, read, members, self._key, self._deployment, position)
        return spans[0].trace_id, encode_spans(spans), 1 + len(spans)  # the trace is a unit too

    async def _members_of(self, household: str) -> Sequence[Member]:
        """Empty when they cannot be read: without its members' names, a household's turns cannot be masked."""
        if household not in self._members:
            cause = "none were found"
            try:
                async with self._context.as_operator() as connection:
                    self._members[household] = await self._context.directory.members_of(connection, household)
            except Exception as error:
                self._members[household], cause = (), type(error).__name__
            if not self._members[household]:
                log.warning(
                    "Household %r's turns stay in the spool until its members can be read: %s", household, cause
                )
        return self._members[household]


class TraceSender:
    """This sends batches of masked turns to Langfuse, and records the result in the ledger."""

    def __init__(self, context: Context, client: httpx.Client, destination: Destination) -> None:
        self._context, self._client, self._destination = context, client, destination
        self.confirmed = 0
        self.paused = False

    async def settle(self, trace_ids: list[str]) -> None:
        """Asks Langfuse about a batch whose answer never came."""
        try:
            arrived = await asyncio.to_thread(
                count_arrived, trace_ids, partial(has_arrived, self._client, self._destination)
            )
        except httpx.HTTPStatusError as error:
            if error.response.status_code != 404:
                wait = retry_after_seconds(error.response.headers)
                await self._pause(
                    f"a trace lookup got HTTP {error.response.status_code}", wait, outage=error.response.is_server_error
                )
                return
            async with self._context.as_operator() as connection:  # before v4: no lookup, and a resend is merged
                await ledger.release(connection, trace_ids)
            return
        except (httpx.HTTPError, ValueError, LookupError) as error:
            await self._pause(f"a trace lookup failed: {type(error).__name__}", None, outage=True)
            return
        async with self._context.as_operator() as connection:
            await ledger.confirm(connection, trace_ids[:arrived], self._context.now())
            await ledger.note_missing(connection, trace_ids[arrived:], self._context.now())
            if arrived:
                await end_pause(connection)
        self.confirmed += arrived

    async def send_batch(self) -> bool:
        """False when no turn is waiting, or the next does not fit the budget."""
        async with self._context.as_operator() as connection:
            batch = await ledger.claim_batch(connection, self._context.now())
        unsent = {trace.trace_id for trace in batch}
        receipts = deliver(self._client, self._destination, batch)
        while unsent and (receipt := await asyncio.to_thread(lambda: next(receipts, None))):
            unsent -= {trace.trace_id for trace in receipt.traces}
            await self._record(receipt)
        if unsent:
            async with self._context.as_operator() as connection:
                await ledger.release(connection, list(unsent))
        return bool(batch)

    async def _record(self, receipt: Receipt) -> None:
        trace_ids, now = [trace.trace_id for trace in receipt.traces], self._context.now()
        async with self._context.as_operator() as connection:
            if receipt.fate in ("refused", "rejected"):
                await ledger.release(connection, trace_ids)
            if receipt.fate == "confirmed":
                await ledger.confirm(connection, trace_ids, now)
                await end_pause(connection)
                self.confirmed += len(trace_ids)
            if receipt.fate == "rejected":
                await ledger.close(connection, trace_ids, now)
                day = now.astimezone(self._context.timezone).date()
                await count_loss(connection, day, "export", "rejected_turns", len(trace_ids))
                log.error("Dropped trace %s, which Langfuse rejects: %r", trace_ids[0], receipt.reason)
        if receipt.fate in ("refused", "unknown"):
            await self._pause(receipt.reason, receipt.wait, outage=False)

    async def _pause(self, reason: str, retry_after: float | None, *, outage: bool) -> None:
        self.paused = True
        async with self._context.as_operator() as connection:
            if outage:
                await ledger.restart_waits(connection)
            seconds = await back_off(connection, self._context.now(), reason, retry_after)
        log.warning("Export waits %.0f s and keeps its turns: %r", seconds, reason)
