"""Reads what the user typed: a trace, a score, a period."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs

from lukre_lab.common.errors import SetupError

TRACE_ID = r"[A-Za-z0-9_-]{1,100}"
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def trace_id_in(typed: str) -> str:
    """The id itself, or the one in a link to a trace's page or to a list with that trace open."""
    path, _, query = typed.strip().partition("#")[0].partition("?")
    parameters = parse_qs(query)
    found = [*parameters.get("traceId", ()), *re.findall("/traces?/([^/]+)", path), *parameters.get("peek", ()), path]
    if not re.fullmatch(TRACE_ID, found[0]):
        raise SetupError(f"{typed!r} is neither a trace's id nor a link to a trace.")
    return found[0].lower() if re.fullmatch("[0-9A-F]{32}", found[0]) else found[0]


def score_in(typed: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in typed.partition("="))
    if not name or not value:
        raise SetupError(f"--score takes NAME=VALUE, such as helpful=false, not {typed!r}.")
    return name, value


def start_of(period: str) -> datetime:
    parts = re.fullmatch(r"([1-9][0-9]{0,3}) ?([mhdw])", period.strip().lower())
    if not parts:
        raise SetupError(f"--since takes a period such as 90m, 12h, 7d or 2w, not {period!r}.")
    return datetime.now(UTC) - timedelta(**{_UNITS[parts[2]]: int(parts[1])})
