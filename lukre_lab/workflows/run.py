"""`lab run`: plays cases through a fresh stack, grades them and writes the run's folder."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from lukre_lab.common.digest import digest
from lukre_lab.common.errors import SetupError
from lukre_lab.results.folder import COMPARED_WITH, GATED_ON, RunFolder, StoredRun, keep_out_of_git, reserve
from lukre_lab.results.opinion import JudgeRecord
from lukre_lab.results.repricing import reprice
from lukre_lab.results.run import Run, RunOptions, Spend
from lukre_lab.results.safe_settings import cleaned_profile, safe_config, safe_profile
from lukre_lab.results.trial import mark_retries
from lukre_lab.runner.scheduler import FixedPlan, ResumedPlan, every_repeat
from lukre_lab.stack.hermes_home import profile_hash
from lukre_lab.stack.plan import Agent
from lukre_lab.stats.assessment import Assessment
from lukre_lab.stats.comparison import Pairing
from lukre_lab.suite.case import Case
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.choosing import choose_cases, shard_of
from lukre_lab.workflows.gating import Gating
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.measuring import measure
from lukre_lab.workflows.provenance import cases_hash, new_run
from lukre_lab.workflows.reporting import write_reports
from lukre_lab.workflows.setup import Setup, set_up
from lukre_lab.workflows.stored import remembered_pairing

LEAST_CAP = Decimal("0.000001")


def run_cases(
    workspace: Workspace, options: RunOptions, models: Sequence[str | None], out: Path | None, listener: Listener
) -> Iterator[Assessment]:
    """A run a model, one after another. All are checked first, and they share one spend cap."""
    each = [options.model_copy(update={"model": model}) for model in models]
    cases = choose_cases(workspace, each[0], listener)
    setups = [set_up(workspace, its_options, cases, listener) for its_options in each]
    if out and len(setups) > 1:
        reserve(out, ["report.html"])
        out.mkdir(parents=True, exist_ok=True)
        keep_out_of_git(out, ["report.html"])
    left = options.max_cost or workspace.config.limits.max_cost
    for number, setup in enumerate(setups, 1):
        name = f"{number}-{re.sub(r'[^A-Za-z0-9.]+', '-', setup.endpoint.label)}"
        assessment = _begin(
            setup, cases, out / name if out and len(setups) > 1 else out, max(left, LEAST_CAP), listener
        )
        yield assessment
        if assessment.conclusion.status == "interrupted":
            return
        left -= assessment.stored.run.spend.cost.total


def resume_run(
    workspace: Workspace, folder: RunFolder, changes: Mapping[str, object], listener: Listener
) -> Assessment:
    """Makes the trials that a run lacks. `changes` are the options given anew."""
    folder.claim()
    stored = folder.load()
    run = stored.run
    run.options = options = run.options.model_copy(update=changes)
    if options.baseline and options.shard:
        raise SetupError("A shard cannot be gated. Gate the run that `lab merge` makes.")
    cases = choose_cases(workspace, options, listener)
    setup = set_up(workspace, options, cases, listener)
    limits = workspace.config.limits
    for what, mend, then, now in (
        ("profile has", "", _began_with(run, setup.agent), True),
        ("cases have", "", run.hashes.cases, cases_hash(shard_of(cases, options.shard))),
        ("limit of model calls in a turn has", "", run.config.limits.model_calls_per_turn, limits.model_calls_per_turn),
        ("model has", "", run.model, setup.endpoint.label),
        ("graders have", " Run `lab grade` on it first.", run.hashes.graders, setup.graders.hash),
    ):
        if then != now:
            raise SetupError(f"Run {run.id} cannot be resumed: the {what} changed since it began.{mend}")
    if _identities(setup.judging.records if setup.judging else {}) != _identities(run.judges):
        raise SetupError(f"Run {run.id} cannot be resumed: the judges have changed since it began.")
    run.config, run.judges = safe_config(workspace.config), setup.judging.records if setup.judging else {}
    reprice(stored, workspace.config.prices)
    # A killed run never wrote down its spend, but its trials hold most of it.
    recorded = Spend.of(call for trial in stored.trials for call in trial.transcript.model_calls)
    run.spend = max(run.spend, recorded, key=lambda spend: spend.calls)
    _forget_errors(stored)
    return _complete(setup, stored, options.max_cost or workspace.config.limits.max_cost, listener)


def _began_with(run: Run, agent: Agent) -> bool:
    if run.hashes.profile != digest(run.profile):
        return run.hashes.profile == profile_hash(agent)
    # The first release hashed the profile as `run.json` shows it.
    now = safe_profile(agent.profile.settings, agent.profile.files, agent.workspace.config)
    return cleaned_profile(run.profile, run.config) == now


def _identities(judges: Mapping[str, JudgeRecord]) -> dict[str, tuple[str, str]]:
    return {name: (judge.model, judge.rubric) for name, judge in judges.items()}


def _forget_errors(stored: StoredRun) -> None:
    """So that those trials are made, and those opinions asked for, again."""
    errors = [trial for trial in stored.trials if trial.error]
    stored.trials = [trial for trial in stored.trials if not trial.error]
    if errors and stored.run.options.baseline:  # the gate reads a case's trials in order, and waits at a gap
        numbers: Counter[str] = Counter()
        for trial in sorted(stored.trials, key=lambda trial: trial.repeat):
            numbers[trial.case] += 1
            trial.repeat = numbers[trial.case]
    mark_retries(stored.trials, stored.run.options.repeat)
    for trial in stored.trials:
        trial.opinions = [opinion for opinion in trial.opinions if opinion.outcome != "error"]
    stored.folder.write_trials(stored.trials)


def _begin(setup: Setup, all_cases: list[Case], out: Path | None, cap: Decimal, listener: Listener) -> Assessment:
    workspace, cases = setup.agent.workspace, shard_of(all_cases, setup.options.shard)
    run = new_run(setup.agent, setup.options, cases, setup.graders, setup.endpoint.label)
    run.hashes.all_shards = cases_hash(all_cases) if setup.options.shard else ""
    run.judges = setup.judging.records if setup.judging else {}
    folder = RunFolder.create(out or workspace.reports / run.id, run, cases)
    stored = StoredRun(folder, run, {case.id: case for case in cases}, [])
    try:
        return _complete(setup, stored, cap, listener)
    except Exception:
        if not stored.trials and not run.spend.calls:
            folder.discard()
        raise


def _complete(setup: Setup, stored: StoredRun, cap: Decimal, listener: Listener) -> Assessment:
    run, jobs = stored.run, every_repeat(stored.cases.values(), setup.options.repeat)
    baseline, folder = setup.baseline, stored.folder.path
    plan = ResumedPlan(Gating(baseline, stored).plan() if baseline else FixedPlan(jobs), stored.trials)
    has_work = plan.has_work or (setup.judging and setup.judging.unjudged(stored.trials))
    run.status, run.stopped_because = "running" if has_work else "finished", None
    if baseline:
        run.gate = None
    if has_work:
        measure(setup, stored, plan, len(jobs), cap, listener)
    if baseline:
        run.gate = Gating(baseline, stored).result(setup.suite)
        RunFolder(folder / GATED_ON).write_copy(baseline)
        shutil.rmtree(folder / COMPARED_WITH, ignore_errors=True)
    stored.folder.write_run(run)
    return write_reports(stored, Pairing(baseline, stored) if baseline else remembered_pairing(stored))
