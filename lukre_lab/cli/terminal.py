"""This module holds the two consoles and the progress bar.

Results go to standard output, and the rest to standard error.
"""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Self

from pydantic_core import to_json
from rich import progress as bars
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lukre_lab.progress import Progress
from lukre_lab.results.record import Spend
from lukre_lab.results.trial import Outcome

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

OUTCOME_STYLES = {"pass": "green", "fail": "red", "error": "yellow"}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
SECONDS_BETWEEN_LINES = 15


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


class LiveProgress(Progress):
    """This shows a run's progress in the terminal."""

    def __init__(self) -> None:
        self._activity = ""
        self._bar = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=16),
            bars.TextColumn("{task.fields[counts]}", markup=False),
            bars.TimeElapsedColumn(),
            console=err,
            transient=True,
            refresh_per_second=4,
            disable=not err.is_interactive,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def note(self, text: str) -> None:
        err.print(plain(text, "dim"))

    def working(self, activity: str, total: int | None = None) -> None:
        for task in self._bar.task_ids:
            self._bar.remove_task(task)
        self._task = self._bar.add_task(plain(activity).plain, total=total, counts="")
        self._total, self._last_line = total, time.monotonic()
        self._outcomes: Counter[str] = Counter()
        self._bar.start()
        if self._bar.disable and activity != self._activity:
            self.note(activity)
        self._activity = activity

    def step(self, outcome: Outcome, spend: Spend | None = None) -> None:
        self._outcomes[outcome] += 1
        done = self._outcomes.total()
        parts = [
            f"{done}/{max(self._total or 0, done)}",
            *(f"{n} {name}" for name, n in self._outcomes.items()),
        ]
        counts = " · ".join([*parts, str(spend)] if spend else parts)
        self._bar.update(self._task, advance=1, counts=counts)
        if self._bar.disable and time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.note(counts)
