"""This module rebuilds the rows of a traced conversation, from what its tools showed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise
from typing import Any
from zoneinfo import ZoneInfo

from lukre_lab.common.tools import parsed
from lukre_lab.errors import InputError
from lukre_lab.langfuse.reading import source_of
from lukre_lab.langfuse.totals import Cells, Total
from lukre_lab.results.transcript import Rows, ToolCall, TurnRecord
from lukre_lab.suite.cells import canonical
from lukre_lab.suite.config import Config, Link, Table
from lukre_lab.suite.problems import unknown
from lukre_lab.suite.scalars import with_text_scalars

Row = dict[str, Any]
MADE_UP_KEYS = 10**15  # and up, clear of real ones
_WHOLE = re.compile("-?[0-9]{1,18}")


def check_settings(config: Config) -> None:
    settings = config.promote
    named = [(f"tools.{name}", tool.table) for name, tool in settings.tools.items()]
    named += [(f"totals.{name}", totals.table) for name, totals in settings.totals.items()]
    named += [("links", table) for link in settings.links for table in (link.table, link.target)]
    for key, table in named:
        if table not in config.tables:
            raise InputError(f"lab.toml: promote.{key}: {unknown('table', table, config.tables)}")
    used = [("links", link.table, link.column) for link in settings.links]
    for name, totals in settings.totals.items():
        own = [*totals.filters.values(), *totals.parts.values(), *(c for cells in totals.sums.values() for c in cells)]
        used += [(f"totals.{name}", totals.table, column) for column in own]
        if "amount" not in config.tables[totals.table].columns.values():
            raise InputError(f"lab.toml: promote.totals.{name}: {totals.table} has no column of the kind `amount`")
    for key, table, column in used:
        if column not in (columns := config.tables[table].columns):
            raise InputError(f"lab.toml: promote.{key}: {unknown('column', column, columns)}")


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
    owners = [member_of(row, config) for _, _, row in all_rows(turns, config)]
    for call in (call for turn in turns for call in turn.tool_calls if call.name in config.promote.totals):
        for name, column in config.promote.totals[call.name].parts.items():
            shares = call.result.get(name) if isinstance(call.result, dict) else None
            if column == config.promote.member_column and isinstance(shares, dict):
                owners += [owner for owner in shares if not owner.islower()]  # and not "sem membro"
    return list(dict.fromkeys(filter(None, [*(turn.member for turn in turns), *owners])))


def all_rows(turns: Sequence[TurnRecord], config: Config) -> Iterator[tuple[TurnRecord, ToolCall, Row]]:
    return ((turn, call, row) for turn in turns for call in turn.tool_calls for row in rows_of(call, config))


def zone_of(config: Config) -> ZoneInfo:
    return ZoneInfo(config.promote.time_zone or config.time_zone or "UTC")


def day_of(turn: TurnRecord, config: Config) -> date:
    return source_of(turn).day(zone_of(config))


@dataclass
class RebuiltRow:
    """This is one row as it was before the conversation, with a remark for the draft's reviewer."""

    cells: Cells
    ref: str = ""
    remark: str = ""
    unread: bool = False  # it was changed without being read, so its old values are not known


