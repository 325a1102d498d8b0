"""This is `lab import`, which turns a spreadsheet or promptfoo tests into case files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lukre_lab.cli.options import Json, lab_here

if TYPE_CHECKING:
    from lukre_lab.suite.importing import Imported


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV, XLSX or promptfoo YAML file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write the cases; cases/imported by default.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn a spreadsheet or promptfoo tests into cases. No file is overwritten."""
    from lukre_lab.cli.terminal import print_json

    with lab_here() as lab:
        imported = lab.import_cases(file, out=out)
    (print_json if as_json else _print_words)(imported)


def _print_words(imported: "Imported") -> None:
    from lukre_lab.cli.terminal import out, plain
    from lukre_lab.common.text import counted, listed

    files = listed([str(file) for file in imported.files])
    if imported.unchanged == imported.files:
        out.print(plain(f"Nothing to write: {files} already had the {counted(imported.cases, 'case')}."))
    else:
        out.print(plain(f"Wrote {counted(imported.cases, 'case')} to {files}"))
    if imported.drafts:
        out.print(f"{counted(imported.drafts, 'draft')} will not run until you add what the agent must do.")
    places: dict[str, dict[str, None]] = {}
    for each in imported.left_over:
        places.setdefault(each.cause, {})[each.place] = None
    if places:
        out.print("\nLeft out or changed, and noted in comments in the cases:", style="yellow")
    for cause, where in places.items():
        out.print(plain(f"  {listed(list(where), 3)}: {cause}"))
