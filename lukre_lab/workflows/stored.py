"""Finds stored runs and trials by the names that people give."""

from difflib import get_close_matches
from pathlib import Path

from lukre_lab.common.errors import SetupError
from lukre_lab.grading.loading import load_graders
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.suite.bundled import bundled_root
from lukre_lab.suite.workspace import find_workspace, load_workspace
from lukre_lab.workflows.baseline import at_the_same_bar


def reports_folder() -> Path:
    return (find_workspace(Path.cwd()) or Path()) / "reports"


def open_run(name: str | None) -> StoredRun:
    """By id or folder; the latest when there is no name. Reading a run needs no workspace."""
    return RunFolder.find(name, reports_folder()).load()


def baseline_of(stored: StoredRun) -> StoredRun | None:
    """The baseline that a run was gated on, unless that has been replaced or removed since."""
    root, gate, path = find_workspace(Path.cwd()) or bundled_root(), stored.run.gate, stored.run.options.baseline
    if not (gate and path and (folder := RunFolder(root / path)).run_file.is_file()):
        return None
    if folder.read_run().id != gate.baseline:
        return None
    workspace = load_workspace(root)
    return at_the_same_bar(folder.load(), workspace, stored.cases.values(), load_graders(workspace))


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
