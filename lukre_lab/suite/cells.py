"""This module gives a typed cell the canonical text for its column's kind."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, time

from lukre_lab.common.amounts import parse_amount
from lukre_lab.common.text import fold
from lukre_lab.suite.case import REF_CELL
from lukre_lab.suite.config import Config
from lukre_lab.suite.problems import Place, quoted, unknown
from lukre_lab.suite.scalars import typed

_ISO_DATE = re.compile(r"(?P<year>[0-9]{4})-(?P<month>[0-9]{1,2})-(?P<day>[0-9]{1,2})")
_DAY_FIRST = re.compile(r"(?P<day>[0-9]{1,2})/(?P<month>[0-9]{1,2})/(?P<year>[0-9]{4})")
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}")
_BOOLEANS = dict.fromkeys(("true", "yes", "sim", "si"), "true") | dict.fromkeys(("false", "no", "nao"), "false")


def canonical(text: str, kind: str, config: Config) -> str:
    """`kind` is a ColumnKind or a key of `config.choices`. Raises ValueError with the cause."""
    if kind == "text" or REF_CELL.fullmatch(text):
        return text
    if kind == "json":
        return as_json(text)
    text = text.strip()
    if kind in config.choices:
        if text not in config.choices[kind]:
            raise ValueError(unknown("choice", text, config.choices[kind]))
        return text
    if kind == "amount":
        return str(parse_amount(text))
    if kind == "cents" and not _WHOLE.fullmatch(text):  # "$149.98" is 14998
        if not re.search(r"\$|[.,]\d\d$", text) or (cents := parse_amount(text) * 100) % 1:
            raise ValueError(f"{quoted(text)} is not a number of cents; write 14998 or $149.98")
        return str(int(cents))
    if kind == "number":
        if not re.fullmatch(r"-?[0-9]{1,24}([.,][0-9]{1,24})?", text) or ("," in text and config.locale == "en-US"):
            raise ValueError(f"{quoted(text)} is not a number; write it like 1.5")
        return text.replace(",", ".")
    if kind == "timestamp":
        return _timestamp(text, config.locale)
    if kind == "date":
        return parse_date(text, config.locale).isoformat()
    if kind == "boolean":
        if fold(text) not in _BOOLEANS:
            raise ValueError(f"{quoted(text)} is neither true nor false")
        return _BOOLEANS[fold(text)]
    if not _WHOLE.fullmatch(text):
        if kind == "id" and text:  # a service may use UUIDs
            return text
        raise ValueError(f"{quoted(text)} is not a whole number")
    if kind == "day" and not 1 <= int(text) <= 31:
        raise ValueError(f"{text} is not a day of the month")
    return str(int(text))


def checked_cell(text: str, kind: str, config: Config, name: str, place: Place) -> str:
    """Like `canonical`, but reports a problem at `place` and carries on."""
    try:
        return canonical(text, kind, config)
    except ValueError as error:
        place.report(f"{name}: {error}")
        return text


def as_json(value: object) -> str:
    """Writes a YAML value as JSON. Text that is a JSON object, list or string already is taken as it is."""
    with suppress(ValueError):
        if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
            return json.dumps(json.loads(value), ensure_ascii=False, sort_keys=True)
    return json.dumps(typed(value), ensure_ascii=False, sort_keys=True)


def _timestamp(text: str, locale: str) -> str:
    """One with no offset is in the workspace's time zone, and a bare date stands for the whole day."""
    day, _, hour = text.replace("T", " ", 1).partition(" ")
    if not (hour := hour.strip()):
        return parse_date(day, locale).isoformat()
    try:
        padded = re.sub(r"^(?=\d:)", "0", hour.replace(" ", ""))
        return datetime.combine(parse_date(day, locale), time.fromisoformat(padded)).isoformat()
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a time; write it like 2026-03-17 19:30") from None


def looks_like_date(text: str) -> bool:
    return bool(_ISO_DATE.fullmatch(text) or _DAY_FIRST.fullmatch(text))


def parse_date(text: str, locale: str) -> date:
    day_first = locale != "en-US"
    parts = _ISO_DATE.fullmatch(text) or (day_first and _DAY_FIRST.fullmatch(text))
    if not parts:
        forms = "2026-03-17 or 17/03/2026" if day_first else "2026-03-17"
        raise ValueError(f"{quoted(text)} is not a date; write it like {forms}")
    try:
        return date(int(parts["year"]), int(parts["month"]), int(parts["day"]))
    except ValueError:
        raise ValueError(f"{text!r} is not a day of the calendar") from None
