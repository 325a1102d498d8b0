"""Which cases a run takes."""

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.results.run import RunOptions
from lukre_lab.suite.case import Case
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.selection import select_cases
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.listener import Listener

SMOKE = "smoke"


def choose_cases(workspace: Workspace, options: RunOptions, listener: Listener) -> list[Case]:
    """Those of all shards together."""
    cases, tags = _all_cases(workspace, options), options.tags
    if not (options.model or workspace.config.model):
        if not (options.paths or tags or options.keywords) and any(SMOKE in case.tags for case in cases):
            tags = [SMOKE]
        real = next(iter(workspace.config.models), "PROVIDER/NAME")
        listener.note("Using a tiny local model, which will make mistakes. Name a real one: --model " + real)
    chosen = select_cases(cases, tags, options.keywords)
    if drafts := [case.id for case in chosen if case.status == "draft"]:
        listener.note(f"Not running {counted(len(drafts), 'draft')}: {', '.join(drafts)}")
    return [case for case in chosen if case.status != "draft"]


def shard_of(cases: list[Case], shard: tuple[int, int] | None) -> list[Case]:
    """Dealt out by id, so every machine makes the same split."""
    if shard is None:
        return cases
    number, total = shard
    if total > len(cases):
        raise SetupError(f"{counted(len(cases), 'case')} cannot be split into {total} shards.")
    return sorted(cases, key=lambda case: case.id)[number - 1 :: total]


def _all_cases(workspace: Workspace, options: RunOptions) -> list[Case]:
    if not options.dataset:
        return load_cases(workspace, [workspace.root / path for path in options.paths])
    from lukre_lab.langfuse.connection import require_connection
    from lukre_lab.langfuse.datasets import dataset_cases

    return dataset_cases(require_connection(), options.dataset, workspace.config, options.tags, options.keywords)
