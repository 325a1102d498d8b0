"""This module reads the lists, amounts and dates that people type in cells."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from unicodedata import normalize

from lukre_lab.common.amounts import parse_amount
from lukre_lab.suite.problems import quoted

_TIME = r"(?:[ T]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})" + _TIME)
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)" + _TIME)
_QUOTED = re.compile(r'("[^"]*"|“[^“”]*”)')


def split_list(text: str, separators: Iterable[str] = ("\n", r"[;|]", r"(?<!\d),|,(?!\d)")) -> list[str]:
    """Splits at the first kind of separator that the text has outside quotes. A comma between digits is none."""
    if text.startswith("[") and text.endswith("]"):
        with suppress(ValueError, RecursionError):
            items = json.loads(text, parse_float=str, parse_int=str)
            if all(isinstance(item, str) for item in items):
                return [item for item in items if item.strip()]
        if text.startswith("['") and text.endswith("']"):  # as pandas writes a list
            return [item for item in re.split(r"', *'", text[2:-2]) if item.strip()]
    masked = _QUOTED.sub(lambda match: "x" * len(match[0]), text)
    cuts = next((found for each in separators if (found := [m.start() for m in re.finditer(each, masked)])), [])
    parts = [text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]
    parts = [part[1:-1] if _QUOTED.fullmatch(part) else part for part in parts]
    return [part for part in parts if part.strip()]


def amount(text: str) -> str:
    """Also reads full-width digits, and a spreadsheet's `3.0E+01`. Raises ValueError with the cause."""
    text = normalize("NFKC", text)
    if re.fullmatch(r"-?[0-9](?:[.,][0-9]{1,20})?[eE][-+]?[0-9]{1,2}", text):
        text = f"{Decimal(text.replace(',', '.')).normalize():f}"
    return str(parse_amount(text))


def day_comes_first(column: Iterable[str]) -> bool | None:
    """None if no date of the column settles it, or if they disagree."""
    pairs = [(int(parts[1]), int(parts[2])) for text in column if (parts := _YEAR_LAST.fullmatch(text))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def iso_date(text: str, day_first: bool | None) -> str:
    """Raises ValueError with the cause."""
    if parts := _YEAR_FIRST.fullmatch(text):
        year, month, day = map(int, parts.groups())
    elif parts := _YEAR_LAST.fullmatch(text):
        day, month, year = map(int, parts.groups())
        year += 2000 if year < 100 else 0
        if day_first is None and day != month and max(day, month) <= 12:
            raise ValueError(f"{quoted(text)} could have the day or the month first; write it like 2026-03-17")
        if day_first is False or month > 12:
            day, month = month, day
    else:
        raise ValueError(f"{quoted(text)} is not a date; write it like 2026-03-17")
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a day of the calendar") from None
