"""Reads the chat adapter's record of a tool call."""

from typing import Any

from lukre_lab.common.tool_names import plain_tool_name, tool_prefix
from lukre_lab.common.tool_results import parsed, result_parts
from lukre_lab.results.transcript import ToolCall
from lukre_lab.stack.errors import StackFault
from lukre_lab.suite.config import Service

MAX_DEPTH = 32


def read_tool_call(record: dict[str, Any], service: Service) -> ToolCall:
    """Hermes shows an `isError` result as {"error": text}. Its own tools' results have no wrapping."""
    result, structured = parsed(record.get("result")), None
    refused = isinstance(result, dict) and bool(result.get("error"))
    if record["name"].startswith(tool_prefix(service.name)):
        if refused and not record.get("answered"):
            raise StackFault(f"a tool call never reached the service: {result['error']}")
        result, structured = result_parts(result)
    return ToolCall(
        name=plain_tool_name(record["name"]),
        arguments={name: _storable(value) for name, value in record["arguments"].items()},
        result=_storable(result),
        structured=_storable(structured),
        ok=not refused and not _reports_failure(result, service) and not _reports_failure(structured, service),
        started_at=record["started_at"],
        seconds=record["seconds"],
    )


def _reports_failure(result: Any, service: Service) -> bool:
    """In a list, which may be prose beside data, every object must say so: one failed item is no failed call."""
    objects = [part for part in (result if isinstance(result, list) else [result]) if isinstance(part, dict)]
    return bool(service.failure and objects) and all(service.failure.items() <= part.items() for part in objects)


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
