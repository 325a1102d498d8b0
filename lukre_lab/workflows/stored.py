"""Finds stored runs and trials by the names that people give."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from lukre_lab.common.errors import SetupError
from lukre_lab.grading.grade import BUILT_IN
from lukre_lab.grading.loading import load_graders
from lukre_lab.results.folder import COMPARED_WITH, GATED_ON, RunFolder, StoredRun
from lukre_lab.results.repricing import reprice
from lukre_lab.results.trial import Trial
from lukre_lab.stats.comparison import Pairing
from lukre_lab.suite.bundled import bundled_root
from lukre_lab.suite.workspace import Workspace, find_workspace, load_workspace
from lukre_lab.workflows.baseline import aligned, has_other_expectations, suite_ids, with_new_ids
from lukre_lab.workflows.regrade import regraded

ONCE_SHIPPED = ("false_confirmation", "leaked_internals")  # in runs of the first release


def reports_folder() -> Path:
    return (find_workspace(Path.cwd()) or Path()) / "reports"


def open_run(name: str | None) -> StoredRun:
    """By id or folder; the latest when there is no name. Reading a run needs no workspace."""
    return _priced(RunFolder.find(name, reports_folder()).load())


def gated_on(stored: StoredRun) -> StoredRun | None:
    """The run's copy of its baseline. An older run has none, and finds the original unless that was replaced."""
    gate, path = stored.run.gate, stored.run.options.baseline
    if not gate:
        return None
    originals = [root / path for root in (*_roots(stored), Path.cwd())] if path else []
    for folder in map(RunFolder, (stored.folder.path / GATED_ON, *originals)):
        if folder.run_file.is_file() and folder.read_run().id == gate.baseline:
            return _priced(folder.load())
    return None


def remembered_pairing(stored: StoredRun) -> Pairing | None:
    """With the run that its report was last set beside, or else with the gate's baseline."""
    copy = RunFolder(stored.folder.path / COMPARED_WITH)
    baseline = _priced(copy.load()) if copy.run_file.is_file() else gated_on(stored)
    return pair(baseline, stored) if baseline else None


def pair(before: StoredRun, after: StoredRun) -> Pairing:
    """Grades either run again, in memory, where they differ in graders or expectations and a workspace is at hand."""
    cases, suite = after.cases.values(), set[str]()
    if after.run.gate and after.run.gate.baseline == before.run.id:
        before = gated_on(after) or before
        suite = set(before.cases)  # the gate has found the renamed ones
    elif after.run.options.narrowed and (own := _workspace_of(after)):
        suite = suite_ids(own, after.run.options, before)
    before = with_new_ids(before, cases, suite)
    same = before.run.hashes.graders == after.run.hashes.graders and not has_other_expectations(before, cases)
    if same or not (workspace := _workspace_of(after) or _bundled_workspace_of(after)):
        return Pairing(before, after)
    graders = load_graders(workspace)
    if stale := after.run.hashes.graders != graders.hash:
        after = regraded(after, (), workspace.config, graders)
    return Pairing(aligned(before, workspace, cases, graders, suite), after, stale)


def workspace_for(stored: StoredRun) -> Workspace:
    """For a command that changes the run. Another agent's graders and limits must never replace its own."""
    if workspace := _workspace_of(stored) or _bundled_workspace_of(stored):
        return workspace
    raise SetupError(
        f"Run {stored.run.id} was made with a lab.toml that is neither around it nor around this folder. "
        "Run the command in the run's own workspace."
    )


def _roots(stored: StoredRun) -> Iterator[Path]:
    return filter(None, map(find_workspace, (Path.cwd(), stored.folder.path)))


def _workspace_of(stored: StoredRun) -> Workspace | None:
    """The one around the current folder, or else around the run, unless it is another agent's."""
    workspaces = map(load_workspace, _roots(stored))
    return next((w for w in workspaces if w.config.service.name == stored.run.config.service.name), None)


def _bundled_workspace_of(stored: StoredRun) -> Workspace | None:
    """A run made outside any workspace used this one."""
    workspace, own = load_workspace(bundled_root()), stored.run.config
    used = {verdict.grader for trial in stored.trials for verdict in trial.verdicts}
    alike = (workspace.config.tables, workspace.config.gate) == (own.tables, own.gate)
    shipped = load_graders(workspace).extra
    fits = alike and used <= {*BUILT_IN, *shipped, *ONCE_SHIPPED}
    return replace(workspace, reports_under=Path.cwd()) if fits else None


def _priced(stored: StoredRun) -> StoredRun:
    if stored.run.spend.unpriced_calls and (workspace := _workspace_of(stored)):
        reprice(stored, workspace.config.prices)
    return stored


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
