"""`lab grade`: applies today's graders and expectations to a stored run, and to its gate."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lukre_lab.grading.loading import Graders, load_graders
from lukre_lab.results.folder import GATED_ON, RunFolder, StoredRun
from lukre_lab.runner.warm_up import TOOL_SEARCH
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.tool_check import check_tool_names
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.baseline import aligned, as_baseline, suite_ids
from lukre_lab.workflows.gating import Gating
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.judging import Judging, prepare_judging
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import DEFAULT_WIDTH, Models
from lukre_lab.workflows.regrade import regraded
from lukre_lab.workflows.stored import gated_on


@dataclass(frozen=True)
class Regrading:
    before: StoredRun
    after: StoredRun
    earlier: Path  # where the result before this one is kept
    outdated: list[str]  # cases whose conversation has changed since, graded as they were


def regrade_run(
    workspace: Workspace, before: StoredRun, judge_model: str | None, judge_base_url: str | None, listener: Listener
) -> Regrading:
    """Opinions are kept as they are, unless a judge model is named."""
    before.folder.claim()
    paths = [path for path in map(workspace.root.joinpath, before.run.options.paths) if path.exists()]
    current, graders = {case.id: case for case in load_cases(workspace, paths)}, load_graders(workspace)
    after = regraded(
        as_baseline(before) if before.folder.is_compact else before, current.values(), workspace.config, graders
    )
    if after.run.tools.keys() - set(TOOL_SEARCH):  # else the run does not say which tools the agent had
        check_tool_names([c for c in after.cases.values() if c is current.get(c.id)], after.run.tools, workspace, paths)
    models = Models(workspace, listener)
    judges = {"judges": True, "judge_model": judge_model, "judge_base_url": judge_base_url}
    options = after.run.options.model_copy(update=judges)
    # A run's folder may come from anywhere, so no call goes to an address that only the folder names.
    named = options if judge_base_url else options.model_copy(update={"base_url": None})
    if judge_model and (judging := prepare_judging(workspace, models, named, listener)):
        run_interruptibly(_judge_again(after, models, judging, listener))
        after.run.options = options
    earlier = _keep_a_copy(before.folder)
    _gate_again(before, after, workspace, graders)
    after.folder.write_trials(after.trials)
    after.folder.write_cases(after.cases.values())
    after.folder.write_run(after.run)
    outdated = [name for name, case in after.cases.items() if name in current and current[name] is not case]
    return Regrading(before, after, earlier, outdated)


def _gate_again(before: StoredRun, after: StoredRun, workspace: Workspace, graders: Graders) -> None:
    if not (gate := after.run.gate):
        return
    if baseline := gated_on(before):
        suite = suite_ids(workspace, after.run.options, baseline)
        baseline = aligned(baseline, workspace, after.cases.values(), graders, suite)
        after.run.gate = Gating(baseline, after).result(suite)
        RunFolder(after.folder.path / GATED_ON).write_copy(baseline)
    elif gate.answer != "regressed" and [t.outcome for t in before.trials] != [t.outcome for t in after.trials]:
        gate.answer = "inconclusive"
        gate.reason = (
            "Outcomes changed, and the baseline is gone. Gate it again: lab run --resume RUN --baseline BASELINE"
        )


async def _judge_again(stored: StoredRun, models: Models, judging: Judging, listener: Listener) -> None:
    for trial in stored.trials:
        trial.opinions = []
    async with models.serving(stored.run.config.limits, judging.spend, DEFAULT_WIDTH) as providers:
        await judging.judge_all(await providers.get(judging.endpoint), stored.trials, listener)
    stored.run.judges = judging.records
    stored.run.spend += providers.budget.spend
    stored.run.judge_spend += providers.budget.spend
    if judging.stopped_because and stored.run.status == "finished":
        stored.run.status, stored.run.stopped_because = "stopped", judging.stopped_because


def _keep_a_copy(folder: RunFolder) -> Path:
    """The copy opens as a run of its own, so `lab compare` and `lab show` take it."""
    copy = next(path for number in count(1) if not (path := folder.path / "earlier" / str(number)).exists())
    copy.mkdir(parents=True)
    for file in (folder.trials_file, folder.cases_file, folder.run_file):
        shutil.copy(file, copy)
    return copy
