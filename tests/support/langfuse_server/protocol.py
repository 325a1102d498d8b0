"""What the stand-in's endpoints share: refusals, times, filters and paging."""

import base64
import json
from datetime import UTC, datetime, timedelta

PROJECT = "proj"


class Refusal(Exception):
    def __init__(self, status, **body):
        self.status, self.body = status, body


def require(condition, field, message):
    if not condition:
        raise Refusal(400, message="Invalid request data", error=[{"path": [field], "message": message}])


def not_found(message):
    return Refusal(404, message=message, error="LangfuseNotFoundError")


def iso(moment):
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def moment_of(text, field="timestamp"):
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        moment = None
    require(moment and moment.tzinfo, field, "Invalid ISO datetime")
    return moment


class Clock:
    """Never gives the same millisecond twice, so that order is certain."""

    def __init__(self):
        self.last = datetime.now(UTC)

    def __call__(self):
        self.last = max(datetime.now(UTC), self.last + timedelta(milliseconds=1))
        return iso(self.last)


def parsed(value):
    """Text that holds JSON becomes that JSON, as the server does with values at the top."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def accept_only(query, *names):
    """Stricter than the server: a filter that the stand-in ignored would make a test prove nothing."""
    for name in query:
        require(name in (*names, "limit", "cursor", "fields"), name, "The stand-in does not know this parameter")


def groups_of(query, default):
    return set(",".join(query.getall("fields", [default])).split(","))


def matching(rows, query, **columns):
    """Keeps rows whose column is among the values of the parameter that maps to it."""
    for parameter, column in columns.items():
        if parameter in query:
            values = query.getall(parameter)
            wanted = {*values, *",".join(values).split(",")}
            rows = [row for row in rows if _as_text(row.get(column)) in wanted]
    return rows


def _as_text(value):
    return json.dumps(value) if isinstance(value, bool) else value


def between(rows, query, column, start, end):
    if start in query:
        rows = [row for row in rows if moment_of(row[column]) >= moment_of(query[start], start)]
    if end in query:
        rows = [row for row in rows if moment_of(row[column]) < moment_of(query[end], end)]
    return rows


def limit_of(query, most):
    limit = int(query.get("limit", 50))
    require(limit <= most, "limit", f"Too big: expected number to be <={most}")
    return limit


def cursor_page(rows, query, most, key):
    """Newest first. The cursor is the last row's key, so a duplicate of that row is passed over."""
    limit = limit_of(query, most)
    rows = sorted(rows, key=key, reverse=True)
    if "cursor" in query:
        last = tuple(json.loads(base64.b64decode(query["cursor"])))
        rows = [row for row in rows if key(row) < last]
    more = len(rows) > limit
    return rows[:limit], {
        "cursor": base64.b64encode(json.dumps(key(rows[limit - 1])).encode()).decode()
    } if more else {}
