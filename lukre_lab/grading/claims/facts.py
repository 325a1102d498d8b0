"""The amounts that the rows hold or add up to. Each keeps the rows that it is about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Literal

from pydantic import JsonValue

from lukre_lab.common.text import counted
from lukre_lab.grading.claims.entries import CORRECTED, DELETED, MEMBER, RECORDED, Entry, entries_of
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.numbers.calendar import month_start

Period = tuple[date, date]
ALWAYS: Period = (date.min, date.max)


@dataclass(frozen=True, eq=False)
class Fact:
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
    """What is true of the household at the end of one turn."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.today = evidence, evidence.transcript.today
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
