"""This module reads rows by their tenant, which a row names itself or reaches through foreign keys."""

import json
from collections import Counter
from collections.abc import Iterable

from psycopg import sql

from lukre_lab.results.transcript import Row, Rows
from lukre_lab.stack.reading_catalog import identifier
from lukre_lab.stack.snapshot import Connection
from lukre_lab.suite.config import JOINED_KEY, Config, Table
from lukre_lab.suite.inference import tenant_distances, tenant_key


class TenantRows:
    """This holds the queries for one database."""

    def __init__(self, config: Config) -> None:
        self._tables, self._column, self._catalog = config.tables, config.database.tenant_column, config.catalog or {}
        self._distances, self._own = tenant_distances(config, self._catalog), tenant_key(config, self._catalog)
        owners = {name: self._owner(name.removeprefix("public."), "t") for name in config.tables}
        self._of_one = self._query(
            sql.SQL("select coalesce(json_agg(t order by {}), '[]') from {} t where {}").format(
                self._order(name), identifier(name), sql.SQL("{} = %(tenant)s").format(owner) if owner else True
            )
            for name, owner in owners.items()
        )
        self._owned = [name for name, owner in owners.items() if owner]
        self._of_all = self._query(
            sql.SQL("select coalesce(json_agg(json_build_array(({})::text, t) order by {}), '[]') from {} t").format(
                owners[name], self._order(name), identifier(name)
            )
            for name in self._owned
        )

    async def of_tenant(self, connection: Connection, tenant: str) -> Rows:
        """The rows of shared tables are everyone's."""
        found = await (await connection.execute(self._of_one, {"tenant": tenant})).fetchall()
        tables = zip(self._tables, json.loads(found[0][0], parse_float=str), strict=True)
        return {name: with_keys(rows, self._tables[name]) for name, rows in tables}

    async def by_tenant(self, connection: Connection) -> dict[str, Rows]:
        """This leaves shared tables out."""
        found, tenants = await (await connection.execute(self._of_all)).fetchall(), dict[str, Rows]()
        for name, rows in zip(self._owned, json.loads(found[0][0], parse_float=str), strict=True):
            for tenant, row in rows:
                tenants.setdefault(str(tenant), {}).setdefault(name, []).append(row)
        return {
            t: {name: with_keys(rows, self._tables[name]) for name, rows in own.items()} for t, own in tenants.items()
        }

    def owned(self, rows: Rows) -> Rows:
        return {name: rows[name] for name in self._owned if rows.get(name)}

    def _query(self, parts: Iterable[sql.Composable]) -> sql.Composed:
        selects = sql.SQL(", ").join(sql.SQL("({})").format(part) for part in parts)
        return sql.SQL("select to_json(array[{}]::json[])::text").format(selects)

    def _order(self, name: str) -> sql.Composable:
        table = self._tables[name]
        return sql.SQL("t::text") if table.key == JOINED_KEY else sql.Identifier("t", table.key)

    def _owner(self, table: str, alias: str, passed: tuple[str, ...] = ()) -> sql.Composable | None:
        """Returns SQL for the tenant of a row. A foreign key may be null, so each short way is tried."""
        if table not in self._distances:
            return None
        if self._own and table == self._own[0]:
            return sql.Identifier(alias, self._own[1])
        if self._column in self._catalog[table].columns:
            return sql.Identifier(alias, str(self._column))
        ways, parent = [], f"p{len(passed)}"
        links = [link for link in self._catalog[table].foreign_keys if link.table in self._distances]
        for link in sorted(links, key=lambda link: self._distances[link.table]):
            is_on_the_way = self._distances[link.table] <= self._distances[table] - (len(passed) > 1)
            if (
                is_on_the_way
                and link.table not in (table, *passed)
                and (owner := self._owner(link.table, parent, (*passed, table)))
            ):
                pairs = zip(link.targets, link.columns, strict=True)
                equal = (
                    sql.SQL("{} = {}").format(sql.Identifier(parent, a), sql.Identifier(alias, b)) for a, b in pairs
                )
                way = sql.SQL("(select {} from {} {} where {})")
                ways.append(
                    way.format(owner, identifier(link.table), sql.Identifier(parent), sql.SQL(" and ").join(equal))
                )
        return sql.SQL("coalesce({})").format(sql.SQL(", ").join(ways)) if ways else None


def with_keys(rows: list[Row], table: Table) -> list[Row]:
    """In a table with no key, equal rows are numbered."""
    seen: Counter[str] = Counter()
    for row in rows if table.key == JOINED_KEY else ():
        seen[key := "|".join(str(row.get(column)) for column in table.key_columns)] += 1
        row[JOINED_KEY] = key if seen[key] == 1 else f"{key}#{seen[key]}"
    return rows
