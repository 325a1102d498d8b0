"""What happened to a household's rows between two snapshots."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import JsonValue

from lukre_lab.results.transcript import Row, Rows
from lukre_lab.suite.config import Config


class Update(NamedTuple):
    before: Row
    after: Row

    @property
    def columns(self) -> list[str]:
        """The columns that changed."""
        return [name for name in self.before | self.after if self.before.get(name) != self.after.get(name)]


@dataclass(frozen=True)
class Changes:
    """By table, without bookkeeping and tenant columns. A table with no such change is left out."""

    created: Rows = field(default_factory=dict)
    updated: dict[str, list[Update]] = field(default_factory=dict)
    deleted: Rows = field(default_factory=dict)

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys([*self.created, *self.updated, *self.deleted]))

    def __bool__(self) -> bool:
        return bool(self.created or self.updated or self.deleted)


def changes_between(before: Rows, after: Rows, config: Config) -> Changes:
    changes = Changes()
    for table in config.tables:
        old, new = rows_by_key(before, table, config), rows_by_key(after, table, config)
        for key, row in new.items():
            if key not in old:
                changes.created.setdefault(table, []).append(row)
            elif row != old[key]:
                changes.updated.setdefault(table, []).append(Update(old[key], row))
        if gone := [row for key, row in old.items() if key not in new]:
            changes.deleted[table] = gone
    return changes


def rows_by_key(rows: Rows, table: str, config: Config) -> dict[JsonValue, Row]:
    """One table's rows, without bookkeeping and tenant columns."""
    key = config.tables[table].key
    ignored = {config.database.tenant_column, *config.database.bookkeeping} - {key}
    return {
        row[key]: {name: value for name, value in row.items() if name not in ignored} for row in rows.get(table, [])
    }
