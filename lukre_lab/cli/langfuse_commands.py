"""These are the commands that talk to Langfuse, and `lab mask`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lukre_lab.cli.options import Exit, Json, RunName, lab_here
from lukre_lab.errors import InputError

if TYPE_CHECKING:
    from lukre_lab.langfuse.datasets import SyncResult

Dataset = Annotated[str | None, typer.Option(metavar="NAME", help="The dataset, in place of the one in lab.toml.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would change, and write nothing.")]
MOST_NAMED = 20
NEXT_STEPS = """
A draft holds someone's real finances, so it stays out of git, runs and `lab sync`. Next:
  1. Read it, comments too, and change whatever could still identify someone.
  2. Write `expect` under its last turn, and review what is proposed for the others.
  3. Remove `status: draft`, and try it with `lab run FILE`.
  4. Take `.draft` out of the file's name, and commit it."""


def sync(dataset: Dataset = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Mirror the cases to a Langfuse dataset."""
    from lukre_lab.cli.terminal import err, print_json

    with lab_here() as lab, err.status("Syncing, as fast as Langfuse's rate limit allows"):
        result = lab.sync(dataset=dataset, dry_run=dry_run)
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


def push(
    run: RunName,
    max_units: Annotated[
        int | None, typer.Option(min=1, help="Langfuse units that it may use, in place of the limit in lab.toml.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Send a stored run to Langfuse.

    Sends only whatever of it has not arrived."""
    from lukre_lab.cli.run_output import print_conclusion, print_push
    from lukre_lab.cli.terminal import out, print_json

    with lab_here() as lab:
        pushed = lab.push(run, max_units=max_units)
    assert pushed.push
    if as_json:
        print_json(pushed.push)
    else:
        print_conclusion(pushed.conclusion, out)
        print_push(pushed.push, pushed.folder)
    raise typer.Exit(Exit.OK if pushed.push.status == "pushed" else Exit.INCOMPLETE)


def promote(
    trace: Annotated[
        str | None, typer.Argument(help="A trace's id, or a link to a trace or a session.", show_default=False)
    ] = None,
    score: Annotated[
        str | None,
        typer.Option(
            metavar="NAME=VALUE", help="Take every trace or session with this score, or past a bound: 'quality<0.5'."
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(help="With --score: how far back, such as 12h. 7d by default.")] = None,
    member: Annotated[list[str] | None, typer.Option(help="A member's real name, to mask. May repeat.")] = None,
    turns: Annotated[int | None, typer.Option(min=1, help="Keep only this many of the last turns.")] = None,
    out: Annotated[Path | None, typer.Option(help="The drafts' folder; cases/promoted/ by default.")] = None,
) -> None:
    """Turn a Langfuse trace into a draft case."""
    from lukre_lab.cli import terminal

    with lab_here() as lab:
        done = lab.promote(trace, score=score, since=since, member=member, turns=turns, out=out)
    for promotion in done:
        if promotion.file:
            what = "Wrote" if promotion.is_new else "Already promoted, and left as it is:"
            terminal.out.print(terminal.plain(f"{what} {terminal.short_path(promotion.file)}"))
        else:
            terminal.err.print(terminal.plain(f"Skipped. {promotion.problem}", "yellow"))
    if not done:
        terminal.out.print(terminal.plain(f"No trace was scored {score} in the last {since or '7d'}."))
    if any(promotion.is_new for promotion in done):
        terminal.out.print(NEXT_STEPS)
    raise typer.Exit(Exit.INCOMPLETE if any(promotion.problem for promotion in done) else Exit.OK)


def mask(
    member: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=PHONE]", help="A member whose name is to be masked; may repeat.", show_default=False
        ),
    ] = None,
) -> None:
    """Mask standard input, each line on its own."""
    from lukre_lab.common.masking import Mask, Member

    members = [Member(name, phone or None) for name, _, phone in (given.partition("=") for given in member or ())]
    for number, raw in enumerate(sys.stdin.buffer, 1):
        try:
            line = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            line = None
        # Read in the wrong encoding, names would pass unrecognised. UTF-16 shows itself by its zero bytes.
        if line is None or "\0" in line:
            raise InputError(f"standard input, line {number}: is not UTF-8 text; save it as UTF-8")
        content = line.rstrip("\r\n")
        sys.stdout.buffer.write((Mask(members).text(content) + line[len(content) :]).encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()
