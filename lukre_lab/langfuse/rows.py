"""This module rebuilds the rows that were stored before a traced conversation, from what its tools showed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from lukre_lab.errors import InputError
from lukre_lab.langfuse.reading import source_of
from lukre_lab.results.transcript import ToolCall, TurnRecord
from lukre_lab.suite.case import REF
from lukre_lab.suite.cells import canonical
from lukre_lab.suite.config import Config, Link
from lukre_lab.suite.problems import unknown
from lukre_lab.suite.scalars import with_text_scalars

Row = dict[str, Any]


def check_settings(config: Config) -> None:
    settings = config.promote
    named = [(f"tools.{name}", tool.table) for name, tool in settings.tools.items()]
    named += [("links", table) for link in settings.links for table in (link.table, link.target)]
    for key, table in named:
        if table not in config.tables:
            raise InputError(f"lab.toml: promote.{key}: {unknown('table', table, config.tables)}")
    for link in settings.links:
        if link.column not in (columns := config.tables[link.table].columns):
            raise InputError(f"lab.toml: promote.links: {unknown('column', link.column, columns)}")


def failed(call: ToolCall, config: Config) -> bool:
    failures = [server.failure for server in config.servers.values() if server.failure]
    result = call.result if isinstance(call.result, dict) else {}
    return not call.ok or any(failure.items() <= result.items() for failure in failures)


def rows_of(call: ToolCall, config: Config) -> list[Row]:
    tool = config.promote.tools.get(call.name)
    if tool is None or failed(call, config):
        return []
    found = call.result
    for key in filter(None, tool.rows.split(".")):
        found = found.get(key) if isinstance(found, dict) else None
    key = config.tables[tool.table].key
    return [row for row in (found if isinstance(found, list) else [found]) if isinstance(row, dict) and key in row]


def member_of(row: Row, config: Config) -> str:
    return str(row.get(config.promote.member_field or "") or "")


def members_in(turns: Sequence[TurnRecord], config: Config) -> list[str]:
    """Those who spoke, then those whom rows belong to."""
    owners = (member_of(row, config) for _, _, row in all_rows(turns, config))
    return list(dict.fromkeys(filter(None, [*(turn.member for turn in turns), *owners])))


def all_rows(turns: Sequence[TurnRecord], config: Config) -> Iterator[tuple[TurnRecord, ToolCall, Row]]:
    return ((turn, call, row) for turn in turns for call in turn.tool_calls for row in rows_of(call, config))


@dataclass
class RebuiltRow:
    """This is one row that was rebuilt from a trace, with a remark for the draft's reviewer."""

    cells: dict[str, str]
    remark: str = ""


@dataclass
class Rebuilt:
    """These are the rows that were rebuilt from a trace, with notes on what could not be."""

    tables: dict[str, list[RebuiltRow]] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)


@dataclass
class _Sighting:
    row: Row
    day: date
    created_before: int  # how many rows the conversation had created by then


def zone_of(config: Config) -> ZoneInfo:
    return ZoneInfo(config.promote.time_zone or config.time_zone or "UTC")


def day_of(turn: TurnRecord, config: Config) -> date:
    return source_of(turn).day(zone_of(config))


