"""The two consoles. Results go to standard output; progress and errors, to standard error."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic_core import to_json
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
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


def grid(rows: Iterable[Sequence[str]]) -> Padding:
    """Indented columns, the first of which names the row."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", overflow="fold")
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return Padding.indent(table, 2)


def short_path(path: Path) -> str:
    return os.path.relpath(path) if path.absolute().is_relative_to(Path.cwd()) else str(path)
