"""This module makes up rows that give the totals which a tool showed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, product
from typing import Self

from lukre_lab.common.text import fold
from lukre_lab.grading.cells import as_decimal
from lukre_lab.grading.traced import NO_NAME
from lukre_lab.results.transcript import ToolCall
from lukre_lab.suite.config import Config, ToolTotals

Cells = dict[str, str]  # as a case holds them
Share = tuple[Cells, Decimal]  # what some rows have in common, and their sum
MOST_ROWS = 1000  # that are made up for one total
CENT = Decimal("0.01")


@dataclass(frozen=True)
class Total:
    """A total is what one call showed of the rows in a period."""

    tool: str
    settings: ToolTotals
    config: Config
    today: date
    period: tuple[date, date]
    filters: Cells
    count: int | None
    sums: list[Share]
    parts: dict[str, dict[str, Decimal]]  # a column -> a value -> its share of the first sum

    @classmethod
    def shown_by(cls, call: ToolCall, today: date, members: Sequence[str], config: Config) -> Self | None:
        if not ((settings := config.promote.totals.get(call.name)) and isinstance(result := call.result, dict)):
            return None
        sums = [(cells, as_decimal(result.get(name))) for name, cells in settings.sums.items()]
        period = [date.min, date.max]
        for end, name in enumerate(settings.period or ()):
            with suppress(ValueError):
                period[end] = date.fromisoformat(str(result.get(name) or call.arguments.get(name)))
        places = {name: str(number) for number, name in enumerate(members, 1)}
        parts = {
            column: {
                places.get(value, "") if column == config.promote.member_column else value: as_decimal(amount)
                or CENT * 0
                for value, amount in shares.items()
            }
            for name, column in settings.parts.items()
            if isinstance(shares := result.get(name), dict)
        }
        filters = {
            column: str(given) for name, column in settings.filters.items() if (given := call.arguments.get(name))
        }
        count, known = result.get(settings.count or ""), [(cells, value) for cells, value in sums if value is not None]
        if len(known) < len(sums):
            return None
        rows = count if isinstance(count, int) else None
        return cls(call.name, settings, config, today, (period[0], period[1]), filters, rows, known, parts)

    @property
    def table(self) -> str:
        return self.settings.table

    @property
    def width(self) -> tuple[int, timedelta]:
        return -len(self.filters), self.period[1] - self.period[0]

    def _column(self, kind: str) -> str:
        return next((name for name, each in self.config.tables[self.table].columns.items() if each == kind), "")

    def covers(self, row: Cells) -> bool:
        """A text is found by its words, and any other value whole."""
        kinds, day = self.config.tables[self.table].columns, row.get(self._column("date"), self.period[0].isoformat())
        return self.period[0].isoformat() <= day <= self.period[1].isoformat() and all(
            all(word in fold(row.get(column, "")) for word in fold(wanted).split())
            if kinds[column] == "text"
            else row.get(column) == wanted
            for column, wanted in self.filters.items()
        )

    def _sum(self, rows: Sequence[Cells], having: Mapping[str, str]) -> Decimal:
        amount = self._column("amount")
        alike = (row for row in rows if all(row.get(column, "") == value for column, value in having.items()))
        return sum((Decimal(row.get(amount, 0)) for row in alike), Decimal(0))

    def is_given_by(self, rows: Sequence[Cells]) -> bool:
        rows, first = list(filter(self.covers, rows)), self.sums[0][0]
        parts = ((first | {c: v}, share) for c, shares in self.parts.items() for v, share in shares.items())
        is_summed = all(self._sum(rows, having) == value for having, value in chain(self.sums, parts))
        return is_summed and self.count in (None, len(rows))

    def rows_to_add(self, rows: Sequence[Cells], settled: Sequence[Self]) -> list[Cells]:
        """They change none of the `settled` totals. Where that cannot be done, there are none."""
        rows = list(filter(self.covers, rows))
        shares = [(having, value - self._sum(rows, having)) for having, value in self.sums]
        first, others = shares[:1], shares[1:]
        for column, parts in self.parts.items():
            left = {value: share - self._sum(rows, self.sums[0][0] | {column: value}) for value, share in parts.items()}
            first = list(_divided(first, column, left))
        placed = [(self._placed(having, settled), value) for having, value in (*first, *others) if value > 0]
        shares = [(cells, value) for cells, value in placed if cells is not None]
        pieces = _pieces([value for _, value in shares], min((self.count or 0) - len(rows), MOST_ROWS))
        return [
            {column: cell for column, cell in cells.items() if cell} | {self._column("amount"): f"{amount:.2f}"}
            for (cells, _), amounts in zip(shares, pieces, strict=True)
            for amount in amounts
        ]

    def _placed(self, having: Cells, settled: Sequence[Self]) -> Cells | None:
        """Finds a day, and values for the columns that are still open, which no other total covers."""
        table, fixed = self.config.tables[self.table], self.filters | having
        others = [total for total in settled if total.table == self.table]
        edges = [self.today, *self.period, *(e for t in others for e in _days_around(t.period))]
        days = [day for day in edges if self.period[0] <= day <= self.period[1] and date.min < day < date.max]
        options = {self._column("date"): [day.isoformat() for day in sorted(days, key=self._oddness)]}
        for column in {column for total in others for column in total.filters} - fixed.keys():
            options[column] = self.config.choices.get(table.columns[column], [NO_NAME])[::-1]
        options.pop("", None)
        base = table.sample | table.defaults | ({name: NO_NAME} if (name := self._column("text")) else {}) | fixed
        rows = (base | dict(zip(options, values, strict=True)) for values in product(*options.values()))
        return next((row for row in rows if not any(total.covers(row) for total in others)), None)

    def _oddness(self, day: date) -> tuple[bool, bool, timedelta]:
        """A day in the future is the last choice, and then today, on which a reply may expect to find nothing."""
        return day > self.today, day == self.today, abs(day - self.today)


def _days_around(period: tuple[date, date]) -> Iterator[date]:
    for day, step in zip(period, (-1, 1), strict=True):
        if date.min < day < date.max:
            yield day + timedelta(step)


def _divided(shares: Sequence[Share], column: str, left: dict[str, Decimal]) -> Iterator[Share]:
    """Gives each share a value of the column, so that each value gets what is left of it. Few shares are split."""
    for having, amount in sorted(shares, key=lambda share: -share[1]):
        while amount > 0 and (room := [value for value in left if left[value] > 0]):
            fitting = [value for value in room if left[value] >= amount]
            value = min(fitting, key=left.__getitem__) if fitting else max(room, key=left.__getitem__)
            part = min(amount, left[value])
            left[value], amount = left[value] - part, amount - part
            yield having | {column: value}, part


def _pieces(amounts: Sequence[Decimal], count: int) -> list[list[Decimal]]:
    """Splits the amounts into `count` in all, or into one each if that is more."""
    rows = [1] * len(amounts)
    for _ in range(count - len(amounts) if amounts else 0):
        at = max(range(len(amounts)), key=lambda at: amounts[at] / (rows[at] + 1))
        rows[at] += amounts[at] >= CENT * (rows[at] + 1)
    cents = (divmod(int(amount / CENT), number) for amount, number in zip(amounts, rows, strict=True))
    return [
        [CENT * (each + (n < more)) for n in range(number)] for (each, more), number in zip(cents, rows, strict=True)
    ]
