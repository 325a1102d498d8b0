"""`lab sync`: mirrors the workspace's cases to a Langfuse dataset."""

from lukre_lab.common.errors import SetupError
from lukre_lab.langfuse.connection import require_connection
from lukre_lab.langfuse.datasets import SyncResult, sync_cases
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import Workspace


def sync_workspace(workspace: Workspace, dataset: str | None, *, dry_run: bool) -> SyncResult:
    name = workspace.config.langfuse.dataset if dataset is None else dataset
    if name is None:
        raise SetupError("Name the dataset: give --dataset NAME, or set `dataset` under [langfuse] in lab.toml.")
    cases = load_cases(workspace)
    return sync_cases(require_connection(), name, cases, workspace.config, dry_run=dry_run)
