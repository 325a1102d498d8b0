"""This is `lab chat`."""

from typing import Annotated

import typer

from lukre_lab.cli.options import BaseUrl, MaxCost, Model, ProfileFolder, StackKind


def chat(
    case: Annotated[str | None, typer.Argument(help="A case whose rows, members and date to begin with.")] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    max_cost: MaxCost = None,
    profile: ProfileFolder = None,
    stack: StackKind = "native",
) -> None:
    """Talk to the agent on a fresh stack; /save makes a draft case."""
    from lukre_lab.cli.chatting import talk

    raise typer.Exit(
        talk(case, {"model": model, "base_url": base_url, "max_cost": max_cost, "profile": profile, "stack": stack})
    )
