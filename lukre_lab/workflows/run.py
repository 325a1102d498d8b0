"""`lab run`: plays cases through a fresh stack, grades them and writes the run's folder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from lukre_lab.common.digest import digest
from lukre_lab.common.errors import SetupError
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.run import RunOptions, Spend
from lukre_lab.runner.scheduler import FixedPlan, ResumedPlan, every_repeat
from lukre_lab.suite.case import Case
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.baseline import open_gate
from lukre_lab.workflows.choosing import choose_cases, shard_of
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.measuring import measure
from lukre_lab.workflows.provenance import cases_hash, new_run
from lukre_lab.workflows.reporting import Reported, write_reports
from lukre_lab.workflows.setup import Setup, set_up

LEAST_CAP = Decimal("0.000001")


def run_cases(
    workspace: Workspace, options: RunOptions, models: Sequence[str | None], out: Path | None, listener: Listener
) -> Iterator[Reported]:
    """A run a model, one after another. All are checked first, and they share one spend cap."""
    each = [options.model_copy(update={"model": model}) for model in models]
    cases = choose_cases(workspace, each[0], listener)
    setups = [set_up(workspace, its_options, cases, listener) for its_options in each]
    left = options.max_cost or workspace.config.limits.max_cost
    for number, setup in enumerate(setups, 1):
        name = f"{number}-{re.sub(r'[^A-Za-z0-9.]+', '-', setup.endpoint.label)}"
        reported = _begin(setup, cases, out / name if out and len(setups) > 1 else out, max(left, LEAST_CAP), listener)
        yield reported
        if reported.conclusion.status == "interrupted":
            return
        left -= reported.stored.run.spend.cost.total


def resume_run(workspace: Workspace, folder: RunFolder, changes: Mapping[str, object], listener: Listener) -> Reported:
    """Makes the trials that a run lacks. `changes` are the options given anew."""
    folder.claim()
    stored = folder.load()
    run = stored.run
    run.options = options = run.options.model_copy(update=changes)
    if options.baseline and options.shard:
        raise SetupError("A shard cannot be gated. Gate the run that `lab merge` makes.")
    cases = choose_cases(workspace, options, listener)
    setup = set_up(workspace, options, cases, listener)
    for what, mend, then, now in (
        ("profile has", "", run.hashes.profile, digest(setup.agent.profile.without_secrets)),
        ("cases have", "", run.hashes.cases, cases_hash(shard_of(cases, options.shard))),
        ("model has", "", run.model, setup.endpoint.label),
        ("graders have", " Run `lab grade` on it first.", run.hashes.graders, setup.graders.hash),
    ):
        if then != now:
            raise SetupError(f"Run {run.id} cannot be resumed: the {what} changed since it began.{mend}")
    if (setup.judging.records.keys() if setup.judging else set()) != run.judges.keys():
        raise SetupError(f"Run {run.id} cannot be resumed: the judges have changed since it began.")
    # A killed run never wrote down its spend, but its trials hold most of it.
    recorded = Spend.of(call for trial in stored.trials for call in trial.transcript.model_calls)
    run.spend = max(run.spend, recorded, key=lambda spend: spend.calls)
    if not setup.baseline and any(trial.error for trial in stored.trials):  # the gate asks again by itself
        stored.trials = [trial for trial in stored.trials if not trial.error]
        folder.write_trials(stored.trials)
    return _complete(setup, stored, options.max_cost or workspace.config.limits.max_cost, listener)


def _begin(setup: Setup, all_cases: list[Case], out: Path | None, cap: Decimal, listener: Listener) -> Reported:
    workspace, cases = setup.agent.workspace, shard_of(all_cases, setup.options.shard)
    run = new_run(workspace, setup.options, setup.agent.profile, cases, setup.graders, setup.endpoint.label)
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


def _complete(setup: Setup, stored: StoredRun, cap: Decimal, listener: Listener) -> Reported:
    run, jobs = stored.run, every_repeat(stored.cases.values(), setup.options.repeat)
    gating = open_gate(setup.baseline, stored) if setup.baseline else None
    plan = ResumedPlan(gating.plan if gating else FixedPlan(jobs), stored.trials)
    run.status, run.stopped_because = "running" if plan.has_work else "finished", None
    if plan.has_work:
        measure(setup, stored, plan, len(jobs), cap, listener)
    run.gate = gating.result() if gating else None
    stored.folder.write_run(run)
    return write_reports(stored, setup.baseline)
