"""`lab grade` applies today's graders and expectations to a stored run, and to its gate."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lukre_lab.concurrency import run_blocking
from lukre_lab.grading.graders import Graders, load_graders
from lukre_lab.judges.panel import Panel, prepare_panel
from lukre_lab.models.catalog import Models
from lukre_lab.progress import Progress
from lukre_lab.results.folder import GATED_ON, RunFolder, StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.suite.case import Case
from lukre_lab.suite.loading import check_tool_names
from lukre_lab.suite.workspace import Workspace
from lukre_lab.verdict.baseline import aligned, as_baseline, regraded, suite_ids
from lukre_lab.verdict.conclusion import Run
from lukre_lab.verdict.gating import Gating

TOOL_SEARCH = {"tool_search", "tool_describe", "tool_call"}  # a run that lists only these hides the agent's tools


@dataclass(repr=False, kw_only=True)
class RegradedRun(Run):
    """This is a run that was just graded again, with what that changed."""

    changed: list[tuple[Trial, Trial]]  # the trials whose outcome changed, before and after
    earlier: Path  # where the result before this one is kept
    outdated: list[str]  # cases whose conversation has changed since, and which were graded as they were


def regrade_run(
    before: StoredRun,
    baseline: StoredRun | None,
    workspace: Workspace,
    models: Models,
    judge: tuple[str | None, str | None],
    progress: Progress,
    cases: Callable[[list[Path]], list[Case]],
) -> tuple[StoredRun, Path, list[str]]:
    """Returns the run, the copy of its earlier result and the outdated cases.

    `judge` is a model and its address. Without a model, opinions are kept as they are. `cases` loads today's.
    """
    judge_model, judge_base_url = judge
    paths = [path for path in map(workspace.root.joinpath, before.run.options.paths) if path.exists()]
    current, graders = {case.id: case for case in cases(paths)}, load_graders(workspace)
    after = regraded(as_baseline(before) if before.folder.is_compact else before, current.values(), graders)
    if after.run.tools.keys() - TOOL_SEARCH:
        check_tool_names([c for c in after.cases.values() if c is current.get(c.id)], after.run.tools, workspace, paths)
    judges = {"judges": True, "judge_model": judge_model, "judge_base_url": judge_base_url}
    options = after.run.options.model_copy(update=judges)
    # A run's folder may come from anywhere, so no call goes to an address that only the folder names.
    named = options if judge_base_url else options.model_copy(update={"base_url": None})
    if judge_model and (panel := prepare_panel(workspace, models, named, progress, after.cases.values())):
        run_blocking(_judge_again(after, models, panel, progress), lambda: progress.stop_requested)
        after.run.options = options
    earlier = _keep_a_copy(before.folder)
    _gate_again(before, after, baseline, workspace, graders)
    after.folder.write_trials(after.trials)
    after.folder.write_cases(after.cases.values())
    after.folder.write_run(after.run)
    outdated = [name for name, case in after.cases.items() if name in current and current[name] is not case]
    return after, earlier, outdated


def _gate_again(
    before: StoredRun, after: StoredRun, baseline: StoredRun | None, workspace: Workspace, graders: Graders
) -> None:
    if not (gate := after.run.gate):
        return
    if baseline:
        suite = suite_ids(workspace, after.run.options, baseline)
        baseline = aligned(baseline, after.cases.values(), graders, suite)
        after.run.gate = Gating(baseline, after).result(suite)
        RunFolder(after.folder.path / GATED_ON).write_copy(baseline)
    elif gate.answer != "regressed" and [t.outcome for t in before.trials] != [t.outcome for t in after.trials]:
        gate.answer = "inconclusive"
        gate.reason = (
            "Outcomes changed, and the baseline is gone. Gate it again: lab run --resume RUN --baseline BASELINE"
        )


async def _judge_again(stored: StoredRun, models: Models, panel: Panel, progress: Progress) -> None:
    for trial in stored.trials:
        trial.opinions = []
    async with models.serving(stored.run.config.limits, panel.spend) as providers:
        await panel.judge_all(await providers.get(panel.endpoint), stored.trials, progress)
    stored.run.judges = panel.records
    stored.run.spend += providers.budget.spend
    stored.run.judge_spend += providers.budget.spend
    if panel.stopped_because and stored.run.status == "finished":
        stored.run.status, stored.run.stopped_because = "stopped", panel.stopped_because


def _keep_a_copy(folder: RunFolder) -> Path:
    """The copy opens as a run of its own, so `lab compare` and `lab show` take it."""
    copy = next(path for number in count(1) if not (path := folder.path / "earlier" / str(number)).exists())
    copy.mkdir(parents=True)
    for file in (folder.trials_file, folder.cases_file, folder.run_file):
        shutil.copy(file, copy)
    return copy
