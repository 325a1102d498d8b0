"""These are the commands that try variants of the agent: `lab blame` and `lab trim`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from lukre_lab.cli.options import (
    BaseUrl,
    Jobs,
    Json,
    Keywords,
    MaxCost,
    MemberBaseUrl,
    MemberModel,
    Model,
    Paths,
    ProfileFolder,
    StackKind,
    Tags,
    lab_here,
)

Estimate = Annotated[bool, Option("--estimate", help="Only say what it would cost.")]


def blame(
    baseline: Annotated[str, Option(metavar="RUN", help="The run in which the cases passed.")],
    paths: Paths = None,
    run: Annotated[
        str | None,
        Option("--run", metavar="RUN", help="The run in which they failed; the latest that fits by default."),
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    max_cost: MaxCost = None,
    estimate: Estimate = False,
    tags: Tags = None,
    keywords: Keywords = None,
    jobs: Jobs = None,
    profile: ProfileFolder = None,
    member_model: MemberModel = None,
    member_base_url: MemberBaseUrl = None,
    stack: StackKind = "native",
    as_json: Json = False,
) -> None:
    """Find which edit since the baseline broke which cases."""
    from lukre_lab.cli.search_output import print_blame
    from lukre_lab.cli.terminal import print_json

    with lab_here() as lab:
        found = lab.blame(
            *paths or (), baseline=baseline, run=run, estimate=estimate, model=model, base_url=base_url,
            max_cost=max_cost, tag=tags, k=keywords, jobs=jobs, profile=profile, member_model=member_model,
            member_base_url=member_base_url, stack=stack,
        )  # fmt: skip
    (print_json if as_json else print_blame)(found)
    raise typer.Exit(found.exit_code)


def trim(
    out: Annotated[Path, Option(metavar="DIR", help="Where the smaller profile and its diff go.")],
    paths: Paths = None,
    keep: Annotated[list[str] | None, Option(metavar="TEXT", help="Keep parts that hold this. May repeat.")] = None,
    baseline: Annotated[str | None, Option(metavar="RUN", help="A run of today's profile, to save making one.")] = None,
    repeat: Annotated[
        int | None, Option(min=1, max=1000, help="Trials of each case in that run; 5 by default.")
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    max_cost: MaxCost = None,
    estimate: Estimate = False,
    tags: Tags = None,
    keywords: Keywords = None,
    jobs: Jobs = None,
    profile: ProfileFolder = None,
    member_model: MemberModel = None,
    member_base_url: MemberBaseUrl = None,
    stack: StackKind = "native",
    as_json: Json = False,
) -> None:
    """Write a smaller profile, without the parts that no case needs."""
    from lukre_lab.cli.search_output import print_trimming
    from lukre_lab.cli.terminal import print_json

    with lab_here() as lab:
        found = lab.trim(
            *paths or (), out=out, keep=keep, baseline=baseline, repeat=repeat, estimate=estimate, model=model,
            base_url=base_url, max_cost=max_cost, tag=tags, k=keywords, jobs=jobs, profile=profile,
            member_model=member_model, member_base_url=member_base_url, stack=stack,
        )  # fmt: skip
    (print_json if as_json else print_trimming)(found)
    raise typer.Exit(found.exit_code)
