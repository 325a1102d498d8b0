"""The kinds of argument that tools take: what the model is shown, and how its value is read."""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Self

MAX_TEXT = 500
FIRST_YEAR, LAST_YEAR = 1900, 2200


@dataclass(frozen=True)
class Parameter:
    """`read` returns None for a value it refuses; `expected` then tells the model what to send."""

    schema: dict[str, Any]
    read: Callable[[str], object | None]
    expected: str

    def described(self, description: str) -> Self:
        return replace(self, schema={**self.schema, "description": description})


def _amount(text: str) -> Decimal | None:
    if re.fullmatch(r"[0-9]{1,10}(\.[0-9]{1,2})?", text) and Decimal(text) > 0:
        return Decimal(text).quantize(Decimal("0.01"))
    return None


def _date(text: str) -> dt.date | None:
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and FIRST_YEAR <= int(text[:4]) <= LAST_YEAR:
        with suppress(ValueError):
            return dt.date.fromisoformat(text)
    return None


def _text(text: str) -> str | None:
    # PostgreSQL can store neither NUL nor half a surrogate pair.
    return text if len(text) <= MAX_TEXT and not re.search("[\0\ud800-\udfff]", text) else None


def whole_number(highest: int) -> Parameter:
    def read(text: str) -> int | None:
        digits = re.fullmatch(r"([0-9]{1,10})(\.0)?", text)
        return int(digits[1]) if digits and 1 <= int(digits[1]) <= highest else None

    return Parameter({"type": "integer"}, read, f"um número inteiro de 1 a {highest}")


def _one_of(choices: str) -> Parameter:
    names = choices.split()
    return Parameter(
        {"type": "string", "enum": names},
        lambda text: text if text in names else None,
        f"um destes: {', '.join(names)}",
    )


AMOUNT = Parameter(
    {"type": "string"},
    _amount,
    "um valor de 0.01 a 9999999999.99, com ponto e até duas casas decimais, sem R$ nem separador de milhar,"
    ' como "1234.50"',
)
DATE = Parameter(
    {"type": "string", "description": "AAAA-MM-DD"},
    _date,
    f"uma data que exista, no formato AAAA-MM-DD, de {FIRST_YEAR} a {LAST_YEAR}",
)
TEXT = Parameter({"type": "string"}, _text, f"um texto de até {MAX_TEXT} caracteres, sem caractere nulo")
ID = whole_number(2**31 - 1)
TYPE = _one_of("expense income")
CATEGORY = _one_of(
    "groceries dining transport housing utilities health education leisure shopping subscriptions salary other"
)
