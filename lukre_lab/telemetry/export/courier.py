"""Takes frozen turns to Langfuse, and records what became of each. Every request runs off the event loop."""

import asyncio
import logging
from bisect import bisect_left

import httpx

from lukre_lab.common.otlp.delivery import Receipt, deliver, has_arrived
from lukre_lab.common.otlp.destination import Destination
from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.telemetry.context import Context
from lukre_lab.telemetry.export import ledger
from lukre_lab.telemetry.export.pause import back_off, end_pause
from lukre_lab.telemetry.losses import count_loss

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, context: Context, client: httpx.Client, destination: Destination) -> None:
        self._context, self._client, self._destination = context, client, destination
        self.confirmed = 0
        self.paused = False

    async def settle(self, trace_ids: list[str]) -> None:
        """Asks Langfuse about a batch whose answer never came."""
        try:
            arrived = await asyncio.to_thread(self._count_arrived, trace_ids)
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
            await ledger.close(connection, trace_ids[:arrived], self._context.now())
            await ledger.note_missing(connection, trace_ids[arrived:], self._context.now())
            if arrived:
                await end_pause(connection)
        self.confirmed += arrived

    def _count_arrived(self, trace_ids: list[str]) -> int:
        """Reads are scarce. Halves go in order, so what arrived is a batch's start: nearly always all or none."""

        def missing(trace_id: str) -> bool:
            return not has_arrived(self._client, self._destination, trace_id)

        if not missing(trace_ids[-1]):
            return len(trace_ids)
        if len(trace_ids) == 1 or missing(trace_ids[0]):
            return 0
        return bisect_left(trace_ids, True, 1, len(trace_ids) - 1, key=missing)

    async def send_batch(self) -> bool:
        """False when no turn is waiting, or the next does not fit the budget."""
        async with self._context.as_operator() as connection:
            batch = await ledger.claim_batch(connection, self._context.now())
        unsent = {parcel.trace_id for parcel in batch}
        receipts = deliver(self._client, self._destination, batch)
        while unsent and (receipt := await asyncio.to_thread(lambda: next(receipts, None))):
            unsent -= {parcel.trace_id for parcel in receipt.parcels}
            await self._record(receipt)
        if unsent:
            async with self._context.as_operator() as connection:
                await ledger.release(connection, list(unsent))
        return bool(batch)

    async def _record(self, receipt: Receipt) -> None:
        trace_ids, now = [parcel.trace_id for parcel in receipt.parcels], self._context.now()
        async with self._context.as_operator() as connection:
            if receipt.fate in ("refused", "rejected"):
                await ledger.release(connection, trace_ids)
            if receipt.fate in ("confirmed", "rejected"):
                await ledger.close(connection, trace_ids, now)
            if receipt.fate == "confirmed":
                await end_pause(connection)
                self.confirmed += len(trace_ids)
            if receipt.fate == "rejected":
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
