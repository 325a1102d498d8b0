"""The live part of a run: plays a plan's trials on the stack, and appends each to the run's folder."""

import time
from dataclasses import dataclass
from pathlib import Path

from lukre_lab.common.digest import digest
from lukre_lab.common.text import counted
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.grading.loading import Graders
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.errors import RunStopped
from lukre_lab.relay.server import Relay
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.runner.rig import running_rig
from lukre_lab.runner.scheduler import Job, Plan, run_plan
from lukre_lab.stack.profile import Profile
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.judging import Judging
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import DEFAULT_WIDTH, Models
from lukre_lab.workflows.regrade import graded


@dataclass(frozen=True)
class Setup:
    """All that a run needs, checked before anything starts."""

    workspace: Workspace
    profile: Profile
    graders: Graders
    hermes: Path
    models: Models
    endpoint: Endpoint
    judging: Judging | None


def measure(setup: Setup, stored: StoredRun, plan: Plan, expected_trials: int, listener: Listener) -> None:
    """However it ends, `stored` and its folder say how far the run got."""
    run, began = stored.run, time.monotonic()
    try:
        run_interruptibly(_play(setup, stored, plan, expected_trials, listener))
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


async def _play(setup: Setup, stored: StoredRun, plan: Plan, expected_trials: int, listener: Listener) -> None:
    run, config, judging = stored.run, setup.workspace.config, setup.judging
    limits = config.limits.model_copy(update={"max_cost": run.options.max_cost or config.limits.max_cost})
    at_once = min(run.options.jobs or (1 if setup.endpoint.own_hardware else DEFAULT_WIDTH), expected_trials)
    listener.working("Starting PostgreSQL, the service and Hermes")
    async with setup.models.serving(limits, run.spend, at_once) as providers:
        relay = Relay(setup.endpoint, await providers.get(setup.endpoint), stored.folder.blobs, limits)
        judge = await providers.get(judging.endpoint) if judging else None
        async with running_rig(setup.workspace, setup.profile, setup.hermes, relay, at_once) as rig:
            run.tools = {plain_tool_name(name): tool for name, tool in rig.prompt.tools.items()}
            run.hashes.prompt, run.hashes.tools = digest(rig.prompt.instructions), digest(run.tools)
            stored.folder.write_run(run)

            async def attempt(job: Job) -> Trial:
                played = await rig.play(job.case)
                trial = Trial(
                    case=job.case.id, repeat=job.repeat, retry=job.retry, outcome="error", verdicts=[], **vars(played)
                )
                trial = graded(trial, job.case, config, setup.graders)
                if judging and judge and not trial.error:
                    trial.opinions = await judging.opinions(judge, trial.transcript)
                stored.folder.append_trial(trial)
                stored.trials.append(trial)
                listener.step(trial.outcome, providers.budget.spend)
                return trial

            listener.working(f"{counted(len(stored.cases), 'case')} on {run.model}", expected_trials)
            try:
                await rig.unless_halted(run_plan(plan, attempt, at_once))
            finally:
                run.spend = providers.budget.spend
                if judging:
                    run.judge_spend += judging.spend
                run.foreign_writes += await rig.foreign_writes()
