"""The service's connections: opened once the schema is current, and lent one household at a time."""

import asyncio
import datetime as dt
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import psycopg
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from lukre_lab.finance.household import Household, Refusal, Row
from lukre_lab.finance.schema import MIGRATIONS, require_row_security

log = logging.getLogger(__name__)

POLL_SECONDS = 0.04
SLOWEST_POLL_SECONDS = 1.0
EAGER_POLLS = 500  # past these nobody is starting a stack, and failed logins would flood PostgreSQL's log


class Database:
    def __init__(self, url: str) -> None:
        self._url = url
        self._pool: AsyncConnectionPool[psycopg.AsyncConnection[Row]] = AsyncConnectionPool(
            url,
            min_size=1,
            max_size=8,
            timeout=10,
            open=False,
            kwargs={"row_factory": dict_row},
            check=AsyncConnectionPool.check_connection,  # a restart of PostgreSQL then costs no call
        )

    async def open(self) -> None:
        """Waits for `migrate`. Raises SetupError for what waiting cannot mend."""
        reported, polls = None, 0
        while obstacle := await asyncio.to_thread(self._obstacle):
            if obstacle != reported:
                log.warning("Waiting for the database: %s", obstacle)
            reported, polls = obstacle, polls + 1
            await asyncio.sleep(POLL_SECONDS if polls < EAGER_POLLS else SLOWEST_POLL_SECONDS)
        await self._pool.open()

    async def close(self) -> None:
        await self._pool.close(timeout=1)

    async def healthy(self) -> bool:
        try:
            async with self._pool.connection(timeout=1):
                return True
        except psycopg.OperationalError:  # also a pool that is not open yet
            return False

    @asynccontextmanager
    async def household_of(self, senders: Sequence[str], today: dt.date) -> AsyncIterator[Household]:
        """For the first of one person's ids that is enrolled. Whatever goes wrong inside, nothing is stored."""
        async with self._pool.connection() as connection:
            for sender in senders:
                cursor = await connection.execute("select household_id, id from sign_in(%s)", [sender])
                if member := await cursor.fetchone():
                    break
            else:
                raise Refusal("Este número não pertence a nenhuma família cadastrada.")
            yield Household(connection, member["household_id"], member["id"], today)

    def _obstacle(self) -> str | None:
        try:
            with psycopg.connect(self._url, autocommit=True, connect_timeout=2) as connection:
                require_row_security(connection, connection.info.user)
                return "migrations are pending; run `migrate`" if MIGRATIONS.pending(connection) else None
        except psycopg.OperationalError as error:
            return str(error)
        except psycopg.ProgrammingError:  # no ledger, or no right to read it
            return "it is not set up for this role; run `migrate`"
