"""`lab push`."""

from typing import Annotated

import typer

from lukre_lab.cli.exit_codes import Exit
from lukre_lab.cli.options import Json, RunName


def push(
    run: RunName,
    max_units: Annotated[
        int | None, typer.Option(min=1, help="Langfuse units that it may use, in place of the limit in lab.toml.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Send a stored run to Langfuse.

    Sends only whatever of it has not arrived."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.run_output import print_conclusion, print_push
    from lukre_lab.cli.terminal import out, print_json
    from lukre_lab.stats.assessment import assess
    from lukre_lab.workflows.push import push_run
    from lukre_lab.workflows.stored import open_run, remembered_pairing

    stored = open_run(run)
    with LiveProgress() as progress:
        result = push_run(stored, max_units, progress)
    if as_json:
        print_json(result)
    else:
        print_conclusion(assess(stored, remembered_pairing(stored)).conclusion, out)
        print_push(result, stored.folder.path)
    raise typer.Exit(Exit.OK if result.status == "pushed" else Exit.INCOMPLETE)
