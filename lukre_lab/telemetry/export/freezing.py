"""Masks a spooled turn once and stores the bytes, so that every attempt sends the same ones."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import timedelta

from pydantic import TypeAdapter

from lukre_lab.common.masking import Member
from lukre_lab.common.otlp.spans import encode_spans
from lukre_lab.telemetry.context import Context
from lukre_lab.telemetry.events import Event
from lukre_lab.telemetry.export.trace import masked_spans
from lukre_lab.telemetry.losses import count_loss

SILENCE = timedelta(minutes=30)  # after which a turn's last event is taken for lost
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
log = logging.getLogger(__name__)


async def finished_turns(context: Context) -> list[tuple[str, str]]:
    """The household and id of each turn that is ready to freeze, oldest first. A stranger's never is."""
    async with context.as_operator() as connection:
        cursor = await connection.execute(
            "select household, turn_id from telemetry.spool where household <> '' and not exists"
            " (select from telemetry.exports where (household, turn_id) = (spool.household, spool.turn_id))"
            " group by household, turn_id having bool_or(kind = 'turn') or max(received_at) < %s"
            " order by min(received_at)",
            [context.now() - SILENCE],
        )
        return await cursor.fetchall()


class Freezer:
    """Lasts one run of the job, as does what it learns of members."""

    def __init__(self, context: Context, pseudonym_key: str) -> None:
        self._context, self._key = context, pseudonym_key
        self._members: dict[str, Sequence[Member]] = {}

    async def freeze(self, household: str, turn_id: str) -> None:
        if not (members := await self._members_of(household)):
            return
        async with self._context.as_operator() as connection:
            cursor = await connection.execute(
                "select event from telemetry.spool where household = %s and turn_id = %s order by event_id",
                [household, turn_id],
            )
            events = [event async for (event,) in cursor]
        if not events:  # expired meanwhile
            return
        try:
            trace_id, spans, units = await asyncio.to_thread(self._encode, household, events, members)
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

    def _encode(self, household: str, events: list[bytes], members: Sequence[Member]) -> tuple[str, bytes, int]:
        spans = masked_spans(household, [_EVENT.validate_json(event) for event in events], members, self._key)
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
