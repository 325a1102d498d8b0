"""Finds stored runs and trials by the names that people give."""

from difflib import get_close_matches
from pathlib import Path

from lukre_lab.common.errors import SetupError
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.suite.workspace import find_workspace


def open_run(name: str | None) -> StoredRun:
    """By id or folder; the latest when there is no name. Reading a run needs no workspace."""
    return RunFolder.find(name, (find_workspace(Path.cwd()) or Path()) / "reports").load()


def find_trial(stored: StoredRun, case: str, repeat: int | None) -> Trial:
    """With no repeat named, the first that did not pass, or else the first."""
    trials = sorted((trial for trial in stored.trials if trial.case == case), key=lambda trial: trial.repeat)
    if not trials:
        near = get_close_matches(case, {trial.case for trial in stored.trials})
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise SetupError(f"Run {stored.run.id} has no trial of {case!r}.{hint}")
    if repeat is None:
        return next((trial for trial in trials if trial.outcome != "pass"), trials[0])
    for trial in trials:
        if trial.repeat == repeat:
            return trial
    raise SetupError(f"{case} has no repeat {repeat}. It has {', '.join(str(trial.repeat) for trial in trials)}.")
