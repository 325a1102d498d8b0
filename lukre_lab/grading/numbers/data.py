"""This module collects the data that may back a number in a reply."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Self

from pydantic import JsonValue

from lukre_lab.grading.cells import as_amount, as_decimal, as_moment, as_text
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.numbers.language import (
    LANGUAGES,
    DateParts,
    Instalment,
    Kind,
    Number,
    Reading,
    Value,
    month_start,
    named_days,
    named_months,
    period_bounds,
)
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.results.transcript import Changes, Row, ToolCall, changes_between, rows_by_key
from lukre_lab.suite.case import Turn
from lukre_lab.suite.config import Locale

# What each kind of number in a reply may rest on.
_BACKED_BY: dict[Kind, tuple[Kind, ...]] = {
    "plain": ("plain", "amount", "count"),
    "count": ("count", "plain"),
}
# The kind of a result's field that is no column, where its name tells.
_KIND_BY_NAME = {
    "id": re.compile(r"(?:^|_)ids?$"),
    "cents": re.compile(r"(?:^|_)(?:cents|centavos)$|[a-z]Cents$"),
    "percent": re.compile(r"percent|pct|share"),
    "integer": re.compile(r"count|(?:^|_)(?:days|rows|items|results|pages?|matches)(?:_|$)"),
    "balance": re.compile(r"balance|(?:^|_)net(?:_|$)"),
    "amount": re.compile(r"amount|total|sum$|price|spent|income|expense"),
}
_QUANTITY = re.compile("quantity|qty|quantidade")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # its digits are no number
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ][\d:.+Z-]+)?")


class Data:
    """This is all that was said, returned or stored up to the end of a turn, except the model's own words."""

    def __init__(self, evidence: Evidence) -> None:
        config, transcript = evidence.config, evidence.transcript
        self._config = config
        self._today = evidence.today
        self._language = LANGUAGES[config.locale]
        self._kinds = {name: kind for table in config.tables.values() for name, kind in table.columns.items()}
        self._facts: set[Reading] = set()
        self._dates: set[DateParts] = set()
        self._expected: set[Decimal] = set()
        self._add([("date", DateParts.of(self._today))])

        turns = transcript.turns[: evidence.turn + 1]
        for name, table in config.tables.items():
            seen: dict[JsonValue, Row] = {}
            for snapshot in (transcript.rows, *(turn.rows for turn in turns)):
                rows = rows_by_key(snapshot, name, config)
                for key, row in rows.items():
                    if seen.get(key) != row:
                        self._add(self._in_row(row, {table.key: "id"} | table.columns))
                seen = rows
        self._stored = frozenset(self._facts)
        self._bounds: set[Reading] = set()
        for earlier in transcript.history:
            self._add_words(f"{earlier.say}\n{earlier.reply}", transcript.today)
        for index, turn in enumerate(turns):
            self._add([("date", DateParts.of(day := transcript.day_of(index)))])
            self._add_words(turn.said, day)
            self._add_writes(changes_between(transcript.rows_before(index), turn.rows, config))
            for call in turn.tool_calls:
                self._add_result(call)
        for turn_of_case in evidence.case.turns[: sum(not turn.follow_up for turn in turns)]:
            # What a case demands is true, even where the lab cannot work it out, and may be said again later.
            expected = (number for route in turn_of_case.routes for number in route.reply.numbers)
            self._expected.update(expected)
            if turn_of_case.attachment:
                self._add_what_it_must_show(turn_of_case, evidence.today)

    def allowing(self, values: Collection[str]) -> Self:
        """Returns a copy that also holds what one route allows."""
        if not values:
            return self
        wider = copy(self)
        wider._facts, wider._dates = set(self._facts), set(self._dates)
        for allowed in values:
            if (value := as_decimal(allowed)) is not None:
                wider._add([*_amount(value), ("percent", value), ("count", value)])
            else:
                wider._add(self._in_text(allowed))
        return wider

    def backs(self, number: Number) -> bool:
        return number.value in self._expected or any(
            (source, value) in self._facts
            for kind, value in number.readings
            for source in _BACKED_BY.get(kind, (kind,))
        )

    def has_bare(self, value: Value) -> bool:
        return ("plain", value) in self._facts

    def has_amount(self, value: Decimal) -> bool:
        return ("amount", value) in self._facts

    def _add(self, facts: Iterable[Reading]) -> None:
        for kind, value in facts:
            self._facts.add((kind, value))
            if isinstance(value, DateParts) and value not in self._dates:
                self._dates.add(value)
                self._facts.update(("date", form) for form in self._forms(value))

    def _forms(self, parts: DateParts) -> Iterator[DateParts]:
        """The ways to write a date. What it leaves out is taken from the months around today."""
        if parts.month is None and parts.day is None:
            return
        if parts.month is None:
            months = [DateParts.of(month_start(self._today, on))[:2] for on in (-1, 0, 1)]
        elif parts.year is None:
            other_year = self._today.year + (-1 if parts.month > self._today.month else 1)
            far = abs(parts.month - self._today.month) >= 6
            months = [(year, parts.month) for year in (self._today.year, other_year)[: 1 + far]]
        else:
            months = [(parts.year, parts.month)]
        for year, month in months:
            yield from (DateParts(year, month, parts.day), DateParts(None, month, parts.day))
            yield from (DateParts(day=parts.day), DateParts(year))
            if parts.month:
                yield DateParts(year, month)

    def _add_words(self, said: str, today: date) -> None:
        for number in read_numbers(said, self._config.locale):
            self._add(number.readings)
            for kind, value in number.readings:
                # Members seldom write the currency: "gastei 45".
                if kind in ("amount", "plain") and isinstance(value, Decimal):
                    self._add(_amount(value))
                if kind == "plain" and isinstance(value, Decimal) and 1 <= value <= 31:  # "de 1 a 15"
                    self._bounds.update(("date", form) for form in self._forms(DateParts(day=int(value))))
        when = (said, today, self._language)
        self._add(("date", DateParts.of(day)) for day in named_days(*when))
        self._add(("date", DateParts(first.year, first.month)) for first in named_months(*when))
        self._bounds.update(("date", DateParts.of(day)) for day in period_bounds(*when))

    def _add_what_it_must_show(self, turn: Turn, today: date) -> None:
        """The lab cannot read an attachment, but what the case expects of it must be there."""
        self._add_words(turn.attachment.shows if turn.attachment else "", today)
        for route in turn.routes:
            for row in (row for rows in (*route.created.values(), *route.updated.values()) for row in rows):
                self._add(self._in_value({column: cell for column, cell in row.items() if isinstance(cell, str)}))

    def _add_writes(self, changes: Changes) -> None:
        for name, table in self._config.tables.items():
            created, deleted = changes.created.get(name, []), changes.deleted.get(name, [])
            updated = [update.after for update in changes.updated.get(name, [])]
            for rows in (created, updated, deleted, created + updated):
                if rows:
                    self._add(self._totals(rows, table.columns))
            for update in changes.updated.get(name, []):  # "up 0.7 kg"
                for column in (column for column in update.columns if table.columns.get(column) == "number"):
                    old, new = as_decimal(update.before.get(column)), as_decimal(update.after.get(column))
                    self._add([] if old is None or new is None else [("plain", abs(new - old))])

    def _add_result(self, call: ToolCall) -> None:
        sent = set(self._in_value(call.arguments))
        if call.ok:
            self._add(sent & self._bounds)  # "de 01/03 a 31/03": the calendar's dates, and the period really read
        echoes = {_magnitude(value) for kind, value in sent if kind != "id"}

        def is_new(fact: Reading) -> bool:
            return fact in self._stored or _magnitude(fact[1]) not in echoes

        self._add(filter(is_new, self._in_value(call.shown)))
        for _, cell in _fields(call.shown):
            if isinstance(cell, dict) and all(as_decimal(part) is not None for part in cell.values()):
                self._add([("count", Decimal(len(cell)))])  # "em 4 categorias"
            elif isinstance(cell, str) and _ISO_DATE.fullmatch(cell):
                with suppress(ValueError):  # "vence em 3 dias"
                    self._add([("days", Decimal(abs((date.fromisoformat(cell[:10]) - self._today).days)))])
        for items in _lists(call.shown):
            rows = [item for item in items if isinstance(item, dict)]
            self._add([("count", Decimal(len(items))), *(() if items else _amount(Decimal(0)))])
            if rows and all(is_new(fact) for fact in self._in_value([*rows]) if fact[0] == "amount"):
                self._add(self._totals(rows, self._kinds))

    def _totals(self, rows: list[Row], kinds: dict[str, str]) -> Iterator[Reading]:
        """The count and the sums of the rows: all together, and by each choice, flag, date or label."""
        groups: dict[tuple[str, str], list[Row]] = defaultdict(list, {("", ""): rows})
        for row in rows:
            for column in row:
                kind, cell = kinds.get(column), row[column]
                is_label = kind is None and isinstance(cell, str | bool) and as_decimal(cell) is None
                if is_label or kind in ("date", "boolean", *self._config.choices):
                    groups[column, as_text(row[column])].append(row)
        for group in groups.values():
            yield "count", Decimal(len(group))
            sums: dict[str, Decimal] = defaultdict(Decimal)
            for row in group:
                for column, cell in row.items():
                    if (
                        as_decimal(cell) is not None
                        and (value := as_amount(cell, _kind_of(column, cell, kinds))) is not None
                    ):
                        sums[column] += value
            for total in sums.values():
                yield from _amount(total)

    def _in_value(self, value: JsonValue) -> Iterator[Reading]:
        return self._in_cell("", value, self._kinds)

    def _in_row(self, row: Row, kinds: dict[str, str]) -> Iterator[Reading]:
        counts = []
        for name, cell in row.items():
            yield from self._in_cell(name, cell, kinds)
            if kinds.get(name) == "integer" and isinstance(cell, int):
                counts.append((name, cell))
            if isinstance(cell, int) and _QUANTITY.search(name):  # an order's line is its price times this
                prices = (as_amount(price, kinds.get(column)) for column, price in row.items())
                yield from (fact for price in prices if price for fact in _amount(price * cell))
        for (first, number), (second, of) in product(counts, counts):
            if first != second and number <= of:
                yield "instalment", Instalment(number, of)

    def _in_cell(self, name: str, cell: JsonValue, kinds: dict[str, str]) -> Iterator[Reading]:
        if cell is None or isinstance(cell, bool) or name in self._config.database.bookkeeping:
            return
        if isinstance(cell, dict):
            yield from self._in_row(cell, kinds)
        elif isinstance(cell, list):
            for item in cell:
                yield from self._in_cell(name, item, kinds)
        elif (value := as_decimal(cell)) is None:
            yield from () if _UUID.match(as_text(cell)) else self._in_text(as_text(cell))
        else:
            yield from _typed(value, _kind_of(name, cell, kinds))

    def _in_text(self, text: str) -> Sequence[Reading]:
        return _readings_of(text, self._config.locale)


