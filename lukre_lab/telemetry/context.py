"""What each part of telemetry is given: its database, and what it must ask of the service that mounts it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from psycopg import AsyncConnection
from psycopg_pool import AsyncConnectionPool

from lukre_lab.common.masking import Member

Connection = AsyncConnection[Any]  # rows are tuples
TIMEZONE = ZoneInfo("America/Sao_Paulo")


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
    """The service's own knowledge of people. Each function may query on the connection that it is given."""

    households_of: Callable[[Connection, Sequence[str]], Awaitable[Mapping[str, str]]]  # known sender -> household id
    members_of: Callable[[Connection, str], Awaitable[Sequence[Member]]]  # always in the same order


@dataclass(frozen=True)
class Context:
    pool: AsyncConnectionPool[Connection]  # telemetry's own, so that a tool call never waits for it
    directory: Directory
    timezone: ZoneInfo = TIMEZONE  # whose days alerts count
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    spooling: bool = True  # False with nowhere to export to: then no message is stored

    @asynccontextmanager
    async def as_operator(self) -> AsyncIterator[Connection]:
        """One transaction that sees every household's telemetry, and still none of their finances."""
        async with self.pool.connection() as connection:
            await connection.execute("select set_config('telemetry.operator', 'on', true)")
            yield connection
