"""`lab run`: plays cases through a fresh stack, grades them and writes the run's folder."""

from pathlib import Path

from lukre_lab.common.text import counted
from lukre_lab.grading.loading import load_graders
from lukre_lab.relay.endpoint import PROVIDERS
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.run import RunOptions
from lukre_lab.runner.scheduler import FixedPlan, every_repeat
from lukre_lab.stack.environments import ensure_environment
from lukre_lab.stack.profile import load_profile
from lukre_lab.suite.case import Case
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.selection import select_cases
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.baseline import load_baseline, open_gate
from lukre_lab.workflows.judging import prepare_judging
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.measuring import Setup, measure
from lukre_lab.workflows.models import LOCAL, Models
from lukre_lab.workflows.provenance import new_run
from lukre_lab.workflows.reporting import Reported, write_reports

SMOKE = "smoke"


def run_cases(workspace: Workspace, options: RunOptions, out: Path | None, listener: Listener) -> Reported:
    cases = _choose_cases(workspace, options, listener)
    setup = _set_up(workspace, options, listener)
    baseline = load_baseline(workspace, options, setup.endpoint.label, cases, setup.graders)
    run = new_run(workspace, options, setup.profile, cases, setup.graders, setup.endpoint.label)
    run.judges = setup.judging.records if setup.judging else {}
    folder = RunFolder.create(out or workspace.reports / run.id, run, cases)
    stored = StoredRun(folder, run, {case.id: case for case in cases}, [])
    jobs, gating = every_repeat(cases, options.repeat), open_gate(baseline, stored) if baseline else None
    try:
        measure(setup, stored, gating.plan if gating else FixedPlan(jobs), len(jobs), listener)
    except Exception:
        if not stored.trials and not run.spend.calls:
            folder.discard()
        raise
    if gating:
        run.gate = gating.result()
        folder.write_run(run)
    return write_reports(stored, baseline)


def _set_up(workspace: Workspace, options: RunOptions, listener: Listener) -> Setup:
    profile, graders = load_profile(workspace.root / "profile"), load_graders(workspace)
    models = Models(workspace.config, listener)
    endpoint = models.prepare(options.model or workspace.config.model or LOCAL, options.base_url)
    judging = None
    if options.judges:
        judging = prepare_judging(workspace, models, options.judge_model, _judge_base_url(options, workspace), listener)
    hermes = ensure_environment("hermes", listener.note) / "hermes"
    return Setup(workspace, profile, graders, hermes, models, endpoint, judging)


def _judge_base_url(options: RunOptions, workspace: Workspace) -> str | None:
    """A judge model with a bare name can only be on the server that --base-url names."""
    name = options.judge_model or workspace.config.judge_model or ""
    kind = workspace.config.models.get(name, name).partition("/")[0].partition(":")[0]
    return options.judge_base_url or (None if kind in ("", *PROVIDERS, LOCAL) else options.base_url)


def _all_cases(workspace: Workspace, options: RunOptions) -> list[Case]:
    if not options.dataset:
        return load_cases(workspace, [workspace.root / path for path in options.paths])
    from lukre_lab.langfuse.connection import require_connection
    from lukre_lab.langfuse.datasets import dataset_cases

    return dataset_cases(require_connection(), options.dataset, workspace.config)


def _choose_cases(workspace: Workspace, options: RunOptions, listener: Listener) -> list[Case]:
    cases, tags = _all_cases(workspace, options), options.tags
    if not (options.model or workspace.config.model):
        if not (options.paths or tags or options.keyword) and any(SMOKE in case.tags for case in cases):
            tags = [SMOKE]
        listener.note("Using a tiny local model, which will make mistakes. Name a real one: --model openai/gpt-5-mini")
    chosen = select_cases(cases, tags, options.keyword)
    if drafts := [case.id for case in chosen if case.status == "draft"]:
        listener.note(f"Not running {counted(len(drafts), 'draft')}: {', '.join(drafts)}")
    return [case for case in chosen if case.status != "draft"]
