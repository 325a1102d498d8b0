"""This module holds what all of telemetry shares: its database, its background jobs and the count of what was lost."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from psycopg import AsyncConnection
from psycopg_pool import AsyncConnectionPool

from lukre_lab.common.masking import Member

Connection = AsyncConnection[Any]  # rows are tuples
TIMEZONE = ZoneInfo("America/Sao_Paulo")
log = logging.getLogger(__name__)

SOON_SECONDS = 5.0  # before a first run, which leaves start-up alone, and before a second try
CLOCK_SKEW = timedelta(minutes=5)  # by which Hermes' clock may run ahead
# These cost a trace but no usage row. Any other loss makes costs a lower bound.
TRACE_ONLY = ("expired_turns", "rejected_turns", "over_budget_turns", "unknown_sender_turns")


def new_pool(database_url: str) -> AsyncConnectionPool[Connection]:
    """Not yet open. Connections are checked when lent, so a restart of PostgreSQL costs no batch."""
    return AsyncConnectionPool(
        database_url,
        min_size=0,
        max_size=8,
        timeout=10,
        reconnect_timeout=5,  # then the next request tries afresh, instead of waiting out a long back-off
        open=False,
        check=AsyncConnectionPool.check_connection,
    )


@dataclass(frozen=True)
class Directory:
    """The directory is how the service looks up households and members. Each function may query its connection."""

    households_of: Callable[[Connection, Sequence[str]], Awaitable[Mapping[str, str]]]  # known sender -> household id
    members_of: Callable[[Connection, str], Awaitable[Sequence[Member]]]  # always in the same order
    names_of: Callable[[Connection, Sequence[str]], Awaitable[Mapping[str, str]]] | None = None  # household id -> name


@dataclass(frozen=True)
class Context:
    """The context holds the connection pool, the directory and the clock that all of telemetry uses."""

    pool: AsyncConnectionPool[Connection]  # telemetry's own, so that a tool call never waits for it
    directory: Directory
    timezone: ZoneInfo = TIMEZONE  # whose days alerts count
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    spooling: bool = True  # False with nowhere to export to: then no message is stored
    alerting: bool = True  # False with nowhere to send alerts to

    @asynccontextmanager
    async def as_operator(self) -> AsyncIterator[Connection]:
        """One transaction that sees every household's telemetry, and still none of their finances."""
        async with self.pool.connection() as connection:
            await connection.execute("select set_config('telemetry.operator', 'on', true)")
            yield connection


@dataclass(frozen=True)
class Job:
    """A job is a background task that repeats at an interval."""

    name: str
    run: Callable[[Context], Awaitable[object]]
    every_seconds: float = 60
    deadline_seconds: float = 50


async def repeat(job: Job, context: Context, every_seconds: float | None = None, *, until_done: bool = False) -> None:
    """Until cancelled, whatever the job raises. With `until_done`, it ends when the job first succeeds."""
    interval = every_seconds or job.every_seconds
    pause, reported = min(interval, SOON_SECONDS), None
    while True:
        await asyncio.sleep(pause)
        try:
            async with asyncio.timeout(job.deadline_seconds):
                await job.run(context)
        except Exception as error:
            # Only the kind of error: its text can quote a message that is not yet masked.
            if type(error) is not reported:
                log.error("The job '%s' failed and will be tried again: %s", job.name, type(error).__name__)
            pause, reported = min(interval, max(pause * 2 if reported else 0, SOON_SECONDS)), type(error)
        else:
            if until_done:
                return
            pause, reported = interval, None


async def hold_off_erasure(connection: Connection) -> None:
    """Until this transaction ends, no household that it has looked up can be erased."""
    await connection.execute("select pg_advisory_xact_lock_shared(hashtext('erasure'))")


async def count_loss(connection: Connection, day: date, source: str, counter: str, count: int) -> None:
    if count:
        await connection.execute(
            "insert into telemetry.losses as losses values (%s, %s, %s, %s)"
            " on conflict (day, source, counter) do update set count = losses.count + excluded.count",
            [day, source, counter, count],
        )
