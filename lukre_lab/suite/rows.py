"""Checks the rows of a case against the tables of `lab.toml`, and follows their refs from turn to turn."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from lukre_lab.suite.case import REF, Cell, Expectation, ExpectedRow, GivenRow, Matcher
from lukre_lab.suite.cells import checked_cell
from lukre_lab.suite.config import Config
from lukre_lab.suite.faults import Place, unknown
from lukre_lab.suite.written import WrittenCell, WrittenGiven, WrittenRow

Given = dict[str, list[GivenRow]]
T = TypeVar("T")


def known_tables(tables: Mapping[str, T], config: Config, place: Place) -> Iterator[tuple[str, T]]:
    for table, content in tables.items():
        if table in config.tables:
            yield table, content
        else:
            (place / table).fault(unknown("table", table, config.tables))


def given_rows(written: WrittenGiven, config: Config, place: Place) -> Given:
    given: Given = {}
    for table, rows in known_tables(written, config, place):
        given[table] = []
        for index, row in enumerate(rows):
            cells = _known_cells({**config.tables[table].defaults, **row}, table, config, place / table / index)
            given[table].append(
                {
                    column: None if text is None else checked_cell(text, kind, config, column, at)
                    for column, text, kind, at in cells
                }
            )
    return given


def expected_rows(written: dict[str, list[WrittenRow]], config: Config, place: Place) -> dict[str, list[ExpectedRow]]:
    return {
        table: [
            {
                column: expected_cell(cell, kind, config, column, at)
                for column, cell, kind, at in _known_cells(row, table, config, place / table / index)
            }
            for index, row in enumerate(rows)
        ]
        for table, rows in known_tables(written, config, place)
    }


def expected_cell(cell: WrittenCell, kind: str, config: Config, name: str, place: Place) -> Cell:
    if cell is None:
        return None
    if isinstance(cell, str):
        return checked_cell(cell, kind, config, name, place)
    if isinstance(cell, list):
        options = cell
    elif cell.one_of:
        options = cell.one_of
    else:
        return Matcher(any=True) if cell.any else Matcher(contains=cell.contains)
    return Matcher(one_of=[None if o is None else checked_cell(o, kind, config, name, place) for o in options])


def _known_cells(row: Mapping[str, T], table: str, config: Config, place: Place) -> Iterator[tuple[str, T, str, Place]]:
    columns = config.tables[table].columns
    for column, cell in row.items():
        if column in columns:
            yield column, cell, columns[column], place / column
        elif column != REF:
            (place / column).fault(unknown(f"{table} column", column, [*columns, REF]))
        elif cell and isinstance(cell, str):
            yield column, cell, "text", place / column
        else:
            (place / column).fault("ref must be a name")


@dataclass
class Refs:
    """The rows that expectations can name at one point of a case."""

    tables: dict[str, str] = field(default_factory=dict)  # every ref so far -> its table
    absent: dict[str, str] = field(default_factory=dict)  # ref -> why it cannot be named now

    def define(self, table: str, ref: Cell, place: Place) -> None:
        if isinstance(ref, str):
            if ref in self.tables:
                place.fault(f"duplicate ref {ref!r}; a ref names one row of a case")
            self.tables.setdefault(ref, table)

    def check_turn(self, routes: list[tuple[Expectation, Mapping[str, Place]]]) -> None:
        """Each route comes with the places of its keys."""
        created = [self._check_route(route, places) for route, places in routes]
        for made in created:
            self.tables |= made
            for ref in made:
                if not all(ref in other for other in created):
                    self.absent[ref] = "is created by only some routes of an earlier turn"
        deleted = [{ref for refs in route.deleted.values() for ref in refs} for route, _ in routes]
        self.absent |= dict.fromkeys(set.intersection(*deleted), "was deleted in an earlier turn")

    def _check_route(self, route: Expectation, places: Mapping[str, Place]) -> dict[str, str]:
        changed: set[str] = set()
        for table, rows in route.updated.items():
            for index, row in enumerate(rows):
                at = places["updated"] / table / index
                if isinstance(ref := row.get(REF), str):
                    self._use(table, ref, changed, at / REF)
                else:
                    at.fault("an updated row needs a ref, which names the row that changes")
        for table, refs in route.deleted.items():
            for index, ref in enumerate(refs):
                self._use(table, ref, changed, places["deleted"] / table / index)
        after = Refs(dict(self.tables))
        for table, rows in route.created.items():
            for index, row in enumerate(rows):
                after.define(table, row.get(REF), places["created"] / table / index / REF)
        return {ref: table for ref, table in after.tables.items() if ref not in self.tables}

    def _use(self, table: str, ref: str, changed: set[str], place: Place) -> None:
        if ref not in self.tables:
            place.fault(unknown("ref", ref, [name for name, its in self.tables.items() if its == table]))
        elif self.tables[ref] != table:
            place.fault(f"ref {ref!r} is a row of {self.tables[ref]}, not of {table}")
        elif ref in self.absent:
            place.fault(f"ref {ref!r} {self.absent[ref]}")
        elif ref in changed:
            place.fault(f"ref {ref!r} is changed twice in this turn")
        changed.add(ref)
