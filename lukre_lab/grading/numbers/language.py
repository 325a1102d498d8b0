"""This module holds each locale's words for numbers and days, and the type of a number that was found in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from lukre_lab.common.text import fold
from lukre_lab.suite.config import Locale

# `plain` has nothing to say what it is: the 45 of "gastei 45" and the 3 of "3 gastos".
Kind = Literal["amount", "plain", "count", "percent", "id", "date", "time", "instalment", "days"]
_SPAN = re.compile(r"\b(\d{1,3}) (?:dias|days)\b")
_MONTHS = re.compile(r"\b(?:meses|months|trimestre|semestre|quarter)\b")


@dataclass(frozen=True)
class Language:
    """This holds one locale's words and conventions for numbers and dates."""

    code: str  # as text2num names it
    decimal_mark: str
    month_first: bool
    months: list[str]
    weekdays: list[str]  # from Monday
    near_days: dict[str, int]  # pattern -> days from today
    last_month: str  # this and the next: patterns
    next_month: str
    articles: tuple[str, ...]  # words that text2num reads as numbers, though alone they seldom are


def _words(text: str) -> list[str]:
    return text.split()


LANGUAGES: dict[Locale, Language] = {
    "pt-BR": Language(
        code="pt",
        decimal_mark=",",
        month_first=False,
        months=_words("janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro"),
        weekdays=_words("segunda terca quarta quinta sexta sabado domingo"),
        near_days={"ante?ontem|antes de ontem": -2, "onte[mn]?": -1, "amanha": 1, "depois de amanha": 2},
        last_month="mes (?:passado|anterior)|ultimo mes",
        next_month="mes que vem|proximo mes",
        articles=("um", "uma"),
    ),
    "en-US": Language(
        code="en",
        decimal_mark=".",
        month_first=True,
        months=_words("january february march april may june july august september october november december"),
        weekdays=_words("monday tuesday wednesday thursday friday saturday sunday"),
        near_days={
            "day before yesterday": -2,
            "yesterday|last night": -1,
            "tomorrow": 1,
            "after tomorrow": 2,
        },
        last_month="(?:last|previous) month",
        next_month="next month",
        articles=("one", "o", "oh"),
    ),
    "es": Language(
        code="es",
        decimal_mark=",",
        month_first=False,
        months=_words("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"),
        weekdays=_words("lunes martes miercoles jueves viernes sabado domingo"),
        near_days={"anteayer|antier": -2, "ayer|anoche": -1, "manana": 1, "pasado manana": 2},
        last_month="mes (?:pasado|anterior)",
        next_month="mes que viene|proximo mes",
        articles=("un", "una", "uno"),
    ),
}

CURRENCY_SIGNS = {"pt-BR": "R$ ", "en-US": "$", "es": "$"}

# Patterns that no two locales disagree on. Markup is read as space, so a gap may be a few characters.
GAP = r"[ \xa0]{0,4}"
CURRENCY = r"(?:r ?\$|us\$|\$|€|£|brl|usd|eur|rs(?= ?\d))"
MONEY_UNIT = r"(?:reais|real|contos?|pilas?|paus?|mangos?|dolar(?:es)?|dollars?|bucks?|euros?|pesos?|brl|usd|eur)\b"
CENT_UNIT = r"(?:centavos?|centimos?|cents?)\b"
AND = r"(?:e|and|y|con|com)"
MULTIPLIERS = {
    **dict.fromkeys(["k", "mil", "thousand"], 1_000),
    **dict.fromkeys(["mi", "milhao", "milhoes", "million", "millon", "millones"], 1_000_000),
    **dict.fromkeys(["bi", "bilhao", "bilhoes", "billion"], 1_000_000_000),
}


class DateParts(NamedTuple):
    """These are the parts of a date that were written."""

    year: int | None = None
    month: int | None = None
    day: int | None = None

    @classmethod
    def of(cls, day: date) -> "DateParts":
        return cls(day.year, day.month, day.day)


class Instalment(NamedTuple):
    """An instalment is one payment's place in a series, such as 2 of 10."""

    number: int
    of: int


Value = Decimal | DateParts | time | Instalment
Reading = tuple[Kind, Value]


@dataclass(frozen=True)
class Number:
    """This is a number that was found in a text, with its kind and its position."""

    kind: Kind
    value: Value
    span: tuple[int, int]
    also: tuple[Reading, ...] = ()  # less likely readings: 1/3 is an instalment, or the first of March
    spelled: bool = False  # written in words

    @property
    def readings(self) -> tuple[Reading, ...]:
        return ((self.kind, self.value), *self.also)


def month_start(today: date, months_on: int) -> date:
    year, month = divmod(today.year * 12 + today.month - 1 + months_on, 12)
    return date(year, month + 1, 1)


def named_days(said: str, today: date, language: Language) -> Iterator[date]:
    text = fold(said)
    offsets = [days for pattern, days in language.near_days.items() if _mentions(text, pattern)]
    for weekday, name in enumerate(language.weekdays):
        if _mentions(text, name):
            ahead = (weekday - today.weekday()) % 7
            offsets += [ahead, ahead - 7]
    return (today + timedelta(days) for days in offsets)


def named_months(said: str, today: date, language: Language) -> Iterator[date]:
    """The first day of each. A month's name may mean the last one or the next."""
    text = fold(said)
    offsets = [on for on, name in ((-1, language.last_month), (1, language.next_month)) if _mentions(text, name)]
    for month, name in enumerate(language.months, 1):
        if _mentions(text, name):
            ahead = (month - today.month) % 12
            offsets += [ahead, ahead - 12] if ahead else [0]
    return (month_start(today, months) for months in offsets)


def period_bounds(said: str, today: date, language: Language) -> Iterator[date]:
    """Where the periods that a question may be about begin and end."""
    text = fold(said)
    recent = [month_start(today, -back) for back in range(13 if _MONTHS.search(text) else 1)]
    for first in (*recent, *named_months(said, today, language)):
        yield from (first, month_start(first, 1) - timedelta(1))
        if _mentions(text, "quinzena|quincena"):
            yield from (first.replace(day=15), first.replace(day=16))
    for year in (today.year - 1, today.year):
        yield from (date(year, 1, 1), date(year, 12, 31))
    back = [int(days) - inclusive for days in _SPAN.findall(text) for inclusive in (0, 1)]
    if _mentions(text, "semana|week|weekend|fds"):
        # This week and the last, from Sunday or Monday; the last weekend; the last seven days.
        back += [today.weekday() + days for days in (-6, -5, 0, 1, 2, 7, 8)] + [6, 7]
    yield from (today - timedelta(days) for days in back)


def _mentions(text: str, pattern: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", text))