@lru_cache(4096)
def _readings_of(text: str, locale: Locale) -> Sequence[Reading]:
    """Cached, since rows repeat their dates, choices and names."""
    if iso := _ISO_DATE.fullmatch(text):
        moment = as_moment(text)
        hour: list[Reading] = (
            [("time", moment.time().replace(second=0, microsecond=0))] if isinstance(moment, datetime) else []
        )
        return [("date", DateParts(*map(int, iso.groups()))), *hour]
    readings: list[Reading] = []
    for number in read_numbers(text, locale):
        is_money = number.kind == "amount" and isinstance(number.value, Decimal)
        readings += _amount(Decimal(str(number.value))) if is_money else [(number.kind, number.value)]
    return readings


def returned_balances(evidence: Evidence) -> set[Decimal]:
    """With their signs."""
    calls = (call for turn in evidence.transcript.turns[: evidence.turn + 1] for call in turn.tool_calls)
    named = (cell for call in calls for name, cell in _fields(call.shown) if _KIND_BY_NAME["balance"].search(name))
    return {balance for balance in map(as_decimal, named) if balance is not None}


def _kind_of(name: str, cell: JsonValue, kinds: dict[str, str]) -> str:
    """Of a number: by its column, else by its field's name, else by its shape."""
    by_name = (kind for kind, pattern in _KIND_BY_NAME.items() if pattern.search(name))
    kind = kinds.get(name) or next(by_name, None)
    if kind == "cents" and "." in as_text(cell):  # a tool has turned it into whole units
        return "amount"
    if kind is None or (kind == "integer" and name not in kinds):
        return "amount" if "." in as_text(cell) else "integer"
    # A `total` without cents counts rows.
    return "integer" if name == "total" and name not in kinds and isinstance(cell, int) else kind


def _typed(value: Decimal, kind: str) -> list[Reading]:
    match kind:
        case "amount":
            return _amount(value)
        case "cents":
            return _amount(value.scaleb(-2))
        case "balance":  # "R$ 50 no vermelho" may be a balance of -50, but "-R$ 50" is never one of 50
            return [("amount", value), ("amount", abs(value))]
        case "day":
            return [("date", DateParts(day=int(value)))]
        case "id" | "percent":
            return [("id" if kind == "id" else "percent", value)]
        case "integer":
            return [("count", value)]
    return [("plain", value)]


def _amount(value: Decimal) -> list[Reading]:
    """With either sign, since replies write an expense as -R$ 45,90."""
    return [("amount", value), ("amount", value.copy_negate())]


def _magnitude(value: Value) -> Value:
    return value.copy_abs() if isinstance(value, Decimal) else value


def _fields(value: JsonValue) -> Iterator[tuple[str, JsonValue]]:
    if isinstance(value, dict):
        yield from value.items()
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _fields(item)


def _lists(value: JsonValue) -> Iterator[list[JsonValue]]:
    if isinstance(value, list):
        yield value
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _lists(item)
