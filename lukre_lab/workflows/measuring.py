"""The live part of a run: plays a plan's trials on the stack, and appends each to the run's folder."""

import asyncio
import time
from decimal import Decimal

from lukre_lab.common.digest import digest
from lukre_lab.common.errors import SetupError
from lukre_lab.common.pricing import Usage
from lukre_lab.common.text import counted
from lukre_lab.relay.errors import RunStopped
from lukre_lab.relay.server import Relay
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial, mark_retries
from lukre_lab.runner.rig import Rig, running_rig
from lukre_lab.runner.scheduler import Job, Plan, ResumedPlan, run_plan
from lukre_lab.suite.tool_check import check_tool_names
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import DEFAULT_WIDTH, Providers
from lukre_lab.workflows.regrade import graded
from lukre_lab.workflows.setup import Setup


def measure(
    setup: Setup, stored: StoredRun, plan: ResumedPlan, expected_trials: int, cap: Decimal, listener: Listener
) -> None:
    """However it ends, `stored` and its folder say how far the run got."""
    run, began = stored.run, time.monotonic()
    try:
        run_interruptibly(_play_and_judge(setup, stored, plan, expected_trials, cap, listener))
        run.stopped_because = setup.judging.stopped_because if setup.judging else None
        run.status = "stopped" if run.stopped_because else "finished"
    except KeyboardInterrupt:
        run.status = "interrupted"
    except RunStopped as reason:
        run.status, run.stopped_because = "stopped", str(reason)
    except Exception as error:
        run.status, run.stopped_because = "stopped", str(error)
        raise
    finally:
        run.seconds += time.monotonic() - began
        stored.folder.write_run(run)
        if setup.judging or setup.baseline:  # opinions come after a trial is appended, and so does the gate's count
            mark_retries(stored.trials, run.options.repeat)
            stored.folder.write_trials(stored.trials)


async def _play_and_judge(
    setup: Setup, stored: StoredRun, plan: ResumedPlan, expected_trials: int, cap: Decimal, listener: Listener
) -> None:
    run, judging = stored.run, setup.judging
    limits = setup.agent.workspace.config.limits.model_copy(update={"max_cost": cap})
    at_once = min(run.options.jobs or (1 if setup.endpoint.own_hardware else DEFAULT_WIDTH), expected_trials)
    async with setup.models.serving(limits, run.spend, at_once) as providers:
        try:
            if plan.has_work:
                await _play(setup, stored, plan, providers, at_once, expected_trials, listener)
            if judging:
                mark_retries(stored.trials, run.options.repeat)
                await judging.judge_all(await providers.get(judging.endpoint), stored.trials, listener)
        finally:
            run.spend = providers.budget.spend
            if judging:
                run.judge_spend += judging.spend


async def _play(
    setup: Setup,
    stored: StoredRun,
    plan: Plan,
    providers: Providers,
    at_once: int,
    expected_trials: int,
    listener: Listener,
) -> None:
    run, config, judging = stored.run, setup.agent.workspace.config, setup.judging
    listener.working("Starting PostgreSQL, the service and Hermes")
    relay = Relay(setup.endpoint, await providers.get(setup.endpoint), stored.folder.blobs, config.limits, setup.replay)
    # Reads the price table while the stack starts, instead of holding up the first call.
    asyncio.get_running_loop().run_in_executor(None, setup.endpoint.cost_of, Usage())
    judge = await providers.get(judging.endpoint) if judging else None
    async with running_rig(setup.agent, relay, at_once, run.foreign_writes) as rig:
        _record_the_agent(stored, rig, setup.agent.workspace)

        async def attempt(job: Job) -> Trial:
            played = await rig.play(job.case, job.repeat)
            trial = Trial(
                case=job.case.id, repeat=job.repeat, retry=job.retry, outcome="error", verdicts=[], **vars(played)
            )
            trial = graded(trial, job.case, config, setup.graders, run)
            stored.folder.append_trial(trial)  # it is paid for, whatever becomes of its judges
            stored.trials.append(trial)
            if judging and judge and not trial.error and not trial.retry:
                trial.opinions = await judging.opinions(judge, trial.transcript)
            listener.step(trial.outcome, providers.budget.spend)
            return trial

        remaining = max(expected_trials - len(stored.trials), 1)
        listener.working(f"{counted(len(stored.cases), 'case')} on {run.model}", remaining)
        await rig.unless_halted(run_plan(plan, attempt, at_once))


def _record_the_agent(stored: StoredRun, rig: Rig, workspace: Workspace) -> None:
    run, warmed = stored.run, rig.warmed
    check_tool_names(stored.cases.values(), warmed.tools, workspace, [workspace.root / p for p in run.options.paths])
    if stored.trials and digest(warmed.tools) != run.hashes.tools:
        raise SetupError(f"Run {run.id} cannot be resumed: the service's tools have changed since it began.")
    if stored.trials and run.versions.get("hermes-agent", warmed.hermes_version) != warmed.hermes_version:
        raise SetupError(f"Run {run.id} cannot be resumed: it began on Hermes {run.versions['hermes-agent']}.")
    run.tools, run.prompt, run.alterations = warmed.tools, warmed.prompt, warmed.alterations
    run.hashes.prompt, run.hashes.tools = digest(warmed.instructions), digest(run.tools)
    run.versions, run.patches = run.versions | rig.versions, warmed.patches
    stored.folder.write_run(run)
