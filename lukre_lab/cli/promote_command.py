"""`lab promote`."""

from pathlib import Path
from typing import Annotated

import typer

from lukre_lab.cli.exit_codes import Exit
from lukre_lab.common.errors import SetupError

NEXT_STEPS = """
A draft holds someone's real finances, so it stays out of git, runs and `lab sync`. Next:
  1. Read it, comments too, and change whatever could still identify someone.
  2. Write `expect` under its turns.
  3. Remove `status: draft`, and try it with `lab run FILE`.
  4. Take `.draft` out of the file's name, and commit it."""


def promote(
    trace: Annotated[str | None, typer.Argument(help="A trace's id or link.", show_default=False)] = None,
    score: Annotated[str | None, typer.Option(metavar="NAME=VALUE", help="Take every trace with this score.")] = None,
    since: Annotated[str | None, typer.Option(help="With --score: how far back, such as 12h. 7d by default.")] = None,
    member: Annotated[list[str] | None, typer.Option(help="A member's real name, to mask. May repeat.")] = None,
    turns: Annotated[int | None, typer.Option(min=1, help="Keep only this many of the last turns.")] = None,
    out: Annotated[Path | None, typer.Option(help="The drafts' folder; cases/promoted/ by default.")] = None,
) -> None:
    """Turn a Langfuse trace into a draft case."""
    from lukre_lab.cli import terminal
    from lukre_lab.suite.case import MAX_TURNS
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.promote import Promoter

    if bool(trace) == bool(score) or (since and not score):
        raise SetupError("Give either a trace's id or link, or --score NAME=VALUE with an optional --since.")
    promoter = Promoter(current_workspace(), out, member or (), min(turns or MAX_TURNS, MAX_TURNS))
    since = since or "7d"
    done = []
    for promotion in promoter.flagged(score, since) if score else [promoter.one(trace or "")]:
        done.append(promotion)
        if promotion.file:
            what = "Wrote" if promotion.is_new else "Already promoted, and left as it is:"
            terminal.out.print(terminal.plain(f"{what} {terminal.short_path(promotion.file)}"))
        else:
            terminal.err.print(terminal.plain(f"Skipped. {promotion.problem}", "yellow"))
    if not done:
        terminal.out.print(terminal.plain(f"No trace was scored {score} in the last {since}."))
    if any(promotion.is_new for promotion in done):
        terminal.out.print(NEXT_STEPS)
    raise typer.Exit(Exit.INCOMPLETE if any(promotion.problem for promotion in done) else Exit.OK)
