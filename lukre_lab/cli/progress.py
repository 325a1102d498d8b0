"""Live progress on standard error: a bar on a terminal, an occasional line elsewhere."""

import time
from collections import Counter
from typing import Self

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from lukre_lab.cli.terminal import err, plain
from lukre_lab.results.run import Spend
from lukre_lab.results.trial import Outcome
from lukre_lab.workflows.listener import Listener

SECONDS_BETWEEN_LINES = 15


class LiveProgress(Listener):
    def __init__(self) -> None:
        self._bar = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=16),
            TextColumn("{task.fields[counts]}", markup=False),
            TimeElapsedColumn(),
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
        if self._bar.disable:
            self.note(activity)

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