def rebuild_given(turns: Sequence[TurnRecord], members: Sequence[str], config: Config) -> Rebuilt:
    rebuilt = Rebuilt()
    seen: dict[str, dict[str, _Sighting]] = {table: {} for table in config.tables}
    created: list[tuple[str, Row]] = []
    written: set[tuple[str, str]] = set()
    for turn, call, row in all_rows(turns, config):
        tool = config.promote.tools[call.name]
        key = str(row[config.tables[tool.table].key])
        if (tool.table, key) not in written:
            if tool.does in ("read", "delete"):  # a deletion shows the row as it was
                first = seen[tool.table].setdefault(key, _Sighting(row, day_of(turn, config), len(created)))
                first.row = row | first.row
            elif tool.does == "update" and key not in seen[tool.table]:
                rebuilt.gaps.append(f"Row {key} of {tool.table} was changed unread. Add it to `given` as it was.")
        if tool.does != "read":
            written.add((tool.table, key))
        if tool.does == "create":
            created.append((tool.table, row))

    # Tables that others point at are stored first, and rows in their old order.
    targets = {link.target for link in config.promote.links}
    keys = {table: sorted(rows, key=lambda key: (len(key), key)) for table, rows in seen.items()}
    new_ids = {table: {key: str(n) for n, key in enumerate(old, 1)} for table, old in keys.items()}
    for table in sorted(seen, key=lambda table: table not in targets):
        rebuilt.tables[table] = []
        for key in keys[table]:
            sighting = seen[table][key]
            stored = _stored(f"{table}-{key}", sighting.row, sighting.day, table, config)
            stored.cells |= _pointers(sighting.row, table, new_ids, members, config)
            rebuilt.tables[table].append(stored)
    for link in config.promote.links:
        for key, sighting in seen[link.target].items():
            if link.flag and sighting.row.get(link.flag) is True:
                made = [row for table, row in created[: sighting.created_before] if table == link.table]
                _honour_flag(link, sighting, new_ids[link.target][key], made, rebuilt.tables[link.table], config)
    rebuilt.tables = {table: rows for table, rows in rebuilt.tables.items() if rows}
    return rebuilt


def _stored(ref: str, row: Row, day: date, name: str, config: Config) -> RebuiltRow:
    """A table's `sample` has the columns that a row cannot do without, so it fills what the trace lacks."""
    table = config.tables[name]
    cells, made_up = {REF: ref}, []
    for column, kind in table.columns.items():
        if kind != "id" and isinstance(value := with_text_scalars(row.get(column)), str):
            with suppress(ValueError):  # cut, redacted, or not a choice
                cells[column] = canonical(value, kind, config)
        if column not in cells and column in table.sample:
            cells[column] = day.isoformat() if kind == "date" else table.sample[column]
            made_up.append(column)
    return RebuiltRow(cells, f"made up, as the trace lacks it: {', '.join(made_up)}" if made_up else "")


def _pointers(
    row: Row, table: str, new_ids: dict[str, dict[str, str]], members: Sequence[str], config: Config
) -> dict[str, str]:
    """Production's ids mean nothing in a new household: each is renumbered or left out."""
    settings = config.promote
    pointers = {
        link.column: new_id
        for link in settings.links
        if link.table == table and (new_id := new_ids[link.target].get(str(row.get(link.column))))
    }
    column, owner = settings.member_column, member_of(row, config)
    if column and column in config.tables[table].columns and owner in members:
        pointers[column] = str(members.index(owner) + 1)
    return pointers


def _honour_flag(
    link: Link, target: _Sighting, new_id: str, made: list[Row], rows: list[RebuiltRow], config: Config
) -> None:
    """A bill shown as paid needs its payment: the conversation's own, one that was read, or else a new row."""
    columns = config.tables[link.table].columns
    texts = [column for column, kind in columns.items() if kind == "text" and column in target.row]
    dates = [column for column, kind in columns.items() if kind == "date"]

    def settles(row: Row) -> bool:
        this_month = all(str(row.get(column)).startswith(f"{target.day:%Y-%m}") for column in dates)
        return this_month and bool(texts) and all(row.get(column) == target.row[column] for column in texts)

    if any(map(settles, made)):
        return
    payment = next((r for r in rows if r.cells.get(link.column, new_id) == new_id and settles(r.cells)), None)
    if payment is None:
        key = target.row[config.tables[link.target].key]
        payment = _stored(f"{link.flag}-{link.target}-{key}", target.row, target.day, link.table, config)
        payment.remark = f"inferred from `{link.flag}`; its day and amount are guesses"
        rows.append(payment)
    payment.cells[link.column] = new_id