class RebuiltRows:
    """These are a conversation's rows at its start and after each turn, under the keys that they had in production."""

    def __init__(self, turns: Sequence[TurnRecord], members: Sequence[str], config: Config) -> None:
        self._turns, self._members, self._config = turns, members, config
        self.start: dict[str, dict[str, RebuiltRow]] = {table: {} for table in config.tables}
        self.gaps: list[str] = []
        self._calls = [(turn, call) for turn in turns for call in turn.tool_calls]
        self._shown = [self._cells_of(call) for _, call in self._calls]
        self._find_the_start()
        for link in config.promote.links:
            self._link_by_flags(link)
        self._add_rows_behind_totals()

    def snapshots(self) -> list[Rows]:
        """Returns the rows at the start, and after each turn, as a transcript holds them."""
        ends = list(accumulate((len(turn.tool_calls) for turn in self._turns), initial=0))
        typed: dict[int, tuple[Cells, Row]] = {}  # a row that did not change is converted once
        states = self._states(ends)
        for table, key, cells in ((t, *row) for state in states for t in state for row in state[t].items()):
            if id(cells) not in typed:
                typed[id(cells)] = cells, _typed(key, cells, self._config.tables[table])
        return [{table: [typed[id(c)][1] for c in rows.values()] for table, rows in state.items()} for state in states]

    def _states(self, counts: Sequence[int]) -> list[dict[str, dict[str, Cells]]]:
        """Returns the rows after each of these numbers of calls, which must not fall."""
        now = {table: {key: row.cells for key, row in rows.items()} for table, rows in self.start.items()}
        states = []
        for done, count in pairwise([0, *counts]):
            for at in (at for at in range(done, count) if self._shown[at]):
                tool = self._config.promote.tools[self._calls[at][1].name]
                rows = now[tool.table] = dict(now[tool.table])
                for key, cells in self._shown[at].items():
                    if tool.does == "delete":
                        rows.pop(key, None)
                    elif not cells.items() <= rows.get(key, {}).items():
                        rows[key] = rows.get(key, {}) | cells
            states.append(dict(now))
        return states

    def _cells_of(self, call: ToolCall) -> dict[str, Cells]:
        if not (rows := rows_of(call, self._config)):
            return {}
        table = self._config.promote.tools[call.name].table
        return {str(row[self._config.tables[table].key]): self._cells(row, table) for row in rows}

    def _cells(self, row: Row, name: str) -> Cells:
        """Production's ids mean nothing in a new household, so only those that are described are kept."""
        config, cells = self._config, Cells()
        linking = {link.column for link in config.promote.links if link.table == name}
        for column, kind in config.tables[name].columns.items():
            if (kind != "id" or column in linking) and isinstance(value := with_text_scalars(row.get(column)), str):
                with suppress(ValueError):  # cut, redacted, or not a choice
                    cells[column] = canonical(value, kind, config)
        owner = member_of(row, config)
        if (column := config.promote.member_column or "") in config.tables[name].columns and owner in self._members:
            cells[column] = str(self._members.index(owner) + 1)
        return cells

    def _find_the_start(self) -> None:
        written: set[tuple[str, str]] = set()
        for (_, call), shown in zip(self._calls, self._shown, strict=True):
            for key, cells in shown.items():
                tool = self._config.promote.tools[call.name]
                rows, is_untouched = self.start[tool.table], (tool.table, key) not in written
                if is_untouched and tool.does in ("read", "delete"):  # a deletion shows the row as it was
                    row = rows.setdefault(key, RebuiltRow(cells, f"{tool.table}-{key}"))
                    row.cells = cells | row.cells
                elif is_untouched and tool.does == "update" and key not in rows:
                    rows[key] = RebuiltRow({c: v for c, v in cells.items() if c not in call.arguments}, unread=True)
                    self.gaps.append(f"Row {key} of {tool.table} was changed unread. Add it to `given` as it was.")
                if tool.does != "read":
                    written.add((tool.table, key))

    def _link_by_flags(self, link: Link) -> None:
        """A bill shown as paid needs its payment: the conversation's own, one that was read, or else a new row."""
        config, made = self._config, list[Cells]()
        targets = {key: row.cells for key, row in self.start[link.target].items()}
        for (turn, call), shown in zip(self._calls, self._shown, strict=True):
            if not (shown and link.flag):
                continue
            tool, day = config.promote.tools[call.name], day_of(turn, config)
            if (tool.table, tool.does) == (link.table, "create"):
                made += shown.values()
                for key, target in targets.items():
                    for cells in (cells for cells in shown.values() if self._is_alike(link, cells, target)):
                        cells.setdefault(link.column, key)
            targets |= shown if tool.table == link.target else {}
            for row in rows_of(call, config) if tool.table == link.target else ():
                if row.get(link.flag) is True:
                    key = str(row[config.tables[link.target].key])
                    self._payment(link, key, shown[key], day, made)[link.column] = key

    def _is_alike(self, link: Link, cells: Cells, target: Cells) -> bool:
        """Either the texts agree or all the rest does, since a name in a text is masked anew in each trace."""
        shared = {c: kind for c, kind in self._config.tables[link.table].columns.items() if c in target}
        texts, rest = ([c for c, kind in shared.items() if (kind == "text") == is_text] for is_text in (True, False))
        return any(columns and all(cells.get(c) == target[c] for c in columns) for columns in (texts, rest))

    def _payment(self, link: Link, key: str, target: Cells, day: date, made: Sequence[Cells]) -> Cells:
        columns = self._config.tables[link.table].columns
        dates = [column for column, kind in columns.items() if kind == "date"]
        rows = (*made, *(row.cells for row in self.start[link.table].values()))
        # A row that is already linked to it comes first, and then one with its very text.
        for cells in sorted(rows, key=lambda row: (row.get(link.column) != key, -len(row.items() & target.items()))):
            this_month = all(cells.get(column, "").startswith(f"{day:%Y-%m}") for column in dates)
            if this_month and cells.get(link.column, key) == key and self._is_alike(link, cells, target):
                return cells
        cells = self._config.tables[link.table].defaults | {c: v for c, v in target.items() if c in columns}
        remark = f"inferred from `{link.flag}`; its day and amount are guesses"
        ref = f"{link.flag}-{link.target}-{key}"
        return self._make_up(link.table, RebuiltRow(cells | dict.fromkeys(dates, day.isoformat()), ref, remark))

    def _make_up(self, table: str, row: RebuiltRow) -> Cells:
        rows = self.start[table]
        if row.ref and any(other.ref == row.ref for other in rows.values()):  # the same flag in another month
            row.ref += f"-{len(rows)}"
        rows[str(MADE_UP_KEYS + len(rows))] = row
        return row.cells

    def _add_rows_behind_totals(self) -> None:
        """The narrowest comes first, since its rows also count in wider ones."""
        config, shown = self._config, dict[int, Total]()
        for at, (turn, call) in enumerate(self._calls):
            if not failed(call, config) and (
                total := Total.shown_by(call, day_of(turn, config), self._members, config)
            ):
                shown[at] = total
        if not shown:
            return
        states, settled = dict(zip(shown, self._states([at + 1 for at in shown]), strict=True)), list[Total]()
        made: list[tuple[str, Cells]] = []
        for at, total in sorted(shown.items(), key=lambda each: (each[1].width, -each[0])):
            rows = [*states[at][total.table].values(), *(cells for table, cells in made if table == total.table)]
            more = total.rows_to_add(rows, settled)
            for cells in more:
                self._make_up(total.table, RebuiltRow(cells, remark=f"made up, to give the totals of {total.tool}"))
            made += [(total.table, cells) for cells in more]
            settled.append(total)
            if not total.is_given_by([*rows, *more]):
                self.gaps.append(f"The rows do not give all the totals that {total.tool} showed. Mend `given`.")


def _typed(key: str, cells: Cells, table: Table) -> Row:
    def value(text: str, kind: str) -> Any:
        if kind in ("boolean", "json"):
            return parsed(text)
        return int(text) if kind in ("id", "integer", "day", "cents") and _WHOLE.fullmatch(text) else text

    return {table.key: value(key, "id")} | {c: value(v, table.columns.get(c, "")) for c, v in cells.items()}
