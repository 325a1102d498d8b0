"""This is the `Store` for PostgreSQL. It creates households, reads their rows and watches the idle ones."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import psycopg
from psycopg import sql
from pydantic import JsonValue

from lukre_lab.errors import InputError, StartupError
from lukre_lab.results.transcript import Rows, changes_between
from lukre_lab.stack.stack import StackFailure
from lukre_lab.stack.store import Household, new_phones
from lukre_lab.suite.case import REF, GivenRow
from lukre_lab.suite.config import Config

TABLES = """
select n.nspname, c.relname from pg_class c join pg_namespace n on n.oid = c.relnamespace
where c.relkind = 'r' and n.nspname not like 'pg\\_%' and n.nspname <> 'information_schema'
"""
SEQUENCES = """
select format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value), last_value is not null
from pg_sequences
"""
CANARY = "a canary household"


@dataclass(frozen=True)
class Snapshot:
    """A snapshot is a copy of the database's tables and sequences, from which it can be restored."""

    tables: dict[tuple[str, str], bytes]
    sequences: list[Any]

    @classmethod
    async def of(cls, connection: psycopg.AsyncConnection[Any]) -> Self:
        tables = {}
        async with connection.cursor() as cursor:
            for table in await (await cursor.execute(TABLES)).fetchall():
                async with cursor.copy(sql.SQL("copy {} to stdout").format(sql.Identifier(*table))) as rows:
                    tables[table] = b"".join([bytes(part) async for part in rows])
            return cls(tables, await (await cursor.execute(SEQUENCES)).fetchall())

    async def restore(self, connection: psycopg.AsyncConnection[Any]) -> None:
        async with connection.transaction(), connection.cursor() as cursor:
            await cursor.execute("set local session_replication_role = replica")  # no triggers or key checks
            for table, content in self.tables.items():
                # Not truncate, which would wait for any transaction that the service has left open.
                await cursor.execute(sql.SQL("delete from only {}").format(sql.Identifier(*table)))
                async with cursor.copy(sql.SQL("copy {} from stdin").format(sql.Identifier(*table))) as rows:
                    await rows.write(content)
            await cursor.executemany("select setval(%s, %s, %s)", self.sequences)


