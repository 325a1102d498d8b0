"""These are the options that several commands share, and the exit codes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

if TYPE_CHECKING:
    from lukre_lab.lab import Lab


class Exit(IntEnum):
    """These are the exit codes of the `lab` command."""

    OK = 0  # everything was measured and no gate was broken; failed cases are results
    GATE_BROKEN = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


class StrictCommand(TyperCommand):
    """This command refuses two values for an option that takes one, where Click would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            takes_one = (
                option.param_type_name == "option" and not option.multiple and not getattr(option, "is_flag", False)
            )
            if takes_one and given.count(option) > 1 and not ctx.resilient_parsing:
                raise typer.BadParameter(
                    "it takes one value, and was given more than once", ctx, param_hint=option.opts
                )
        return super().parse_args(ctx, args)


@contextmanager
def lab_here() -> Iterator["Lab"]:
    """Gives the lab of the current folder, with live progress. What an agent prints stays out of the result."""
    from lukre_lab.cli.terminal import LiveProgress
    from lukre_lab.lab import Lab

    with redirect_stdout(sys.stderr), LiveProgress() as progress:
        yield Lab.around(Path.cwd(), progress=progress)


Paths = Annotated[
    list[Path] | None, typer.Argument(help="Case files or folders; cases/ by default.", show_default=False)
]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="Only cases with this tag or journey. May repeat.")]
Keywords = Annotated[list[str] | None, typer.Option("-k", help="Only cases whose id contains this. May repeat.")]
BaseUrl = Annotated[str | None, typer.Option(help="An OpenAI-compatible server. Its key goes in LAB_API_KEY.")]
MaxCost = Annotated[str | None, typer.Option(metavar="DOLLARS", help="The spend cap.")]
JudgeModel = Annotated[str | None, typer.Option(help="The judges' model, in place of the one in lab.toml.")]
JudgeBaseUrl = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible server for the judges. Its key is LAB_JUDGE_API_KEY.")
]
NoJudges = Annotated[bool, typer.Option("--no-judges", help="Skip the judges.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's id or folder, or `latest`.")]
Model = Annotated[
    str | None, typer.Option("--model", "-m", help="provider/name, local:GGUF, or an alias from lab.toml.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=256, help="Trials at once; by default, as many as the provider and CPU take.")
]
ProfileFolder = Annotated[Path | None, typer.Option(help="A Hermes profile, in place of the one in lab.toml.")]
MemberModel = Annotated[str | None, typer.Option(help="The model that plays the member in turns with a goal.")]
MemberBaseUrl = Annotated[str | None, typer.Option(help="A server for that model. Its key is LAB_MEMBER_API_KEY.")]
StackKind = Annotated[Literal["native", "docker"], typer.Option(help="Where the stack runs.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
