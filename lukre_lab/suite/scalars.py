"""Cases are read with every scalar as text. Inside JSON, one that had no quotes gets its type back."""

import json
import re
from datetime import date
from decimal import Decimal
from typing import Any

LITERAL = re.compile(r"true|false|True|False|-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,12})?")


class Unquoted(str):
    """This is the text of a number or a boolean that was written without quotes."""

    __slots__ = ()


def typed(value: Any, *, decimals: bool = True) -> Any:
    if isinstance(value, dict):
        return {str(key): typed(inner, decimals=decimals) for key, inner in value.items()}
    if isinstance(value, list):
        return [typed(inner, decimals=decimals) for inner in value]
    if isinstance(value, Unquoted):
        return json.loads(value.lower()) if LITERAL.fullmatch(value) and (decimals or "." not in value) else str(value)
    return value


def with_text_scalars(value: Any) -> Any:
    """Gives data from JSON or TOML the form that it would have if read from a case file."""
    if isinstance(value, dict):
        return {str(key): with_text_scalars(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [with_text_scalars(inner) for inner in value]
    if isinstance(value, bool):
        return Unquoted("true" if value else "false")
    return (
        Unquoted(value)
        if isinstance(value, int | float | Decimal)
        else str(value)
        if isinstance(value, date)
        else value
    )
