"""`lab check`."""

import typer

from lukre_lab.cli.options import Json, Keywords, Paths, StackKind, Tags


def check(
    paths: Paths = None,
    tags: Tags = None,
    keywords: Keywords = None,
    stack: StackKind = "native",
    as_json: Json = False,
) -> None:
    """Prove the cases and graders sound, with no model."""
    from lukre_lab.cli.check_output import check_exit_code, check_json, print_check
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.terminal import print_json
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.check import check_suite

    with LiveProgress() as progress:
        result = check_suite(current_workspace(), paths or (), tags or (), keywords or (), stack == "docker", progress)
    if as_json:
        print_json(check_json(result))
    else:
        print_check(result)
    raise typer.Exit(check_exit_code(result))
