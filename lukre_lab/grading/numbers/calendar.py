"""The days and periods that a member names without digits: "ontem", "sexta", "mês passado"."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from lukre_lab.common.text import fold
from lukre_lab.grading.numbers.language import Language

_SPAN = re.compile(r"\b(\d{1,3}) (?:dias|days)\b")
_MONTHS = re.compile(r"\b(?:meses|months|trimestre|semestre|quarter)\b")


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
