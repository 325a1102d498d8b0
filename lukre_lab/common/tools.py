"""This module reads the names and results of MCP tools, as agents and traces record them."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

MAX_BLOCKS = 10_000
_BLOCK_OPENING = re.compile(r"^[{\[]", re.MULTILINE)
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=str)


def tool_prefix(server: str) -> str:
    return f"mcp__{_respelt(server)}__"


def plain_tool_name(name: str) -> str:
    """One name for a tool, whether it is written as its server declares it or as Hermes offers it."""
    return _respelt(name.split("__", 2)[-1] if name.startswith("mcp__") else name)


def _respelt(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def parsed(value: object) -> Any:
    """Decimals stay text, to the cent. Whatever is not JSON text comes back as it is."""
    try:
        return _DECODER.decode(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def tool_result(recorded: object) -> Any:
    """An MCP tool's own result as one value: its data, where its text is only prose."""
    result, structured = result_parts(recorded)
    return result if structured is None or isinstance(result, dict | list) else structured


def result_parts(recorded: object) -> tuple[Any, Any]:
    """An MCP tool's result, and its structured content if that says anything else.

    Hermes shows `{"result": text}`, `{"result": structured}` or `{"result": text, "structuredContent": structured}`.
    """
    shown = parsed(recorded)
    if not isinstance(shown, dict) or "result" not in shown:
        return shown, None
    result, structured = _content(shown["result"]), _content(shown.get("structuredContent"))
    return result, None if structured == result else structured


def _content(value: object) -> Any:
    if isinstance(value, dict) and value.keys() == {"result"}:  # how the MCP SDK wraps what is no object
        value = value["result"]
    return _blocks(whole) if isinstance(whole := parsed(value), str) else whole


def _blocks(text: str) -> Any:
    """Hermes joins a result's blocks with line breaks. Those that are JSON are read, and prose stays text."""
    blocks: list[Any] = []
    done = 0
    for opening in islice(_BLOCK_OPENING.finditer(text), MAX_BLOCKS):
        if opening.start() >= done:
            with suppress(ValueError, RecursionError):
                value, end = _DECODER.raw_decode(text, opening.start())
                if text[end : end + 1] in ("", "\n"):
                    blocks += [*filter(None, [text[done : opening.start()].strip()]), value]
                    done = end
    return [*blocks, *filter(None, [text[done:].strip()])] if blocks else text
