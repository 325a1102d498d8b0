"""This is `lab scan`, with its output."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lukre_lab.cli.langfuse_commands import NEXT_STEPS
from lukre_lab.cli.options import Json, JudgeBaseUrl, lab_here

if TYPE_CHECKING:
    from lukre_lab.results.scan import Group, Scan

EXAMPLES = 2


def scan(
    since: Annotated[str, typer.Option(help="How far back, such as 90m, 12h or 2w.")] = "1d",
    environment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this Langfuse environment. By default, all but the lab's.")
    ] = None,
    promote: Annotated[
        bool, typer.Option("--promote", help="Draft a case for each cause that the suite does not hold yet.")
    ] = False,
    no_push: Annotated[bool, typer.Option("--no-push", help="Write no scores to Langfuse.")] = False,
    max_units: Annotated[
        int | None, typer.Option(min=1, help="Langfuse units that it may use, in place of the limit in lab.toml.")
    ] = None,
    judge_model: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Also ask the judges, on this model.")
    ] = None,
    judge_base_url: JudgeBaseUrl = None,
    max_cost: Annotated[str | None, typer.Option(metavar="DOLLARS", help="The cap on the judges' spend.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The report's folder; a new one in reports/scans/ by default.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Grade production's traces, and score them in Langfuse."""
    from lukre_lab.cli.terminal import print_json

    with lab_here() as lab:
        found = lab.scan(
            since=since,
            environment=environment,
            promote=promote,
            no_push=no_push,
            max_units=max_units,
            out=out,
            judge_model=judge_model,
            judge_base_url=judge_base_url,
            max_cost=max_cost,
        )
    print_json(found) if as_json else _print_scan(found)
    raise typer.Exit(found.exit_code)


def _print_scan(found: "Scan") -> None:
    from lukre_lab.cli.terminal import grid, out, plain, short_path
    from lukre_lab.common.text import counted

    for title, groups, style in (
        ("Failures", found.failures, "red"),
        ("What members signalled, which may be their own slip", found.signals, "yellow"),
        ("Judges' objections, which change no outcome", found.objections, "yellow"),
    ):
        if groups:
            out.print(f"\n{title}", style="bold")
        for group in groups:
            _print_group(group, style)
    if found.gaps:
        out.print("\nUnchecked, and in no rate", style="bold")
        out.print(grid((counted(len(group.turns), "turn"), group.cause) for group in found.gaps))
    rows = []
    if scores := found.scores:
        rows.append(("Scores", f"{scores.sent:,} sent to Langfuse, {scores.already_there:,} there already"))
    if found.spend.calls:
        rows.append(("Judges", str(found.spend)))
    if found.report:
        out.print("", grid([*rows, ("Report", short_path(found.report))]), "", sep="\n")
    unchecked = f"; {found.unchecked:,} unchecked" * bool(found.unchecked and found.rate)
    out.print(plain(found.headline + unchecked, "bold red" if found.failed else "bold"))
    for reason in found.incomplete:
        out.print(plain(f"Incomplete: {reason}", "yellow"))
    if any(group.is_new for group in (*found.failures, *found.signals)):
        out.print(NEXT_STEPS)


def _print_group(group: "Group", style: str) -> None:
    from lukre_lab.cli.terminal import one_line, out, plain, short_path
    from lukre_lab.common.text import counted

    out.print(plain(f"  {group.cause}", style), plain(f" {counted(len(group.turns), 'turn')} ({group.rate})"))
    for turn in group.turns[:EXAMPLES]:
        out.print("   ", one_line(turn.said, 70), "→", one_line(turn.reply or "(no reply)", 90))
        out.print("     ", one_line(turn.reason))
        out.print("     ", plain(turn.link, "dim"))
    if group.case:
        out.print(
            plain(f"    {'Drafted' if group.is_new else 'The suite holds it in'} {short_path(group.case)}", "cyan")
        )
    elif group.problem:
        out.print(plain(f"    Not drafted. {group.problem}", "yellow"))
