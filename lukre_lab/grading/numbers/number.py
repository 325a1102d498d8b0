"""A number found in a text, and the ways to read it."""

from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from typing import Literal, NamedTuple

# `plain` has nothing to say what it is: the 45 of "gastei 45" and the 3 of "3 gastos".
Kind = Literal["amount", "plain", "count", "percent", "id", "date", "time", "instalment", "days"]


class DateParts(NamedTuple):
    """As much of a date as was written."""

    year: int | None = None
    month: int | None = None
    day: int | None = None

    @classmethod
    def of(cls, day: date) -> "DateParts":
        return cls(day.year, day.month, day.day)


class Instalment(NamedTuple):
    number: int
    of: int


Value = Decimal | DateParts | time | Instalment
Reading = tuple[Kind, Value]


@dataclass(frozen=True)
class Number:
    kind: Kind
    value: Value
    span: tuple[int, int]
    also: tuple[Reading, ...] = ()  # less likely readings: 1/3 is an instalment, or the first of March
    spelled: bool = False  # written in words

    @property
    def readings(self) -> tuple[Reading, ...]:
        return ((self.kind, self.value), *self.also)
