"""This module proposes a turn's expectation from what the agent did in it. A person must still review it."""

from collections.abc import Iterator, Mapping, Sequence

import orjson
from pydantic import JsonValue

from lukre_lab.results.transcript import Row, Rows, ToolCall, changes_between
from lukre_lab.suite.case import REF, Cell, Expectation, ExpectedCall, ExpectedRow, ExpectedTools, Matcher
from lukre_lab.suite.config import JOINED_KEY, Config

Names = dict[tuple[str, str], str]  # a row's table and key -> its ref
ANY = Matcher(any=True)


class Proposer:
    """This proposes the expectations of one conversation, turn after turn."""

    def __init__(self, config: Config, names: Names) -> None:
        self._config, self.names = config, dict(names)
        self.used: set[str] = set()  # the refs that an expectation needs
        self.gaps: list[str] = []

    def expectation(self, before: Rows, after: Rows, calls: Sequence[ToolCall]) -> Expectation:
        """Of the calls it demands none where rows changed, since another route to the same rows is as good."""
        changes, sent = (
            changes_between(before, after, self._config),
            orjson.dumps([c.arguments for c in calls]).decode(),
        )
        created: dict[str, list[ExpectedRow]] = {}
        for table, rows in changes.created.items():
            for row in rows:
                self.names[self._place(table, row)] = ref = f"new-{len(self.names) + 1}"
                cells = self._cells(table, row, [column for column in row if row[column] is not None], sent)
                created.setdefault(table, []).append({REF: ref, **{c: v for c, v in cells.items() if v is not ANY}})
        updated: dict[str, list[ExpectedRow]] = {}
        for table, updates in changes.updated.items():
            for update in updates:
                for ref in self._refs(table, [update.after]):
                    updated.setdefault(table, []).append(
                        {REF: ref, **self._cells(table, update.after, update.columns, sent)}
                    )
        deleted = {table: refs for table, rows in changes.deleted.items() if (refs := list(self._refs(table, rows)))}
        tools = [] if changes else list(dict.fromkeys(call.name for call in calls if call.ok))
        called = ExpectedTools(called=[ExpectedCall(names=[name]) for name in tools])
        return Expectation(tools=called, created=created, updated=updated, deleted=deleted)

    def _place(self, table: str, row: Row) -> tuple[str, str]:
        return table, str(row[self._config.tables[table].key])

    def _refs(self, table: str, rows: Sequence[Row]) -> Iterator[str]:
        for row in rows:
            if ref := self.names.get(self._place(table, row)):
                self.used.add(ref)
                yield ref
            else:
                self.gaps.append(f"A row of {table} changed that is not under `given`. Put it there, and expect that.")

    def _cells(self, table: str, row: Row, columns: Sequence[str], sent: str) -> dict[str, Cell]:
        settings = self._config.tables[table]
        named = (
            c
            for c in columns
            if c in settings.columns and c != JOINED_KEY and settings.columns[c] + c != f"id{settings.key}"
        )
        return {c: self._cell(row[c], settings.columns[c], settings.links.get(c), sent) for c in named}

    def _cell(self, value: JsonValue, kind: str, link: tuple[str, str] | None, sent: str) -> Cell:
        """What differs from trial to trial, such as an id or the time of the write, is left open."""
        if value is None:
            return None
        text = value if isinstance(value, str) else orjson.dumps(value).decode()
        if link and (ref := self.names.get((link[0], text))):
            self.used.add(ref)
            return f"{{ref:{ref}}}"
        if kind == "json":
            return Matcher(holds=orjson.dumps(value).decode())
        if kind == "id" or (kind == "timestamp" and text[:10] not in sent):
            return ANY
        return Matcher(contains=text) if kind == "text" and text.strip() and not link else text


def without_unused_refs(
    rows: Mapping[str, Sequence[Mapping[str, Cell]]], unused: set[str]
) -> dict[str, list[ExpectedRow]]:
    return {
        table: [
            {column: cell for column, cell in row.items() if not (column == REF and cell in unused)} for row in each
        ]
        for table, each in rows.items()
    }
