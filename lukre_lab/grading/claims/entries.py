"""The household's rows as a reply speaks of them, each with what this conversation did to it."""

import re
from calendar import monthrange
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal

from pydantic import JsonValue

from lukre_lab.grading.cells import as_decimal, as_moment, as_text, one_line
from lukre_lab.grading.claims.words import plain, stem
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.numbers.calendar import month_start
from lukre_lab.results.changes import rows_by_key
from lukre_lab.results.transcript import Row

MEMBER = "member"
RECORDED, CORRECTED, DELETED = "recorded", "corrected", "deleted"
WORD = re.compile(r"[a-z][a-z0-9]+")
NAMING_WORDS = 8  # a longer text is a note, and its later words name nothing


@dataclass(eq=False)
class Entry:
    table: str
    key: object
    name: str = ""
    stems: frozenset[str] = frozenset()
    values: dict[str, str] = field(default_factory=dict)  # choices, flags and the member
    integers: dict[str, int] = field(default_factory=dict)
    amounts: list[Decimal] = field(default_factory=list)  # the first is the one that adds up
    day: date | None = None
    due_day: int | None = None
    hour: time | None = None
    change: str | None = None  # in this turn
    history: set[str] = field(default_factory=set)  # the changes of all turns so far
    was: "Entry | None" = None  # before its latest correction
    series: list["Entry"] = field(default_factory=list)  # itself too
    linked: list["Entry"] = field(default_factory=list)

    @property
    def exists(self) -> bool:
        return DELETED not in self.history

    @property
    def title(self) -> str:
        return one_line(self.name)[:40] or f"{self.table} {self.day or self.key}"

    @property
    def source(self) -> str:
        return f"{self.table} {self.key}, {self.title}" if self.name else self.title

    def due_dates(self, today: date) -> list[date]:
        months = (month_start(today, on) for on in (-1, 0, 1, 2))
        return [m.replace(day=min(self.due_day, monthrange(m.year, m.month)[1])) for m in months if self.due_day]


def entries_of(evidence: Evidence) -> list[Entry]:
    """As they stand after the turn, with those that the conversation deleted."""
    config, transcript = evidence.config, evidence.transcript
    found: dict[tuple[str, object], Entry] = {}
    rows: dict[tuple[str, object], Row] = {}
    for table in config.tables:
        before: dict[JsonValue, Row] = {}
        snapshots = [transcript.rows, *(turn.rows for turn in transcript.turns[: evidence.turn + 1])]
        for number, snapshot in enumerate(snapshots):
            now = rows_by_key(snapshot, table, config)
            for key in [*now, *(key for key in before if key not in now)]:
                if now.get(key) == before.get(key):
                    continue
                old = found.get((table, key))
                entry = found[table, key] = _entry(evidence, table, key, now.get(key) or before[key])
                rows[table, key] = now.get(key) or before[key]
                if number:
                    change = DELETED if key not in now else CORRECTED if key in before else RECORDED
                    entry.history = {change, *(old.history - {DELETED} if old else ())}
                    entry.change = change if number == len(snapshots) - 1 else None
                    entry.was = old if change == CORRECTED else None
            before = now
    _link(evidence, found, rows)
    _join_series(list(found.values()), config.claims.series)
    return list(found.values())


def _entry(evidence: Evidence, table: str, key: object, row: Row) -> Entry:
    config, entry = evidence.config, Entry(table, key)
    for column, kind in config.tables[table].columns.items():
        if (cell := row.get(column)) is None:
            continue
        if column == config.promote.member_column:
            entry.values[MEMBER] = {str(n): name for n, name in enumerate(evidence.case.members, 1)}.get(str(cell), "")
        elif kind == "amount" and (amount := as_decimal(cell)) is not None:
            entry.amounts.append(abs(amount))
        elif kind == "date":
            with suppress(ValueError):
                entry.day = entry.day or date.fromisoformat(str(cell)[:10])
        elif kind in ("day", "integer") and isinstance(cell, int):
            entry.integers[column] = cell
            entry.due_day = cell if kind == "day" and 1 <= cell <= 31 else entry.due_day
        elif kind == "text" and (moment := as_moment(cell)) is not None:
            entry.hour = (moment.time() if isinstance(moment, datetime) else moment).replace(second=0, tzinfo=None)
            entry.day = entry.day or (moment.date() if isinstance(moment, datetime) else None)
        elif kind == "text":
            entry.name = entry.name or as_text(cell)
        elif kind != "id":
            entry.values[column] = as_text(cell).lower() if kind == "boolean" else as_text(cell)
    entry.stems = frozenset(map(stem, WORD.findall(plain(entry.name[:200]))[:NAMING_WORDS]))
    return entry


def _link(evidence: Evidence, found: dict[tuple[str, object], Entry], rows: dict[tuple[str, object], Row]) -> None:
    this_month = month_start(evidence.transcript.today, 0)
    for link in evidence.config.promote.links:
        for place, entry in found.items():
            target = found.get((link.target, rows[place].get(link.column))) if entry.table == link.table else None
            if target:
                entry.linked.append(target)
                target.linked.append(entry)
        for target in found.values():
            if link.flag and target.table == link.target:
                is_set = any(e.exists and e.day and month_start(e.day, 0) == this_month for e in target.linked)
                target.values[link.flag] = str(is_set).lower()


def _join_series(entries: list[Entry], column: str | None) -> None:
    together: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        if (length := entry.integers.get(column or "", 0)) > 1:
            entry.series = together[entry.table, entry.name, length, RECORDED in entry.history]
            entry.series.append(entry)
