"""This module completes the tables of `lab.toml` from the catalog: their columns, kinds, keys and links."""

import re
from fnmatch import fnmatch

from lukre_lab.common.text import snake_case
from lukre_lab.suite.catalog import Catalog, Column, TableSchema, parents_first, schema_of
from lukre_lab.suite.config import JOINED_KEY, Config, Table

# Services write to these beside their real work, so by default they are watched and not graded.
_LOG = re.compile(
    r"(?:^|[._])(?:audit|logs?|events|outbox|counters|migrations?|history|cache|sessions|jobs|alembic_version)$"
    r"|(?:^|\.)_*(?:audit|idempotency)_"
)
_STAMP = re.compile(r"(?:last_?)?(?:created|updated|modified|inserted)(?:_?(?:at|on|time))?", re.IGNORECASE)
_INSERTED_INTO = re.compile(r'insert\s+into\s+([\w."]+)', re.IGNORECASE)
_NOT_MONEY = re.compile("weight|height|length|width|rat(?:e|io|ing)|percent|pct|score|quantity|qty|hours|kg|km")
_NAMES = ("name", "title", "description")
_KINDS = {"bool": "boolean", "date": "date", "timestamp": "timestamp", "timestamptz": "timestamp", "uuid": "id"}


def knowing(config: Config, catalog: Catalog) -> Config:
    """`config` is as lab.toml has it. What it says overrides the catalog."""
    owned, personal = tenant_distances(config, catalog), _personal_tables(config)
    listed = {name.removeprefix("public.") for name in config.tables}
    schemas = {"", *(name.rpartition(".")[0] for name in (*listed, *owned))} if listed or owned else None
    unlisted = [
        name
        for name, schema in catalog.items()
        if name not in listed and not (schema.is_view or is_ignored(config, name) or _LOG.search(snake_case(name)))
        if (schemas is None or name.rpartition(".")[0] in schemas) and (name in owned or not schema.is_large)
    ]
    tables, choices = {}, dict(config.choices)
    for name in parents_first(catalog, [*config.tables, *unlisted]):
        table, bare = config.tables.get(name, Table()), name.removeprefix("public.")
        if schema := schema_of(catalog, name):
            table = _completed(table, bare, schema, config, choices)
        is_shared = bool(config.database.tenant_column and schema) and bare not in owned
        tables[name] = table.model_copy(update={"shared": is_shared, "personal": bare in personal})
    return config.model_copy(update={"tables": tables, "choices": choices, "catalog": catalog})


def is_ignored(config: Config, table: str) -> bool:
    return any(fnmatch(table, pattern.removeprefix("public.")) for pattern in config.database.ignore)


def tenant_key(config: Config, catalog: Catalog) -> tuple[str, str] | None:
    """Returns the tenant's own table, and the column of it that `tenant_column` holds."""
    column = config.database.tenant_column
    made = next(iter(_personal_tables(config)), None)
    pointed_at = [
        (link.table, link.targets[0])
        for schema in catalog.values()
        for link in schema.foreign_keys
        if link.columns == [column]
    ]
    if pointed_at:
        return min(pointed_at, key=lambda target: target[0] != made)
    if made in catalog and catalog[made].keys:
        return made, column if column in catalog[made].columns else catalog[made].keys[0][0]
    return None


def tenant_distances(config: Config, catalog: Catalog) -> dict[str, int]:
    """For each table whose rows belong to a tenant, this is how many foreign keys lead to one that names it."""
    if not (column := config.database.tenant_column):
        return {}
    own = tenant_key(config, catalog)
    distances = {name: 0 for name, schema in catalog.items() if column in schema.columns or (own and name == own[0])}
    for distance in range(1, len(catalog)):
        reached = [name for name, schema in catalog.items() if any(k.table in distances for k in schema.foreign_keys)]
        if not (new := [name for name in reached if name not in distances]):
            break
        distances |= dict.fromkeys(new, distance)
    return distances


def _personal_tables(config: Config) -> list[str]:
    """These hold the tenant and its members themselves. The tenant's is first."""
    statements = f"{config.database.create_tenant} {config.database.create_member}"
    return [name.replace('"', "").removeprefix("public.") for name in _INSERTED_INTO.findall(statements)]


def _completed(table: Table, name: str, schema: TableSchema, config: Config, choices: dict[str, list[str]]) -> Table:
    tenant = config.database.tenant_column
    primary = next(iter(schema.keys), list(schema.columns))
    own = [column for column in primary if column != tenant] or primary
    keeps_its_key = "key" in table.model_fields_set or (table.columns and "id" in schema.columns)
    key = table.key if keeps_its_key else own[0] if len(own) == 1 and schema.keys else JOINED_KEY
    links = {
        column: (link.table, target)
        for link in schema.foreign_keys
        for column, target in zip(link.columns, link.targets, strict=True)
        if column != tenant
    }
    inferred = {}
    for column in sorted(schema.columns, key=lambda column: column not in _NAMES):  # the first text names a row
        if column not in table.columns and column != tenant:
            described = schema.columns[column]
            inferred[column] = _kind(column, described, is_a_key=column in links or column == key)
            if described.choices:
                inferred[column] = f"{name}.{column}"
                choices[inferred[column]] = described.choices
    ignored = [
        column
        for column, kind in inferred.items()
        if column != key
        and (schema.columns[column].fills == "computed" or (kind == "timestamp" and _STAMP.fullmatch(column)))
    ]
    found = {"key": key, "key_columns": own * (key == JOINED_KEY), "links": links, "ignored": ignored}
    return table.model_copy(update=found | {"columns": table.columns | inferred, "inferred": list(inferred)})


def _kind(name: str, column: Column, *, is_a_key: bool) -> str:
    if column.type in ("int2", "int4", "int8"):
        is_cents = re.search(r"(?:^|_)(?:cents|centavos)$|[a-z]Cents$", name)
        return "id" if is_a_key or re.search(r"(?:_id|[a-z]Id)$", name) else "cents" if is_cents else "integer"
    if column.type in ("numeric", "float4", "float8"):
        is_money = column.type == "numeric" and column.scale in (None, 2) and not _NOT_MONEY.search(name)
        return "amount" if is_money or re.search("amount|price|total|cost", name) else "number"
    return "json" if column.type.startswith(("json", "_")) else _KINDS.get(column.type, "text")
