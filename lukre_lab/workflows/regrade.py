"""`lab grade`: grades stored transcripts again, with no stack and no call to the agent."""

import asyncio
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from lukre_lab.grading.grade import grade
from lukre_lab.grading.loading import Graders, load_graders
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.trial import Trial, outcome_of
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.judging import Judging, prepare_judging
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import DEFAULT_WIDTH, Models
from lukre_lab.workflows.provenance import cases_hash, config_without_secrets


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
    current = {case.id: case for case in load_cases(workspace, paths)}
    after = regraded(before, current.values(), workspace.config, load_graders(workspace))
    models = Models(workspace.config, listener)
    if judge_model and (judging := prepare_judging(workspace, models, judge_model, judge_base_url, listener)):
        run_interruptibly(_judge_again(after, models, judging, listener))
    after.run.gate = None  # it answered for the earlier grades
    earlier = _keep_a_copy(before.folder)
    after.folder.write_trials(after.trials)
    after.folder.write_cases(after.cases.values())
    after.folder.write_run(after.run)
    outdated = [name for name, case in after.cases.items() if name in current and current[name] is not case]
    return Regrading(before, after, earlier, outdated)


def regraded(stored: StoredRun, current: Iterable[Case], config: Config, graders: Graders) -> StoredRun:
    """In memory. A case's new expectations apply only while its conversation is the one that was played."""
    cases = dict(stored.cases)
    for case in current:
        if case.id in cases and case.status != "draft" and case.conversation_hash == cases[case.id].conversation_hash:
            cases[case.id] = case
    run = stored.run.model_copy(deep=True)
    run.config = config_without_secrets(config)
    run.hashes.cases, run.hashes.graders = cases_hash(list(cases.values())), graders.hash
    trials = [graded(trial, cases[trial.case], config, graders) for trial in stored.trials]
    return replace(stored, run=run, cases=cases, trials=trials)


def graded(trial: Trial, case: Case, config: Config, graders: Graders) -> Trial:
    verdicts = [] if trial.error else grade(case, trial.transcript, config, graders.extra)
    return trial.model_copy(update={"verdicts": verdicts, "outcome": outcome_of(verdicts)})


async def _judge_again(stored: StoredRun, models: Models, judging: Judging, listener: Listener) -> None:
    async with models.serving(stored.run.config.limits, judging.spend, DEFAULT_WIDTH) as providers:
        provider = await providers.get(judging.endpoint)
        listener.working(f"Judging on {judging.endpoint.label}", len(stored.trials))
        remaining = iter(stored.trials)

        async def work() -> None:
            for trial in remaining:
                trial.opinions = await judging.opinions(provider, trial.transcript)
                listener.step(trial.outcome, judging.spend)

        await asyncio.gather(*(work() for _ in range(DEFAULT_WIDTH)))
    stored.run.judges = judging.records
    stored.run.spend += judging.spend
    stored.run.judge_spend += judging.spend


def _keep_a_copy(folder: RunFolder) -> Path:
    """The copy opens as a run of its own, so `lab compare` and `lab show` take it."""
    copy = next(path for number in count(1) if not (path := folder.path / "earlier" / str(number)).exists())
    copy.mkdir(parents=True)
    for file in (folder.trials_file, folder.cases_file, folder.run_file):
        shutil.copy(file, copy)
    return copy
