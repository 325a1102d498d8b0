"""This module finds stored runs by the names that people give, with their workspaces and their baselines."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lukre_lab.errors import RunFolderError
from lukre_lab.grading.graders import BUILT_IN, load_graders
from lukre_lab.results.folder import COMPARED_WITH, GATED_ON, RunFolder, StoredRun, reprice
from lukre_lab.suite.digest import digest
from lukre_lab.suite.files import cache_folder, find_workspace
from lukre_lab.suite.inference import knowing
from lukre_lab.suite.workspace import Workspace, bundled_workspace, load_workspace
from lukre_lab.verdict.baseline import aligned, has_other_expectations, regraded, suite_ids, with_new_ids
from lukre_lab.verdict.comparison import Pairing
from lukre_lab.verdict.conclusion import Run

ONCE_SHIPPED = ("false_confirmation", "leaked_internals")  # in runs of the first release

LATEST = "latest"
RUNS_LOOKED_AT = 20

RunName = Run | str | os.PathLike[str]  # a run, its id or its folder


class StoredRuns:
    """These are the runs that can be named from one folder. Reading a run needs no workspace."""

    def __init__(self, start: Path) -> None:
        self._start = start
        self.reports = (find_workspace(start) or start) / "reports"

    def name_of(self, run: RunName) -> str:
        if run == LATEST and not RunFolder(self._start / LATEST).run_file.is_file():
            return os.fspath(self.find(None).path)
        return os.fspath(run.folder if isinstance(run, Run) else run)

    def find(self, run: RunName | None) -> RunFolder:
        """With no name, it finds the latest."""
        if run is not None:
            return RunFolder.find(self.name_of(run), self._start, self.reports)
        if not (folders := self.all()):
            raise RunFolderError(f"There is no run in {self.reports} yet. Make one with `lab run`.")
        return folders[-1]

    def all(self) -> list[RunFolder]:
        """Returns the runs in reports/ and those that were made from here into another folder, the oldest first."""
        paths = [file.parent for file in self.reports.glob("*/trials.jsonl")]
        with suppress(OSError):
            paths += map(Path, os.fsdecode(self._elsewhere.read_bytes()).split("\0")[:-1])
        folders = {path.resolve(): RunFolder(path) for path in reversed(paths)}.values()
        return sorted((f for f in folders if f.run_file.is_file() and not f.is_compact), key=RunFolder.made_at)

    def latest_on(self, model: str) -> StoredRun | None:
        for folder in reversed(self.all()[-RUNS_LOOKED_AT:]):
            with suppress(RunFolderError):
                if folder.read_run().model == model:
                    return folder.load()
        return None

    def remember(self, folder: RunFolder) -> None:
        if folder.path.parent != self.reports:
            with suppress(OSError):  # the run is stored whatever becomes of this
                self._elsewhere.parent.mkdir(parents=True, exist_ok=True)
                with self._elsewhere.open("ab") as file:
                    file.write(os.fsencode(folder.path.resolve()) + b"\0")

    @property
    def _elsewhere(self) -> Path:
        return cache_folder() / "runs" / digest(str(self.reports).encode(errors="replace").decode())

    def open(self, run: RunName | None) -> StoredRun:
        return self._priced(self.find(run).load())

    def gated_on(self, stored: StoredRun) -> StoredRun | None:
        """Returns the run's copy of its baseline. An older run has none, so the original is looked for."""
        gate, path = stored.run.gate, stored.run.options.baseline
        if not gate:
            return None
        originals = [root / path for root in (*self._roots(stored), self._start)] if path else []
        for folder in map(RunFolder, (stored.folder.path / GATED_ON, *originals)):
            if folder.run_file.is_file() and folder.read_run().id == gate.baseline:
                return self._priced(folder.load())
        return None

    def remembered_pairing(self, stored: StoredRun) -> Pairing | None:
        """Pairs it with the run that its report was last set beside, or else with the gate's baseline."""
        copy = RunFolder(stored.folder.path / COMPARED_WITH)
        baseline = self._priced(copy.load()) if copy.run_file.is_file() else self.gated_on(stored)
        return self.pair(baseline, stored) if baseline else None

    def pair(self, before: StoredRun, after: StoredRun) -> Pairing:
        """Grades either run again, in memory, if their graders or expectations differ and a workspace is at hand."""
        cases, suite = after.cases.values(), set[str]()
        if after.run.gate and after.run.gate.baseline == before.run.id:
            before = self.gated_on(after) or before
            suite = set(before.cases)  # the gate has found the renamed ones
        elif after.run.options.narrowed and (own := self._own_workspace(after)):
            suite = suite_ids(own, after.run.options, before)
        before = with_new_ids(before, cases, suite)
        same = before.run.hashes.graders == after.run.hashes.graders and not has_other_expectations(before, cases)
        if same or not (workspace := self._own_workspace(after) or self._bundled_workspace(after)):
            return Pairing(before, after)
        graders = load_graders(workspace)
        if stale := after.run.hashes.graders != graders.hash:
            after = regraded(after, (), graders)
        return Pairing(aligned(before, cases, graders, suite), after, stale)

    def workspace_for(self, stored: StoredRun) -> Workspace:
        """This is for a command that changes the run. Another agent's graders and limits must never replace its own."""
        if workspace := self._own_workspace(stored) or self._bundled_workspace(stored):
            return workspace
        raise RunFolderError(
            f"Run {stored.run.id} was made with a lab.toml that is neither around it nor around this folder. "
            "Run the command in the run's own workspace."
        )

    def _roots(self, stored: StoredRun) -> Iterator[Path]:
        return filter(None, map(find_workspace, (self._start, stored.folder.path)))

    def _own_workspace(self, stored: StoredRun) -> Workspace | None:
        """Returns the workspace around the user's folder, or else around the run, unless it is another agent's."""
        workspaces = (load_workspace(root, self._start) for root in self._roots(stored))
        return next((w for w in workspaces if w.config.servers.keys() & stored.run.config.servers.keys()), None)

    def _bundled_workspace(self, stored: StoredRun) -> Workspace | None:
        """A run that was made outside any workspace used this one."""
        workspace, own = bundled_workspace(self._start), stored.run.config
        used = {verdict.grader for trial in stored.trials for verdict in trial.verdicts}
        config = knowing(workspace.config, own.catalog) if own.catalog else workspace.config
        alike = (config.tables, config.gate) == (own.tables, own.gate)
        return workspace if alike and used <= {*BUILT_IN, *load_graders(workspace).extra, *ONCE_SHIPPED} else None

    def _priced(self, stored: StoredRun) -> StoredRun:
        if stored.run.spend.unpriced_calls and (workspace := self._own_workspace(stored)):
            reprice(stored, workspace.config.prices)
        return stored
