"""This module reads the catalog of the service's database."""

import re
from typing import Any

import psycopg
from psycopg import sql

from lukre_lab.suite.catalog import LARGE_ROWS, Catalog, Column, ForeignKey, TableSchema

_TABLES = """
with named as (
    select c.oid, c.relkind, case n.nspname when 'public' then '' else n.nspname || '.' end || c.relname as name
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'v', 'm') and not c.relispartition
    and n.nspname not like 'pg\\_%' and n.nspname <> 'information_schema'
    and not exists (select from pg_depend where objid = c.oid and deptype = 'e')  -- an extension's own
)
select t.name, t.relkind in ('v', 'm'), (
    select json_agg(json_build_object(
        'name', a.attname, 'type', base.typname, 'modifier', greatest(a.atttypmod, own.typtypmod),
        'labels', (select json_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid = base.oid),
        'checks', (
            select json_agg(pg_get_constraintdef(k.oid)) from pg_constraint k
            where k.contype = 'c' and (k.contypid = own.oid or (k.conrelid = t.oid and k.conkey = array[a.attnum]))
        ),
        'default', (select pg_get_expr(adbin, adrelid) from pg_attrdef where (adrelid, adnum) = (t.oid, a.attnum)),
        'identity', a.attidentity <> '', 'computed', a.attgenerated <> ''
    ) order by a.attnum)
    from pg_attribute a join pg_type own on own.oid = a.atttypid
    join pg_type base on base.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
    where a.attrelid = t.oid and a.attnum > 0 and not a.attisdropped
), (
    select json_agg(json_build_object(
        'numbers', i.indkey::int2[], 'definition', pg_get_indexdef(i.indexrelid), 'is_partial', i.indpred is not null
    ) order by not i.indisprimary, i.indexrelid)
    from pg_index i where i.indrelid = t.oid and (i.indisunique or i.indisexclusion)
), (
    select json_agg(json_build_object('numbers', k.conkey, 'table', target.name, 'targets', k.confkey) order by k.oid)
    from pg_constraint k join named target on target.oid = k.confrelid where k.conrelid = t.oid and k.contype = 'f'
), (select json_object_agg(attnum, attname) from pg_attribute where attrelid = t.oid and attnum > 0)
from named t order by t.oid
"""
_LISTS_VALUES = re.compile(r"CHECK \(+[\w\"]+\)?(?:::[\w ]+)? = ANY \(+ARRAY\[(.*?)\][\w\s:()\[\]]*")
_NOW = re.compile(r"now\(\)|current_(?:timestamp|date)|localtimestamp", re.IGNORECASE)
_NEW_KEY = re.compile(r"nextval\(|uuid", re.IGNORECASE)


async def read_catalog(connection: psycopg.AsyncConnection[Any]) -> Catalog:
    tables = await (await connection.execute(_TABLES)).fetchall()
    numbered = {table[0]: table[-1] or {} for table in tables}
    catalog = {}
    for name, is_view, columns, indexes, links, _ in tables:

        def named(numbers: list[int], table: str = name) -> list[str]:
            return [numbered[table][str(number)] for number in numbers if number]

        schema = {column["name"]: _column(column) for column in columns or ()}
        is_large = sql.SQL("select from {} offset {} limit 1").format(identifier(name), LARGE_ROWS)
        catalog[name] = TableSchema(
            columns=schema,
            keys=[named(i["numbers"]) for i in indexes or () if all(i["numbers"]) and not i["is_partial"]],
            unique=[_columns_in(index["definition"], schema) for index in indexes or ()],
            foreign_keys=[
                ForeignKey(columns=named(k["numbers"]), table=k["table"], targets=named(k["targets"], k["table"]))
                for k in links or ()
            ],
            is_view=is_view,
            is_large=not is_view and bool((await connection.execute(is_large)).rowcount),
        )
    return catalog


def identifier(table: str) -> sql.Identifier:
    return sql.Identifier(*table.split(".", 1))


def _column(found: dict[str, Any]) -> Column:
    default, modifier = found["default"] or "", found["modifier"]
    listed = (match[1] for check in found["checks"] or () if (match := _LISTS_VALUES.fullmatch(check)))
    values = [value.replace("''", "'") for value in re.findall(r"'((?:[^']|'')*)'::", next(listed, ""))]
    is_a_key = found["identity"] or _NEW_KEY.search(default)
    return Column(
        type=found["type"],
        scale=(modifier - 4) & 0xFFFF if found["type"] == "numeric" and modifier >= 4 else None,
        choices=found["labels"] or values,
        fills="computed" if found["computed"] else "key" if is_a_key else "now" if _NOW.fullmatch(default) else "",
    )


def _columns_in(index: str, columns: dict[str, Column]) -> list[str]:
    """An index may be on an expression, such as lower(email)."""
    words = re.findall(r"\w+", index.partition(" USING ")[2].partition(" WHERE ")[0])
    return [column for column in columns if column in words]
