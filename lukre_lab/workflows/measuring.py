"""The live part of a run: plays a plan's trials on the stack, and appends each to the run's folder."""

import asyncio
import time
from decimal import Decimal

from lukre_lab.common.digest import digest
from lukre_lab.common.errors import SetupError
from lukre_lab.common.pricing import Usage
from lukre_lab.common.text import counted
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.relay.errors import RunStopped
from lukre_lab.relay.server import Relay
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.runner.rig import running_rig
from lukre_lab.runner.scheduler import Job, Plan, run_plan
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import DEFAULT_WIDTH
from lukre_lab.workflows.regrade import graded
from lukre_lab.workflows.setup import Setup


def measure(
    setup: Setup, stored: StoredRun, plan: Plan, expected_trials: int, cap: Decimal, listener: Listener
) -> None:
    """However it ends, `stored` and its folder say how far the run got."""
    run, began = stored.run, time.monotonic()
    try:
        run_interruptibly(_play(setup, stored, plan, expected_trials, cap, listener))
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


async def _play(
    setup: Setup, stored: StoredRun, plan: Plan, expected_trials: int, cap: Decimal, listener: Listener
) -> None:
    run, config, judging = stored.run, setup.agent.workspace.config, setup.judging
    limits = config.limits.model_copy(update={"max_cost": cap})
    at_once = min(run.options.jobs or (1 if setup.endpoint.own_hardware else DEFAULT_WIDTH), expected_trials)
    listener.working("Starting PostgreSQL, the service and Hermes")
    async with setup.models.serving(limits, run.spend, at_once) as providers:
        relay = Relay(setup.endpoint, await providers.get(setup.endpoint), stored.folder.blobs, limits, setup.replay)
        # Reads the price table while the stack starts, instead of holding up the first call.
        asyncio.get_running_loop().run_in_executor(None, setup.endpoint.cost_of, Usage())
        judge = await providers.get(judging.endpoint) if judging else None
        async with running_rig(setup.agent, relay, at_once, run.foreign_writes) as rig:
            tools = {plain_tool_name(name): tool for name, tool in rig.prompt.tools.items()}
            if stored.trials and digest(tools) != run.hashes.tools:
                raise SetupError(f"Run {run.id} cannot be resumed: the service's tools have changed since it began.")
            run.tools = tools
            run.hashes.prompt, run.hashes.tools = digest(rig.prompt.instructions), digest(run.tools)
            run.versions |= rig.versions
            stored.folder.write_run(run)

            async def attempt(job: Job) -> Trial:
                played = await rig.play(job.case, job.repeat)
                trial = Trial(
                    case=job.case.id, repeat=job.repeat, retry=job.retry, outcome="error", verdicts=[], **vars(played)
                )
                trial = graded(trial, job.case, config, setup.graders)
                if judging and judge and not trial.error and not trial.retry:
                    trial.opinions = await judging.opinions(judge, trial.transcript)
                stored.folder.append_trial(trial)
                stored.trials.append(trial)
                listener.step(trial.outcome, providers.budget.spend)
                return trial

            listener.working(
                f"{counted(len(stored.cases), 'case')} on {run.model}", max(expected_trials - len(stored.trials), 1)
            )
            try:
                await rig.unless_halted(run_plan(plan, attempt, at_once))
            finally:
                run.spend = providers.budget.spend
                if judging:
                    run.judge_spend += judging.spend
