"""Reads the JSON text in which tools' arguments and results travel."""

import json
from typing import Any


def parsed(value: object) -> Any:
    """Decimals stay text, to the cent. Whatever is not JSON text comes back as it is."""
    try:
        return json.loads(value, parse_float=str, parse_constant=str) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def tool_result(recorded: object) -> Any:
    """The tool's own result, out of Hermes' `{"result": "<JSON text>"}`."""
    result = parsed(recorded)
    return parsed(result["result"]) if isinstance(result, dict) and "result" in result else result
