"""This module collects what is wrong with the user's files, so that one message lists all of it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lukre_lab.common.text import fold
from lukre_lab.errors import InputError

Keys = tuple[str | int, ...]  # the way from the top of a file to one value

MAX_PROBLEMS = 1_000
MAX_DEPTH = 30
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
NO_BREAK_SPACE = "this line has a no-break space; type a plain space instead"

_PASTING_SLIPS = (
    (re.compile(r"^\s*```"), "remove the ``` lines, which came with text copied from Markdown"),
    (re.compile(r"^[ -]*(?:[\w.-]+ *[:=]? *)?\xa0"), NO_BREAK_SPACE),
    (re.compile(r"^[\w. -]+= *\[? *[“”‘’]"), "use straight quotes, not curly ones"),
)
_SHAPES = {
    "string_type": "text",
    "list_type": "a list",
    "dict_type": "a mapping (key: value)",
    "model_type": "a mapping (key: value)",
}


@dataclass
class Problems:
    """This collects the problems in the user's files, and raises them as one InputError."""

    found: list[tuple[str, int | None, str]] = field(default_factory=list)

    def add(self, file: str, line: int | None, cause: str) -> None:
        self.found.append((file, line, cause))
        if len(self.found) >= MAX_PROBLEMS:
            raise InputError(f"{self._listed()}\nStopped at the limit of {MAX_PROBLEMS:,} problems.")

    def raise_if_any(self) -> None:
        if self.found:
            raise InputError(self._listed())

    def _listed(self) -> str:
        ordered = sorted(dict.fromkeys(self.found), key=lambda problem: (problem[0], problem[1] or 0))
        lines = [f"{file}:{line}: {cause}" if line else f"{file}: {cause}" for file, line, cause in ordered]
        return "\n".join(map(_printable, lines))


class Place:
    """A place is a value in a file, at which a problem can be reported. `place / key` is a value inside it."""

    __slots__ = ("_keys", "_report")

    def __init__(self, report: Callable[[Keys, str], None], keys: Keys = ()) -> None:
        self._report, self._keys = report, keys

    def __truediv__(self, key: str | int) -> "Place":
        return Place(self._report, (*self._keys, key))

    def report(self, cause: str) -> None:
        self._report(self._keys, cause)

    def invalid(self, model: type[BaseModel], error: ValidationError) -> None:
        """Reports pydantic's findings in plain words."""
        if error.error_count() > MAX_PROBLEMS:
            self.report(f"{error.error_count():,} values are wrong, too many to list; is this the right file?")
            return
        details = error.errors(include_url=False)
        misspelt = {
            (*keys_of(d)[:-1], _nearest(str(d["loc"][-1]), _keys_beside(model, keys_of(d))))
            for d in details
            if d["type"] == "extra_forbidden"
        }
        for detail in details:
            keys = keys_of(detail)
            if detail["type"] != "missing" or keys not in misspelt:
                self._report((*self._keys, *keys), _cause(model, keys, detail))


def keys_of(detail: ErrorDetails) -> Keys:
    """Leaves out the tags of unions, such as `<list>`, which are not in the file."""
    return tuple(key for key in detail["loc"] if key not in ("<text>", "<list>", "<mapping>", "<one_of>"))


def unknown(noun: str, name: str, known: Iterable[str]) -> str:
    options = list(known)
    if nearest := _nearest(name, options):
        return f"unknown {noun} {quoted(name)}; did you mean {nearest!r}?"
    listed = ", ".join(options[:20]) + (", ..." if len(options) > 20 else "")
    return f"unknown {noun} {quoted(name)}; " + (f"choose from {listed}" if options else "none is defined")


def pasting_slip(line: str) -> str | None:
    """What a chat, a web page or a word processor left in a line that could not be parsed."""
    return next((hint for slip, hint in _PASTING_SLIPS if slip.search(line[:500])), None)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def _nearest(name: str, known: Iterable[str]) -> str | None:
    folded = {fold(option): option for option in known}
    return next((folded[match] for match in get_close_matches(fold(name[:100]), folded, n=1)), None)


def _cause(model: type[BaseModel], keys: Keys, detail: ErrorDetails) -> str:
    name = next((key for key in reversed(keys) if isinstance(key, str)), "the file")
    subject = f"each entry of {name}" if keys and isinstance(keys[-1], int) else name
    kind, value = detail["type"], detail["input"]
    if kind == "extra_forbidden":
        return unknown("key", name, _keys_beside(model, keys))
    if kind == "missing":
        return f"{name} is missing"
    if value is None or (kind in ("too_short", "string_too_short") and not value):
        return f"{subject} needs a value"
    if kind in _SHAPES:
        return f"{subject} must be {_SHAPES[kind]}" + ("; put it in quotes" if kind == "string_type" else "")
    message = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{name}: {message}" + (f", not {quoted(value)}" if isinstance(value, str) and kind != "value_error" else "")


def _keys_beside(model: type[BaseModel], keys: Keys) -> list[str]:
    fields = {info.alias or name: info for name, info in model.model_fields.items()}
    for key in keys[:-1]:
        if isinstance(key, str) and key in fields:
            inner = _models_in(fields[key].annotation)
            fields = {info.alias or name: info for m in inner for name, info in m.model_fields.items()}
    return list(fields)


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
