"""Reads the chat adapter's record of a tool call."""

from typing import Any

from lukre_lab.common.tool_names import plain_tool_name, tool_prefix
from lukre_lab.common.tool_results import parsed, tool_result
from lukre_lab.results.transcript import ToolCall
from lukre_lab.stack.errors import StackFault
from lukre_lab.suite.config import Service

MAX_DEPTH = 32


def read_tool_call(record: dict[str, Any], service: Service) -> ToolCall:
    """Hermes wraps a result as {"result": text}, and an `isError` one as {"error": text}."""
    result = parsed(record.get("result"))
    refused = isinstance(result, dict) and "error" in result
    if refused and record["name"].startswith(tool_prefix(service.name)) and not record.get("answered"):
        raise StackFault(f"a tool call never reached the service: {result['error']}")
    if isinstance(result, dict) and not refused:
        result = tool_result(result)
    reports_failure = bool(service.failure) and isinstance(result, dict) and service.failure.items() <= result.items()
    return ToolCall(
        name=plain_tool_name(record["name"]),
        arguments={name: _storable(value) for name, value in record["arguments"].items()},
        result=_storable(result),
        ok=not refused and not reports_failure,
        started_at=record["started_at"],
        seconds=record["seconds"],
    )


def _storable(value: Any, depth: int = 0) -> Any:
    """What JSON readers choke on is kept as text."""
    if isinstance(value, dict | list) and depth >= MAX_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {_storable(name): _storable(part, depth + 1) for name, part in value.items()}
    if isinstance(value, list):
        return [_storable(part, depth + 1) for part in value]
    if isinstance(value, int | float) and not abs(value) < 2**63:
        return str(value)
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
