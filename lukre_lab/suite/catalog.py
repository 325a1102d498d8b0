"""A catalog is what PostgreSQL says of the service's tables. A run stores it, so that it can be graded again."""

from typing import Literal

from pydantic import BaseModel


class Column(BaseModel, frozen=True):
    """This describes one column."""

    type: str  # PostgreSQL's short name for it, or for a domain's base; an array's begins with _
    scale: int | None = None  # digits after the point, where a numeric column fixes them
    choices: list[str] = []  # from an enum, or from a check that lists the values
    fills: Literal["", "now", "key", "computed"] = ""  # what the database puts there by itself


class ForeignKey(BaseModel, frozen=True):
    """This says that some columns hold the values of `targets` in a row of `table`."""

    columns: list[str]
    table: str
    targets: list[str]


class TableSchema(BaseModel, frozen=True):
    """This describes one table or view."""

    columns: dict[str, Column]
    keys: list[list[str]] = []  # the primary key, then each unique one
    unique: list[list[str]] = []  # the columns of every index that forbids equal or overlapping rows
    foreign_keys: list[ForeignKey] = []
    is_view: bool = False
    is_large: bool = False  # the migrations left more than LARGE_ROWS in it


Catalog = dict[str, TableSchema]  # by name, which has a schema in front unless that is `public`

LARGE_ROWS = 1000


def schema_of(catalog: Catalog, table: str) -> TableSchema | None:
    return catalog.get(table.removeprefix("public."))


def parents_first(catalog: Catalog, tables: list[str]) -> list[str]:
    """Puts each table after those that it points at, and otherwise keeps their order."""
    names, ordered, seen = {table.removeprefix("public."): table for table in tables}, list[str](), set[str]()

    def visit(table: str) -> None:
        if table not in seen:
            seen.add(table)
            for link in catalog[table].foreign_keys if table in catalog else ():
                visit(link.table)
            ordered.append(table)

    for table in names:
        visit(table)
    return [names[table] for table in ordered if table in names]
