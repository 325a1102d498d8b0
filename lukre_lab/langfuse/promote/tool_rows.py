"""The rows in a tool's result, found where `lab.toml` says that they are."""

from collections.abc import Iterator, Sequence
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lukre_lab.common.errors import SetupError
from lukre_lab.langfuse.promote.turns import SeenCall, SeenTurn
from lukre_lab.suite.config import Config
from lukre_lab.suite.faults import unknown

Row = dict[str, Any]


def check_settings(config: Config) -> None:
    settings = config.promote
    try:
        ZoneInfo(settings.time_zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        cause = f"{settings.time_zone!r} is not a time zone, such as America/Sao_Paulo"
        raise SetupError(f"lab.toml: promote.time_zone: {cause}") from None
    named = [(f"tools.{name}", tool.table) for name, tool in settings.tools.items()]
    named += [("links", table) for link in settings.links for table in (link.table, link.target)]
    for key, table in named:
        if table not in config.tables:
            raise SetupError(f"lab.toml: promote.{key}: {unknown('table', table, config.tables)}")
    for link in settings.links:
        if link.column not in (columns := config.tables[link.table].columns):
            raise SetupError(f"lab.toml: promote.links: {unknown('column', link.column, columns)}")


def failed(call: SeenCall, config: Config) -> bool:
    result, failure = call.result, config.service.failure
    return isinstance(result, dict) and (
        set(result) == {"error"} or (bool(failure) and failure.items() <= result.items())
    )


def rows_of(call: SeenCall, config: Config) -> list[Row]:
    tool = config.promote.tools.get(call.name)
    if tool is None or failed(call, config):
        return []
    found = call.result
    for key in filter(None, tool.rows.split(".")):
        found = found.get(key) if isinstance(found, dict) else None
    key = config.tables[tool.table].key
    return [row for row in (found if isinstance(found, list) else [found]) if isinstance(row, dict) and key in row]


def member_of(row: Row, config: Config) -> str:
    return str(row.get(config.promote.member_field or "") or "")


def members_in(turns: Sequence[SeenTurn], config: Config) -> list[str]:
    """Those who spoke, then those whom rows belong to."""
    owners = (member_of(row, config) for _, _, row in all_rows(turns, config))
    return list(dict.fromkeys(filter(None, [*(turn.member for turn in turns), *owners])))


def all_rows(turns: Sequence[SeenTurn], config: Config) -> Iterator[tuple[SeenTurn, SeenCall, Row]]:
    return ((turn, call, row) for turn in turns for call in turn.calls for row in rows_of(call, config))
