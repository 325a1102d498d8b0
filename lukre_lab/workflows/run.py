"""`lab run`: plays cases through a fresh stack, grades them and writes the run's folder."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from lukre_lab.common.digest import digest
from lukre_lab.common.text import counted
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.grading.grade import grade
from lukre_lab.relay.errors import RunStopped
from lukre_lab.relay.server import Relay
from lukre_lab.report.html import write_report
from lukre_lab.results.folder import RunFolder
from lukre_lab.results.run import Run
from lukre_lab.results.trial import Trial, outcome_of
from lukre_lab.runner.rig import running_rig
from lukre_lab.runner.scheduler import FixedPlan, Job, run_plan
from lukre_lab.stack.environments import ensure_environment
from lukre_lab.stack.profile import load_profile
from lukre_lab.suite.case import Case
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.selection import select_cases
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import LOCAL, Models
from lukre_lab.workflows.provenance import new_run

DEFAULT_JOBS = 16
SMOKE = "smoke"


@dataclass(frozen=True)
class RunOptions:
    paths: Sequence[Path] = ()
    tags: Sequence[str] = ()
    keyword: str | None = None
    model: str | None = None
    base_url: str | None = None
    repeat: int = 1
    jobs: int | None = None
    out: Path | None = None
    max_cost: Decimal | None = None


@dataclass(frozen=True)
class RunResult:
    folder: RunFolder
    run: Run
    cases: dict[str, Case]
    trials: list[Trial]


def run_cases(workspace: Workspace, options: RunOptions, listener: Listener) -> RunResult:
    began, config = time.monotonic(), workspace.config
    cases = _choose_cases(workspace, options, listener)
    profile = load_profile(workspace.root / "profile")
    models = Models(config, listener)
    endpoint = models.prepare(options.model or config.model or LOCAL, options.base_url)
    hermes = ensure_environment("hermes", listener.note) / "hermes"
    limits = config.limits.model_copy(update={"max_cost": options.max_cost or config.limits.max_cost})
    jobs = [Job(case, repeat) for repeat in range(1, options.repeat + 1) for case in cases]
    at_once = min(options.jobs or (1 if endpoint.own_hardware else DEFAULT_JOBS), len(jobs))
    run = new_run(workspace, profile, cases, endpoint.label, options.repeat)
    folder = RunFolder.create(options.out or workspace.reports / run.id, run, cases)
    trials: list[Trial] = []

    async def measure() -> None:
        listener.working("Starting PostgreSQL, the service and Hermes")
        async with models.serving(limits, run.spend, at_once) as providers:
            relay = Relay(await providers.get(endpoint), folder.blobs, limits)
            async with running_rig(workspace, profile, hermes, relay, at_once) as rig:
                run.tools = {plain_tool_name(name): tool for name, tool in rig.prompt.tools.items()}
                run.hashes.prompt, run.hashes.tools = digest(rig.prompt.instructions), digest(run.tools)

                async def attempt(job: Job) -> Trial:
                    played = await rig.play(job.case)
                    verdicts = [] if played.error else grade(job.case, played.transcript, config)
                    trial = Trial(
                        case=job.case.id,
                        repeat=job.repeat,
                        outcome=outcome_of(verdicts),
                        verdicts=verdicts,
                        error=played.error,
                        transcript=played.transcript,
                    )
                    folder.append_trial(trial)
                    trials.append(trial)
                    listener.step(trial.outcome, providers.budget.spend)
                    return trial

                listener.working(f"{counted(len(cases), 'case')} on {endpoint.label}", len(jobs))
                try:
                    await rig.unless_halted(run_plan(FixedPlan(jobs), attempt, at_once))
                finally:
                    run.spend = providers.budget.spend
                    run.foreign_writes = await rig.foreign_writes()

    try:
        run_interruptibly(measure())
        run.status = "finished"
    except RunStopped as reason:
        run.status, run.stopped_because = "stopped", str(reason)
    except KeyboardInterrupt:
        run.status = "interrupted"
    except Exception:
        run.status = "stopped"
        if not trials and not run.spend.calls:
            folder.discard()
        raise
    finally:
        run.seconds = time.monotonic() - began
        if folder.run_file.exists():
            folder.write_run(run)
    write_report(folder, run, trials)
    return RunResult(folder, run, {case.id: case for case in cases}, trials)


def _choose_cases(workspace: Workspace, options: RunOptions, listener: Listener) -> list[Case]:
    cases, tags = load_cases(workspace, options.paths), options.tags
    if not (options.model or workspace.config.model):
        if not (options.paths or tags or options.keyword) and any(SMOKE in case.tags for case in cases):
            tags = [SMOKE]
        listener.note("Using a tiny local model, which will make mistakes. Name a real one: --model openai/gpt-5-mini")
    chosen = select_cases(cases, tags, options.keyword)
    if drafts := [case.id for case in chosen if case.status == "draft"]:
        listener.note(f"Not running {counted(len(drafts), 'draft')}: {', '.join(drafts)}")
    return [case for case in chosen if case.status != "draft"]
