"""The two consoles. Results go to standard output; progress and errors, to standard error."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from pydantic_core import to_json
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

OUTCOME_STYLES = {"pass": "green", "fail": "red", "error": "yellow"}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str, style: str = "") -> Text:
    """Text that a model or a user wrote, with terminal control characters made visible."""
    return Text(_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text), style)


def one_line(text: str, width: int = 200, style: str = "") -> Text:
    flat = " ".join(text.split())
    return plain(flat if len(flat) <= width else flat[: width - 1] + "…", style)


def print_json(value: object) -> None:
    print(to_json(value, indent=2, ensure_ascii=True).decode())


def grid(rows: Iterable[Sequence[str]]) -> Text:
    """Indented columns, the first of which names the row. A cell may hold several lines."""
    lines = [line for row in rows for line in zip_longest(*(cell.split("\n") for cell in row), fillvalue="")]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    text = Text()
    for line in lines:
        name, *rest = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        text += Text.assemble("  ", plain(name, "cyan"), "  ", plain("  ".join(rest).rstrip()), "\n")
    text.rstrip()
    return text


def short_path(path: Path) -> str:
    return os.path.relpath(path) if path.absolute().is_relative_to(Path.cwd()) else str(path)
