"""A snapshot is a copy of the database's tables and sequences, from which it can be restored."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import psycopg
from psycopg import sql

TABLES = """
select n.nspname, c.relname from pg_class c join pg_namespace n on n.oid = c.relnamespace
where c.relkind = 'r' and n.nspname not like 'pg\\_%' and n.nspname <> 'information_schema'
"""
SEQUENCES = """
select format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value), last_value is not null
from pg_sequences
"""
Connection = psycopg.AsyncConnection[Any]


@dataclass(frozen=True)
class Snapshot:
    """This holds each table's rows in COPY's format."""

    tables: dict[tuple[str, str], bytes]
    sequences: list[Any]

    @classmethod
    async def of(cls, connection: Connection, without: Collection[str] = ()) -> Self:
        tables = {}
        async with connection.cursor() as cursor:
            for table in await (await cursor.execute(TABLES)).fetchall():
                if ".".join(table).removeprefix("public.") not in without:
                    async with cursor.copy(sql.SQL("copy {} to stdout").format(sql.Identifier(*table))) as rows:
                        tables[table] = b"".join([bytes(part) async for part in rows])
            return cls(tables, await (await cursor.execute(SEQUENCES)).fetchall())

    @classmethod
    async def of_sequences(cls, connection: Connection) -> Self:
        return cls({}, await (await connection.execute(SEQUENCES)).fetchall())

    def since(self, present: "Snapshot") -> "Snapshot":
        """Returns the tables that must be restored to get here from `present`. Sequences go on counting."""
        return Snapshot({name: rows for name, rows in self.tables.items() if present.tables.get(name) != rows}, [])

    async def restore(self, connection: Connection) -> None:
        async with connection.transaction(), connection.cursor() as cursor:
            await cursor.execute("set local session_replication_role = replica")  # no triggers or key checks
            for table, content in self.tables.items():
                # Not truncate, which would wait for any transaction that the service has left open.
                await cursor.execute(sql.SQL("delete from only {}").format(sql.Identifier(*table)))
                async with cursor.copy(sql.SQL("copy {} from stdin").format(sql.Identifier(*table))) as rows:
                    await rows.write(content)
            await cursor.executemany("select setval(%s, %s, %s)", self.sequences)
