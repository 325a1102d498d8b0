"""This module prints the runs of `lab run --watch`."""

import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path

from lukre_lab.cli.options import Exit
from lukre_lab.cli.run_output import describe_failure, print_summary
from lukre_lab.cli.terminal import LiveProgress, err, one_line, out, plain
from lukre_lab.common.text import listed
from lukre_lab.errors import LabError
from lukre_lab.lab import Lab
from lukre_lab.results.trial import Trial
from lukre_lab.run.options import RunKeywords
from lukre_lab.verdict.conclusion import Run


class _Watching(LiveProgress):
    """This shows each failure as soon as it is known, and each note only once."""

    def __init__(self) -> None:
        super().__init__()
        self.failing: set[str] = set()
        self._noted: set[str] = set()

    def note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            super().note(text)

    def trial_finished(self, trial: Trial) -> None:
        if trial.outcome != "pass" and trial.case not in self.failing:
            self.failing.add(trial.case)
            err.print("", describe_failure(trial), sep="\n")


def watch_and_print(paths: Sequence[Path], model: str | None, options: RunKeywords) -> Exit:
    progress, last = _Watching(), None
    results = Lab.around(Path.cwd(), progress=progress).watch(*paths, model=model, **options)
    with suppress(KeyboardInterrupt), closing(results):
        while True:
            with redirect_stdout(sys.stderr), progress:
                result = next(results)
            progress.failing.clear()
            if isinstance(result, LabError):
                out.print(plain(f"\n{result}", "red"))
            else:
                print_summary(result)
                _print_changes(last, last := result)
            out.print(plain("\nWatching for changes. Ctrl-C ends it.", "dim"))
    return Exit.INTERRUPTED


def _print_changes(before: Run | None, after: Run) -> None:
    old, new = ({t.case for t in run.trials if t.outcome != "pass"} if run else set() for run in (before, after))
    both = {trial.case for trial in before.trials} & {trial.case for trial in after.trials} if before else set()
    for words, cases, style in (("Failing", both & (new - old), "red"), ("Passing", both & (old - new), "green")):
        if cases:
            out.print(one_line(f"{words} since the last save: {listed(sorted(cases), 10)}", 1000, style))
