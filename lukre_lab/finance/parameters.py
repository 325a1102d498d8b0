"""This module derives a tool's schema and the checks of its arguments from one declaration of its parameters."""

import datetime as dt
import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Self

from lukre_lab.finance.household import Refusal, Row

MAX_TEXT = 500
FIRST_YEAR, LAST_YEAR = 1900, 2200


@dataclass(frozen=True)
class Parameter:
    """This is a tool's parameter. `read` returns None for a bad value, and `expected` tells the model what to send."""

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


def one_of(choices: str) -> Parameter:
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
TYPE = one_of("expense income")
CATEGORY = one_of(
    "groceries dining transport housing utilities health education leisure shopping subscriptions salary other"
)


class Tool:
    """A tool wraps `run`, which takes a household and then arguments. Those without a default are required."""

    def __init__(self, run: Callable[..., Awaitable[Row]], about: str, /, **parameters: Parameter) -> None:
        self.run = run
        self.name = run.__name__
        self.description = about
        self.parameters = parameters
        signature = inspect.signature(run).parameters
        self.required = [
            name for name in parameters if name in signature and signature[name].default is inspect.Parameter.empty
        ]

    def schema(self) -> dict[str, Any]:
        properties = {name: parameter.schema for name, parameter in self.parameters.items()}
        required = {"required": self.required} if self.required else {}
        return {"type": "object", "properties": properties, **required}

    def read(self, arguments: Mapping[str, object]) -> dict[str, object]:
        """Returns typed values, or raises a Refusal that lists every problem so that one retry can fix them all."""
        values, problems = {}, []
        if unknown := arguments.keys() - self.parameters.keys():
            accepted = ", ".join(self.parameters) or "nenhum"
            problems.append(f"Argumento desconhecido: {', '.join(sorted(unknown))[:200]}. Aceitos: {accepted}.")
        for name, parameter in self.parameters.items():
            given = arguments.get(name)
            # Models often fill the arguments they do not need with null or "".
            text = "" if given is None else str(given).strip()
            if not text:
                if name in self.required:
                    problems.append(f"Falta {name}: envie {parameter.expected}.")
            elif type(given) in (str, int, float) and (value := parameter.read(text)) is not None:
                values[name] = value
            else:
                problems.append(f"{name} inválido: envie {parameter.expected}.")
        if problems:
            raise Refusal(" ".join(problems))
        return values
