"""This module compares expected cells and rows with actual ones, and puts them into words."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from typing import TypeVar

from pydantic import JsonValue

from lukre_lab.common.amounts import format_amount
from lukre_lab.common.text import fold
from lukre_lab.suite.case import REF_CELL, Cell, Matcher
from lukre_lab.suite.config import Locale

_DECIMAL = re.compile(r"-?\d{1,24}(?:\.\d{1,24})?")
_MOMENT = re.compile(r"(?P<day>\d{4}-\d\d-\d\d[T ])?\d\d:\d\d[\d:.+Z-]{0,20}")
_MAX_SHOWN = 80
E = TypeVar("E")
A = TypeVar("A")


def as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_decimal(value: JsonValue) -> Decimal | None:
    """A number as programs write it, in JSON or in a string."""
    if isinstance(value, bool | list | dict | None):
        return None
    text = str(value)
    return Decimal(text) if _DECIMAL.fullmatch(text) else None


def as_moment(value: JsonValue) -> datetime | time | None:
    """A timestamp or a time of day in ISO form, which has many spellings: 19:30 is stored as 19:30:00."""
    if isinstance(value, str) and (match := _MOMENT.fullmatch(value)):
        with suppress(ValueError):
            return datetime.fromisoformat(value) if match["day"] else time.fromisoformat(value)
    return None


def accepts(cell: Cell, value: JsonValue, kind: str | None) -> bool:
    """`kind` is that of the value's column. Without one, numbers still compare as numbers."""
    if isinstance(cell, Matcher):
        if cell.one_of is not None:
            return any(accepts(option, value, kind) for option in cell.one_of)
        if cell.contains is not None:
            return value is not None and fold(cell.contains) in fold(as_text(value))
        return cell.holds is None or _holds(json.loads(cell.holds, parse_float=str), value)
    if cell is None or value is None:
        return cell is None and value is None
    if kind == "json" and not REF_CELL.fullmatch(cell):
        return _holds(json.loads(cell, parse_float=str), value)
    if (moment := as_moment(cell)) is not None:
        stored = as_moment(value)
        is_local = kind == "timestamp" and not moment.tzinfo  # such a column is read in the workspace's time zone
        return moment == (stored.replace(tzinfo=None) if stored and is_local else stored)
    if kind == "timestamp":
        return as_text(value)[:10] == cell
    if kind == "text":
        return fold(cell).split() == fold(as_text(value)).split()
    number = as_decimal(cell)
    return cell == as_text(value) or (number is not None and number == as_decimal(value))


def _holds(wanted: JsonValue, value: JsonValue) -> bool:
    """An object may have further keys, and a matcher may stand for any part."""
    match wanted:
        case {"one_of": list(options), **rest} if not rest:
            return any(_holds(option, value) for option in options)
        case {"contains": str(text), **rest} if not rest:
            return value is not None and fold(text) in fold(as_text(value))
        case {"any": True, **rest} if not rest:
            return True
        case dict():
            if not (wanted and isinstance(value, dict)):
                return wanted == value
            return all(_holds(part, value.get(key)) for key, part in wanted.items())
        case list():
            return isinstance(value, list) and len(value) == len(wanted) and all(map(_holds, wanted, value))
        case bool() | None:
            return wanted is value
    if value is None or isinstance(value, bool | list | dict):
        return False
    is_a_number = as_decimal(wanted) is not None and not re.match(r"0\d", as_text(wanted))  # 02139 is a code
    return accepts(as_text(wanted), value, None if is_a_number else "text")


def stray_keys(cell: Cell, before: JsonValue, after: JsonValue) -> list[str]:
    """An update that names a part of a JSON object must not change or drop the rest."""
    wanted = json.loads(cell.holds) if isinstance(cell, Matcher) and cell.holds else None
    return list(_stray_keys(wanted, before, after))


def _stray_keys(wanted: JsonValue, before: JsonValue, after: JsonValue) -> Iterator[str]:
    if not (wanted and isinstance(wanted, dict) and isinstance(before, dict) and isinstance(after, dict)):
        return
    for key in () if len(wanted) == 1 and wanted.keys() <= {"one_of", "contains", "any"} else before:
        if key in wanted:
            yield from (f"{key}.{inner}" for inner in _stray_keys(wanted[key], before[key], after.get(key)))
        elif key not in after or (after[key] != before[key] and not isinstance(as_moment(after[key]), datetime)):
            yield key  # a timestamp may be the service's own note of the change


def as_amount(value: JsonValue, kind: str | None) -> Decimal | None:
    """Returns money in whole units, whichever way its column keeps it."""
    number = as_decimal(value) if kind in ("amount", "cents") else None
    return number.scaleb(-2) if number is not None and kind == "cents" else number


def show(value: Matcher | JsonValue, kind: str | None, locale: Locale) -> str:
    if isinstance(value, Matcher):
        if value.one_of is not None:
            return " or ".join(show(option, kind, locale) for option in value.one_of)
        if value.holds is not None:
            return one_line(value.holds)
        return "anything" if value.contains is None else f'text with "{value.contains}"'
    if value is None:
        return "nothing"
    if kind == "amount" and (amount := as_decimal(value)) is not None:
        return format_amount(amount, locale)
    if kind == "cents" and (amount := as_amount(value, kind)) is not None:
        return f"{value} ({format_amount(amount, locale)})"
    text = one_line(as_text(value))
    return f'"{text}"' if kind == "text" else text


def one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_SHOWN else text[: _MAX_SHOWN - 1] + "…"


def maximum_matching(expected: Sequence[E], actual: Sequence[A], fits: Callable[[E, A], bool]) -> dict[int, int]:
    """Returns as many pairs as can be made, as index in `expected` -> index in `actual`.

    Greedy matching would let a loose expectation take the only thing that a strict one accepts.
    """
    options = [[at for at, item in enumerate(actual) if fits(wanted, item)] for wanted in expected]
    pairs: dict[int, int] = {}
    for start in range(len(expected)):
        _augment(start, options, pairs)
    return pairs


def _augment(start: int, options: list[list[int]], pairs: dict[int, int]) -> None:
    """Gives `start` a partner, if moving others along a chain frees one."""
    owners = {item: owner for owner, item in pairs.items()}
    reached_from: dict[int, int] = {}
    queue = deque([start])
    while queue:
        seeker = queue.popleft()
        for item in options[seeker]:
            if item in reached_from:
                continue
            reached_from[item] = seeker
            if item in owners:
                queue.append(owners[item])
                continue
            freed: int | None = item
            while freed is not None:
                taker = reached_from[freed]
                pairs[taker], freed = freed, pairs.get(taker)
            return
