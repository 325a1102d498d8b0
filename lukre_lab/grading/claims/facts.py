"""This module holds the household's rows as a reply speaks of them, and the amounts that they hold or add up to."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from operator import attrgetter
from typing import Literal

from pydantic import JsonValue

from lukre_lab.common.text import counted, snake_case
from lukre_lab.grading.cells import as_amount, as_moment, as_text, one_line
from lukre_lab.grading.claims.words import plain, stem
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.numbers.language import month_start
from lukre_lab.results.transcript import Row, Transcript, rows_by_key

MEMBER = "member"
RECORDED, CORRECTED, DELETED = "recorded", "corrected", "deleted"
WORD = re.compile(r"[a-z][a-z0-9]+")
_SOFT_DELETION = re.compile(r"(?:is_)?(?:deleted|removed|archived|hidden)(?:_at|_on)?")
_CALLED_OFF = re.compile("cancel|void|inactive|archiv|delet|remov", re.IGNORECASE)
TITLES = frozenset({"dr", "dra", "mr", "mrs", "ms", "sr", "sra"})  # these name nobody
NAMING_WORDS = 8  # a longer text is a note, and its later words name nothing
MORE_ROWS = ("truncated", "has_more", "next_page", "next_cursor")  # fields by which a result says so
LONG_LIST = 20
ASKING = 2  # messages that may lead up to a record
Period = tuple[date, date]
ALWAYS: Period = (date.min, date.max)


@dataclass(eq=False)
class Entry:
    """An entry is one database row, in the terms that a reply may use for it."""

    table: str
    key: object
    name: str = ""
    stems: frozenset[str] = frozenset()
    values: dict[str, str] = field(default_factory=dict)  # choices, flags and the member
    integers: dict[str, int] = field(default_factory=dict)
    amounts: list[Decimal] = field(default_factory=list)  # the first is the one that adds up
    day: date | None = None
    due_day: int | None = None
    hours: list[time] = field(default_factory=list)
    change: str | None = None  # in this turn
    history: set[str] = field(default_factory=set)  # the changes of all turns so far
    asked_with: str = ""  # the messages of the turn that recorded it
    was: "Entry | None" = None  # before its latest correction
    series: list["Entry"] = field(default_factory=list)  # itself too
    linked: list["Entry"] = field(default_factory=list)

    @property
    def exists(self) -> bool:
        return DELETED not in self.history

    @property
    def changed_unseen(self) -> bool:
        """Tells whether its correction was to a part that claims are not checked against, such as JSON."""
        seen = attrgetter("name", "values", "integers", "amounts", "day", "hours")
        return self.change == CORRECTED and self.was is not None and seen(self) == seen(self.was)

    @property
    def was_called_off(self) -> bool:
        """Tells whether this turn gave it a state such as cancelled, which a reply may call removing it."""
        new = self.values.items() - self.was.values.items() if self.was and self.change else ()
        return any(_CALLED_OFF.match(column if value == "true" else value) for column, value in new)

    @property
    def changed_by(self) -> Decimal | None:
        """This is by how much its latest correction moved its amount."""
        return abs(self.amounts[0] - self.was.amounts[0]) if self.was and self.amounts and self.was.amounts else None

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
                    is_gone = key not in now or (key in before and _is_hidden(now[key]) > _is_hidden(before[key]))
                    change = DELETED if is_gone else CORRECTED if key in before else RECORDED
                    entry.history = {change, *(old.history - {DELETED} if old else ())}
                    entry.change = change if number == len(snapshots) - 1 else None
                    entry.asked_with = old.asked_with if old else _messages_of(transcript, number - 1)
                    entry.was = old if change == CORRECTED else None
            before = now
    _link(evidence, found, rows)
    _link_by_foreign_keys(evidence, found, rows)
    _join_series(list(found.values()), config.claims.series)
    # The member's own row is no subject of a reply until it changes.
    return [entry for entry in found.values() if entry.history or not config.tables[entry.table].personal]


def _messages_of(transcript: Transcript, turn: int) -> str:
    """The message before it counts too if that stored nothing, as when the agent first asked for the amount."""
    start = turn
    while start and transcript.turns[start - 1].rows == transcript.rows_before(start - 1) and turn - start < ASKING:
        start -= 1
    return plain(" ".join(each.said for each in transcript.turns[start : turn + 1]))


def _is_hidden(row: Row) -> bool:
    return any(cell for column, cell in row.items() if _SOFT_DELETION.fullmatch(snake_case(column)))


def _entry(evidence: Evidence, table: str, key: object, row: Row) -> Entry:
    config, entry = evidence.config, Entry(table, key)
    for column, kind in config.tables[table].columns.items():
        if (cell := row.get(column)) is None:
            continue
        if column == config.promote.member_column:
            entry.values[MEMBER] = {str(n): name for n, name in enumerate(evidence.case.members, 1)}.get(str(cell), "")
        elif (amount := as_amount(cell, kind)) is not None:
            entry.amounts.append(abs(amount))
        elif kind == "date":
            with suppress(ValueError):
                entry.day = entry.day or date.fromisoformat(str(cell)[:10])
        elif kind in ("day", "integer") and isinstance(cell, int):
            entry.integers[column] = cell
            entry.due_day = cell if kind == "day" and 1 <= cell <= 31 else entry.due_day
        elif kind == "timestamp" and _SOFT_DELETION.fullmatch(snake_case(column)):
            continue
        elif kind in ("text", "timestamp") and (moment := as_moment(cell)) is not None:
            hour = moment.time() if isinstance(moment, datetime) else moment
            entry.hours.append(hour.replace(second=0, microsecond=0, tzinfo=None))
            entry.day = entry.day or (moment.date() if isinstance(moment, datetime) else None)
        elif kind == "text":
            entry.name = entry.name or as_text(cell)
        elif kind not in ("id", "json", "number", "timestamp"):
            entry.values[column] = as_text(cell).lower() if kind == "boolean" else as_text(cell)
    entry.stems = frozenset(map(stem, WORD.findall(plain(entry.name[:200]))[:NAMING_WORDS])) - TITLES
    return entry


def _link(evidence: Evidence, found: dict[tuple[str, object], Entry], rows: dict[tuple[str, object], Row]) -> None:
    this_month = month_start(evidence.today, 0)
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


def _link_by_foreign_keys(
    evidence: Evidence, found: dict[tuple[str, object], Entry], rows: dict[tuple[str, object], Row]
) -> None:
    """An order goes by the names of its items, and so does its refund. Links that lab.toml describes are left to it."""
    tables, described = evidence.config.tables, {(link.table, link.column) for link in evidence.config.promote.links}
    families: dict[Entry, list[Entry]] = defaultdict(list)
    for place, entry in found.items():
        for column, (table, _) in tables[entry.table].links.items():
            parent = found.get((table, rows[place].get(column)))
            if parent and (entry.table, column) not in described and not tables[table].personal:
                families[parent].append(entry)
    for parent, children in families.items():
        parent.linked += children
        for child in children:
            child.linked += [parent, *(other for other in children[:LONG_LIST] if other.table != child.table)]


def _join_series(entries: list[Entry], column: str | None) -> None:
    together: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        if (length := entry.integers.get(column or "", 0)) > 1:
            entry.series = together[entry.table, entry.name, length, RECORDED in entry.history]
            entry.series.append(entry)


@dataclass(frozen=True, eq=False)
class Fact:
    """A fact is an amount that the data supports, with the rows that it comes from."""

    value: Decimal  # only a balance is ever negative
    role: Literal["row", "former", "series", "sum", "balance"]
    entries: Sequence[Entry]
    call: str = ""  # the tool that returned these rows

    @property
    def source(self) -> str:
        first, rows = self.entries[0], counted(len(self.entries), "row")
        if self.role in ("row", "former"):
            return first.source + (", before its correction" if self.role == "former" else "")
        names = list(dict.fromkeys(entry.title for entry in self.entries))
        which = f"that {self.call} returned" if self.call else f"of {first.table}"
        return f"the {'balance' if self.role == 'balance' else 'sum'} of {rows} {which}: " + (
            ", ".join(names[:3]) + ", …" * (len(names) > 3)
        )


def total(entries: Iterable[Entry]) -> Decimal:
    return sum((entry.amounts[0] for entry in entries if entry.amounts), Decimal(0))


def month_of(day: date) -> Period:
    return month_start(day, 0), month_start(day, 1) - timedelta(1)


def within(entry: Entry, period: Period) -> bool:
    return entry.day is None or period[0] <= entry.day <= period[1]


class Ledger:
    """The ledger holds what is true of the household at the end of one turn."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.today = evidence, evidence.today
        self.entries = entries_of(evidence)
        self.current = [entry for entry in self.entries if entry.exists]
        self.written = [entry for entry in self.entries if entry.change]
        self.direction, self._inflow = next(iter(evidence.config.claims.inflow.items()), ("", ""))
        self._calls = [call for turn in evidence.transcript.turns[: evidence.turn + 1] for call in turn.tool_calls]

    def flows_in(self, entry: Entry) -> bool:
        return entry.values.get(self.direction) == self._inflow

    @cached_property
    def returned(self) -> list[tuple[str, list[Entry]]]:
        """Each list of rows that a call returned, with the call's name. The latest is first."""
        by_key: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in self.entries:
            by_key[self.evidence.config.tables[entry.table].key, str(entry.key)].append(entry)
        keys = {table.key for table in self.evidence.config.tables.values()}

        def entry_of(row: dict[str, JsonValue]) -> Entry | None:
            fitting = [entry for key in keys for entry in by_key.get((key, str(row.get(key))), ())]
            columns = (self.evidence.config.tables[entry.table].columns.keys() for entry in fitting)
            return max(zip(fitting, columns, strict=True), key=lambda e: len(e[1] & row.keys()), default=[None])[0]

        lists = ((call.name, rows) for call in reversed(self._calls) if call.ok for rows in _lists(call.shown))
        return [(name, found) for name, rows in lists if (found := list(filter(None, map(entry_of, rows))))]

    def other_days(self, entry: Entry) -> set[date]:
        """Where only the catalog gives a row its day, a reply may mean any other date that a tool told of."""
        table = self.evidence.config.tables[entry.table]
        dated = [column for column, kind in table.columns.items() if kind in ("date", "timestamp")]
        if dated and dated[0] not in table.inferred:
            return set()
        told = (row for call in self._calls for rows in _lists(call.shown) for row in rows)
        return set(
            _dates({day: day for row in told for name in row if name not in dated[:1] and (day := str(row[name])[:10])})
        )

    @property
    def has_long_lists(self) -> bool:
        """From these, a reply can pick rows in more ways than the lab can follow."""
        return any(len(entries) >= LONG_LIST for _, entries in self.returned)

    def is_one_page(self, fact: Fact) -> bool:
        """Tells whether a sum is of just the rows of a list that said it had more."""
        cut = (call for call in self._calls if isinstance(call.result, dict) and any(map(call.result.get, MORE_ROWS)))
        return fact.role == "sum" and any(
            call.name == fact.call and len(rows) == len(fact.entries) for call in cut for rows in _lists(call.result)
        )

    @cached_property
    def asked_periods(self) -> list[Period]:
        """Those that the calls name in their arguments or results, the latest first."""
        periods = []
        for call in reversed(self._calls):
            for fields in (call.arguments, call.result):
                days = sorted(_dates(fields))
                periods += [(days[0], days[-1])] if len(days) == 2 else []
                periods += [(days[0], end) for end in (date.max, self.today)] if len(days) == 1 else []
        return list(dict.fromkeys(periods))

    @cached_property
    def periods(self) -> list[Period]:
        months = {month_of(entry.day) for entry in self.entries if entry.day}
        year = date(self.today.year, 1, 1)
        so_far = [(start, self.today) for start in (date.min, year, month_start(self.today, 0))]
        ahead = (self.today + timedelta(1), date.max)
        usual = [month_of(self.today), *sorted(months, reverse=True), (year, date(year.year, 12, 31)), *so_far, ahead]
        return list(dict.fromkeys([*self.asked_periods, *usual, ALWAYS]))

    @property
    def last_returned(self) -> list[Entry]:
        return self.returned[0][1] if self.returned else []

    def during(self, period: Period) -> list[Entry]:
        return [entry for entry in self.current if within(entry, period)]

    def about(self, amount: Decimal) -> list[Fact]:
        return self._by_size.get(abs(amount), [])

    @cached_property
    def _by_size(self) -> dict[Decimal, list[Fact]]:
        found: dict[Decimal, list[Fact]] = defaultdict(list)
        for fact in (*self._rows(), *self._sums()):
            found[abs(fact.value)].append(fact)
        return found

    def _rows(self) -> Iterator[Fact]:
        for entry in sorted(self.entries, key=lambda entry: not entry.change):
            yield from (Fact(amount, "row", [entry]) for amount in entry.amounts)
            former = entry.was.amounts if entry.was else []
            yield from (Fact(amount, "former", [entry]) for amount in former if amount not in entry.amounts)
            if len(entry.series) > 1 and entry is entry.series[0]:
                yield Fact(total(entry.series), "series", entry.series)

    def _sums(self) -> Iterator[Fact]:
        for call, entries in self.returned:
            yield from self._by_group(entries, call)
        for change in (RECORDED, CORRECTED, DELETED):
            yield from self._by_group([entry for entry in self.entries if entry.change == change])
            yield from self._by_group([entry for entry in self.entries if change in entry.history])
        for rows in dict.fromkeys(tuple(self.during(period)) for period in self.periods):
            yield from self._by_group(rows)

    def _by_group(self, entries: Sequence[Entry], call: str = "") -> Iterator[Fact]:
        groups: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.amounts:
                side = (entry.table, entry.values.get(self.direction))
                for group in ((), entry.stems, *(item for item in entry.values.items() if item[0] != self.direction)):
                    groups[*side, group].append(entry)
        yield from (Fact(total(group), "sum", group, call) for group in groups.values() if len(group) > 1)
        if flows := [entry for entry in entries if self.direction in entry.values]:
            for member in {None, *(entry.values.get(MEMBER) for entry in flows)}:
                own = [entry for entry in flows if member in (None, entry.values.get(MEMBER))]
                yield Fact(2 * total(filter(self.flows_in, own)) - total(own), "balance", own, call)


def _lists(value: JsonValue) -> Iterator[list[dict[str, JsonValue]]]:
    """A row that stands alone is a list of one."""
    if isinstance(value, list):
        yield [item for item in value if isinstance(item, dict)]
    elif isinstance(value, dict):
        yield [value]
        for inner in value.values():
            yield from _lists(inner)


def _dates(fields: JsonValue) -> Iterator[date]:
    for cell in fields.values() if isinstance(fields, dict) else ():
        with suppress(ValueError):
            if isinstance(cell, str) and len(cell) == 10:
                yield date.fromisoformat(cell)
