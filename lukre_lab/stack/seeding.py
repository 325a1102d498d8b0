"""This module stores a case's `given` rows, each after the rows that it points at."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import psycopg
from psycopg import sql

from lukre_lab.results.transcript import Row
from lukre_lab.stack.reading_catalog import identifier
from lukre_lab.stack.snapshot import Connection
from lukre_lab.stack.store import RowRefused
from lukre_lab.stack.tenant_rows import with_keys
from lukre_lab.suite.case import REF, REF_CELL, TENANT, GivenRow
from lukre_lab.suite.catalog import TableSchema, parents_first, schema_of
from lukre_lab.suite.config import Config
from lukre_lab.suite.inference import tenant_key

Given = Mapping[str, list[GivenRow]]


class Stored(NamedTuple):
    """This is a row that a ref names."""

    table: str
    row: Row


class Seeding:
    """This stores one tenant's rows. `named` holds those with a ref, and `tenants` any other tenants among them."""

    def __init__(self, connection: Connection, config: Config, tenant: str, today: date) -> None:
        self._connection, self._config, self._tenant, self._today = connection, config, tenant, today
        self._catalog = config.catalog or {}
        self._own = tenant_key(config, self._catalog)
        self.named: dict[str, Stored] = {}
        self.tenants: list[str] = []

    async def store(self, given: Given) -> None:
        tables = parents_first(self._catalog, list(given))
        waiting = [(table, index, row) for table in tables for index, row in enumerate(given[table])]
        while waiting:
            later = [each for each in waiting if not await self._store_if_ready(*each)]
            if len(later) == len(waiting):
                raise RowRefused(*later[0][:2], "it is one of some rows that point at each other in a circle")
            waiting = later

    async def store_what_fits(self, given: Given) -> None:
        """Leaves out each row that the database refuses, and those that point at it."""
        for table in parents_first(self._catalog, list(given)):
            for index, row in enumerate(given[table]):
                with suppress(RowRefused):
                    async with self._connection.transaction():
                        await self._store_if_ready(table, index, row)

    async def _store_if_ready(self, table: str, index: int, row: GivenRow) -> bool:
        if not (schema := schema_of(self._catalog, table)):
            raise RowRefused(table, index, "there is no such table")
        cells: dict[str, object] = {}
        for column, cell in row.items():
            if column == REF:
                continue
            named = REF_CELL.fullmatch(cell or "")
            if named and named[1] not in self.named and named[1] != TENANT:
                return False
            is_an_array = cell and column in schema.columns and schema.columns[column].type.startswith("_")
            cells[column] = self._key(named[1], table, column) if named else _array(str(cell)) if is_an_array else cell
        try:
            cursor = await self._connection.execute(
                self._statement(table, schema, cells, row.get(REF)), [*cells.values()]
            )
        except psycopg.OperationalError:
            raise
        except psycopg.Error as error:
            raise RowRefused(table, index, error.diag.message_primary or str(error)) from None
        found = await cursor.fetchone()
        [stored] = with_keys([json.loads(found[0] if found else "{}", parse_float=str)], self._config.tables[table])
        if ref := row.get(REF):
            self.named[ref] = Stored(table, stored)
        if self._own and self._is_the_tenants(table) and ref != TENANT:
            self.tenants.append(str(stored[self._own[1]]))
        return True

    def _key(self, ref: str, table: str, column: str) -> str:
        """A foreign key may point at another column than the key, such as a product's SKU."""
        if ref not in self.named:
            return self._tenant
        target, row = self.named[ref]
        _, pointed_at = self._config.tables[table].links.get(column, ("", ""))
        return str(row[pointed_at if pointed_at in row else self._config.tables[target].key])

    def _is_the_tenants(self, table: str) -> bool:
        return self._own is not None and table.removeprefix("public.") == self._own[0]

    def _statement(self, table: str, schema: TableSchema, cells: dict[str, object], ref: str | None) -> sql.Composed:
        """Adds to `cells` what the row leaves to the lab."""
        settings, tenant = self._config.tables[table], self._config.database.tenant_column
        if self._own and self._is_the_tenants(table) and ref == TENANT:
            cells.pop(self._own[1], None)
            cells[self._own[1]] = self._tenant
            changes = sql.SQL(", ").join(sql.SQL("{} = %s").format(sql.Identifier(column)) for column in cells)
            update = sql.SQL("update {} t set {} where t.{}::text = {} returning to_json(t)::text")
            return update.format(identifier(table), changes, sql.Identifier(self._own[1]), self._tenant)
        if tenant in schema.columns and not self._is_the_tenants(table):
            cells.setdefault(str(tenant), self._tenant)
        for column, described in schema.columns.items():
            if described.fills == "now" and column not in (*settings.ignored, *self._config.database.bookkeeping):
                cells.setdefault(column, f"{self._today} 00:00")  # the case's clock, and not the machine's
        names = sql.SQL(", ").join(map(sql.Identifier, cells))
        values = sql.SQL("({}) overriding system value values ({})").format(
            names, sql.SQL(", ").join(sql.Placeholder() * len(cells))
        )
        # A shared row, such as a product, may be there since the migrations.
        key = next((key for key in schema.keys if settings.shared and set(key) <= cells.keys()), None)
        again = sql.SQL("on conflict ({}) do update set ({}) = row({})").format(
            sql.SQL(", ").join(map(sql.Identifier, key or ())),
            names,
            sql.SQL(", ").join(sql.Identifier("excluded", column) for column in cells),
        )
        insert = sql.SQL("insert into {} as t {} {} returning to_json(t)::text")
        return insert.format(
            identifier(table), values if cells else sql.SQL("default values"), again if key else sql.SQL("")
        )


def _array(cell: str) -> object:
    """PostgreSQL's own notation, as in {a,b}, is passed on."""
    try:
        items = json.loads(cell)
    except ValueError:
        return cell
    return (
        [item if item is None or isinstance(item, str) else json.dumps(item) for item in items]
        if isinstance(items, list)
        else items
    )


def lookalikes(given: Given, config: Config) -> Given:
    """Returns rows like these for a canary tenant. They differ where a column must be unique across tenants."""
    copies: dict[str, list[GivenRow]] = {}
    for name, rows in given.items():
        table, schema = config.tables[name], schema_of(config.catalog or {}, name)
        if schema and not (table.shared or table.personal):
            shared = {other.removeprefix("public.") for other, each in config.tables.items() if each.shared}
            own = {config.database.tenant_column, *(c for c, (to, _) in table.links.items() if to not in shared)}
            unique = {column for key in schema.unique if own.isdisjoint(key) for column in key} - table.links.keys()
            copies[name] = [
                {
                    column: _varied(cell, table.columns.get(column)) if column in unique else cell
                    for column, cell in row.items()
                    if column != config.database.tenant_column
                    and not (column == table.key and schema.columns[column].fills)
                }
                for row in rows
            ]
    return copies


def _varied(cell: str | None, kind: str | None) -> str | None:
    if cell is None or REF_CELL.fullmatch(cell):
        return cell
    if kind in ("date", "timestamp") and cell[:4].isdecimal():
        return f"{int(cell[:4]) + 400}{cell[4:]}"  # the calendar repeats then
    if kind == "text":
        return f"~{cell[1:]}"  # of the same length, which the column may fix
    return str(int(cell) + 10_000) if cell.isdecimal() else cell
