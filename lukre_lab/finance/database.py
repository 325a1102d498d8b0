"""This module migrates the database, and lends the service's connections to one household at a time."""

import asyncio
import datetime as dt
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from lukre_lab.common.migrations import Migrations
from lukre_lab.errors import StartupError
from lukre_lab.finance.household import Household, Refusal, Row

MIGRATIONS = Migrations(Path(__file__).with_name("migrations"), "finance")

_GRANTS = sql.SQL("""
    grant usage on schema public to {role};
    grant select on households, members to {role};
    grant select, insert, update, delete on recurring_bills, request_log to {role};
    grant select, insert, update on id_counters to {role};
    grant select, insert, update, delete on transactions to {role};
""")
log = logging.getLogger(__name__)

POLL_SECONDS = 0.04
SLOWEST_POLL_SECONDS = 1.0
EAGER_POLLS = 500  # past these nobody is starting a stack, and failed logins would flood PostgreSQL's log


def migrate(admin_url: str, service_url: str) -> list[Path]:
    """Returns the files applied. One transaction, so a waiting service never sees half a set-up."""
    from lukre_lab.telemetry import schema as telemetry  # a service without telemetry never imports it

    login = conninfo_to_dict(service_url)
    role = str(login.get("user") or "")
    if not role:
        raise StartupError("LUKRE_DATABASE_URL names no user. Write postgresql://USER:PASSWORD@HOST/DATABASE.")
    try:
        with psycopg.connect(admin_url, autocommit=True) as connection, connection.transaction():
            applied = MIGRATIONS.apply(connection)
            _ensure_role(connection, role, str(login.get("password") or ""))
            require_row_security(connection, role)
            connection.execute(_GRANTS.format(role=sql.Identifier(role)))
            MIGRATIONS.grant_read(connection, role)
            applied += telemetry.migrate(connection, role)
    except psycopg.Error as error:
        raise StartupError(f"Could not migrate through LUKRE_ADMIN_DATABASE_URL: {error}") from error
    return applied


def require_row_security(connection: psycopg.Connection[Any], role: str) -> None:
    bypasses = "select from pg_roles where rolname = %s and (rolsuper or rolbypassrls)"
    if connection.execute(bypasses, [role]).rowcount:
        raise StartupError(
            f"The role {role} in LUKRE_DATABASE_URL bypasses row security, so households would see each "
            "other's rows. Name another user there; `migrate` creates it."
        )


def _ensure_role(connection: psycopg.Connection[Any], role: str, password: str) -> None:
    if connection.execute("select from pg_roles where rolname = %s", [role]).rowcount:
        return
    # Hashed here, so that the password cannot reach the server's log.
    hashed = connection.pgconn.encrypt_password(password.encode(), role.encode()) if password else None
    create = sql.SQL("create role {} login password {}")
    # Roles belong to the cluster: a migration of another database may be creating the same one.
    with suppress(errors.DuplicateObject, errors.UniqueViolation), connection.transaction():
        connection.execute(create.format(sql.Identifier(role), hashed.decode() if hashed else None))


class Database:
    """This is the service's connection pool, which confines each transaction to one household."""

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
        """Waits for `migrate`. Raises StartupError for a problem that waiting cannot fix."""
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
