"""`lab sync`."""

from typing import TYPE_CHECKING, Annotated

import typer

from lukre_lab.cli.options import Json

if TYPE_CHECKING:
    from lukre_lab.langfuse.datasets import SyncResult

Dataset = Annotated[str | None, typer.Option(metavar="NAME", help="The dataset, in place of the one in lab.toml.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would change, and write nothing.")]
MOST_NAMED = 20


def sync(dataset: Dataset = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Mirror the cases to a Langfuse dataset."""
    from lukre_lab.cli.terminal import err, print_json
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.sync import sync_workspace

    with err.status("Syncing, as fast as Langfuse's rate limit allows"):
        result = sync_workspace(current_workspace(), dataset, dry_run=dry_run)
    if as_json:
        print_json(result)
    else:
        _print_sync(result)


def _print_sync(result: "SyncResult") -> None:
    from lukre_lab.cli.terminal import grid, out, plain

    changes = {"created": result.created, "updated": result.updated, "archived": result.archived}
    counts = ", ".join(f"{len(ids)} {name}" for name, ids in (changes | {"unchanged": result.unchanged}).items())
    heading = f"Dry run, nothing written. {result.dataset_name} would have" if result.dry_run else result.dataset_name
    out.print(plain(f"{heading}: {counts}"))
    named = changes | {"edited in Langfuse": result.kept, "drafts, not sent": result.drafts}
    if rows := [(name, _some(ids)) for name, ids in named.items() if ids]:
        out.print(grid(rows))
    if result.kept:
        out.print(
            "Items edited or archived in Langfuse were left as they are. For one to follow its case again, "
            "copy the edit to the case's file, or delete the item in Langfuse.",
            style="yellow",
        )
    if result.link:
        out.print(plain(result.link))


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:MOST_NAMED]) + (f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else "")