class PostgresStore:
    """This store reaches the service's database as its superuser."""

    def __init__(self, connection: psycopg.AsyncConnection[Any], config: Config) -> None:
        self._connection, self._config = connection, config
        self._lock = asyncio.Lock()
        self._phones = new_phones()
        self._all: dict[str, Household] = {}
        self._unowned: dict[str, Rows] = {}
        self._column = config.database.tenant_column  # none: the whole database is one household

    async def plant_canaries(self) -> None:
        """Canaries are idle households, which a service that leaks would change. The first has rows."""
        self._unowned = await self._read_everything()  # what the service's migrations put there
        samples: dict[str, list[GivenRow]] = {
            name: [{**table.defaults, **table.sample}] for name, table in self._config.tables.items() if table.sample
        }
        if self._column:
            async with self._querying(f"set up {CANARY}"):
                await self._add_canary(samples)

    async def create(
        self, label: str, members: Sequence[str], given: Mapping[str, list[GivenRow]], today: date
    ) -> Household:
        async with self._querying(f"set up {label}"), self._connection.transaction():
            household = await self._add(label, members, given, today)
            if self._column:  # so that a write to the next, the last or the newest household lands in a canary
                await self._add_canary({})
        return household

    async def _add_canary(self, given: Mapping[str, list[GivenRow]]) -> None:
        (await self._add(CANARY, self._config.members[:1], given, self._config.today)).idle = True

    async def _add(
        self, label: str, members: Sequence[str], given: Mapping[str, list[GivenRow]], today: date
    ) -> Household:
        settings = self._config.database
        senders = {member: next(self._phones) for member in members}
        first = {"name": members[0], "sender": senders[members[0]], "today": today}
        made = await self._value(settings.create_tenant, first) if settings.create_tenant else None
        tenant = "" if made is None else str(made)
        if self._column and (made is None or tenant in self._all):
            raise InputError(
                "lab.toml: database.create_tenant must return a new tenant's id each time. "
                "End it with `returning` and that column."
            )
        for name, sender in senders.items() if settings.create_member else ():
            await self._value(
                settings.create_member, {"tenant": tenant, "name": name, "sender": sender, "today": today}
            )
        refs: dict[str, JsonValue] = {}
        for table, rows in given.items():
            for row in rows:
                key = await self._insert(table, tenant, row)
                if ref := row.get(REF):
                    refs[ref] = key
        household = self._all[tenant] = Household(label, tenant, senders, refs, await self._select(tenant))
        return household

    async def read(self, household: Household) -> Rows:
        async with self._querying("read the tables"):
            household.rows = await self._select(household.tenant)
        return household.rows

    async def foreign_writes(self) -> list[str]:
        """Reads everything again. An idle household that changed was written to by another's trial."""
        if not self._column:
            return []
        now, empty = await self._read_everything(), self._no_rows()
        found = []
        for tenant in sorted(now.keys() | self._all.keys() | self._unowned.keys()):
            household = self._all.get(tenant)
            if household and not household.idle:
                continue
            before = household.rows if household else self._unowned.get(tenant, empty)
            if changed := changes_between(before, now.get(tenant, empty), self._config).tables:
                owner = household.label if household else f"household {tenant}, which no trial made"
                found.append(f"{' and '.join(changed)} changed in {owner}")
        return [f"{what} (×{times})" if times > 1 else what for what, times in Counter(found).items()]

    async def take_snapshot(self) -> None:
        async with self._querying("copy the database"):
            self._snapshot, self._in_snapshot = await Snapshot.of(self._connection), dict(self._all)

    async def restore_snapshot(self) -> None:
        async with self._querying("reset the database"):
            await self._snapshot.restore(self._connection)
        self._all = dict(self._in_snapshot)

    async def _read_everything(self) -> dict[str, Rows]:
        by_tenant: dict[str, Rows] = {}
        async with self._querying("read the tables"):
            everything = await self._select(None)
        for table, rows in everything.items():
            if self._column and rows and self._column not in rows[0]:
                raise InputError(f"lab.toml: {table} has no column {self._column}, which database.tenant_column names.")
            for row in rows:
                tenant = str(row[self._column]) if self._column else ""
                by_tenant.setdefault(tenant, self._no_rows())[table].append(row)
        return by_tenant

    async def _select(self, tenant: str | None) -> Rows:
        """One household's rows, or with None everyone's."""
        condition: sql.Composable = sql.SQL("")
        if self._column and tenant is not None:
            condition = sql.SQL("where {} = %(tenant)s").format(sql.Identifier(self._column))
        tables = (
            sql.SQL("(select coalesce(json_agg(t order by t.{}), '[]') from {} t {})").format(
                sql.Identifier(table.key), _table(name), condition
            )
            for name, table in self._config.tables.items()
        )
        query = sql.SQL("select json_build_array({})::text").format(sql.SQL(", ").join(tables))
        text = await self._value(query, {"tenant": tenant})
        return dict(zip(self._config.tables, json.loads(text, parse_float=str), strict=True))

    async def _insert(self, table: str, tenant: str, row: GivenRow) -> Any:
        cells = {c: v for c, v in row.items() if c != REF} | ({self._column: tenant} if self._column else {})
        query = sql.SQL("insert into {} ({}) values ({}) returning to_json({})").format(
            _table(table),
            sql.SQL(", ").join(map(sql.Identifier, cells)),
            sql.SQL(", ").join(map(sql.Placeholder, cells)),
            sql.Identifier(self._config.tables[table].key),
        )
        return await self._value(query, cells)

    async def _value(self, query: Any, values: Mapping[str, Any]) -> Any:
        cursor = await self._connection.execute(query, values)
        row = await cursor.fetchone() if cursor.description else None
        return row[0] if row else None

    def _no_rows(self) -> Rows:
        return {name: [] for name in self._config.tables}

    @asynccontextmanager
    async def _querying(self, purpose: str) -> AsyncIterator[None]:
        try:
            async with self._lock:
                yield
        except psycopg.Error as error:
            if self._connection.closed or isinstance(error, psycopg.OperationalError):
                raise StackFailure("PostgreSQL stopped answering") from error
            cause = error.diag.message_primary or error
            raise InputError(f"Could not {purpose}: {cause}. Check its `given` rows, and lab.toml.") from None


@asynccontextmanager
async def open_store(admin_url: str, config: Config) -> AsyncIterator[PostgresStore]:
    try:
        connection = await psycopg.AsyncConnection.connect(admin_url, autocommit=True)
    except psycopg.OperationalError:
        raise StartupError("PostgreSQL stopped answering while the stack was starting.") from None
    try:
        store = PostgresStore(connection, config)
        await store.plant_canaries()
        yield store
    finally:
        await connection.close()


def _table(name: str) -> sql.Identifier:
    return sql.Identifier(*name.split("."))
