"""Options that several commands share."""

from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand


class StrictCommand(TyperCommand):
    """Refuses two values for an option that takes one, where Click would silently keep the last."""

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


def _dollars(text: str) -> Decimal:
    try:
        amount = Decimal(text.removeprefix("$"))
    except InvalidOperation:
        amount = Decimal(0)
    if not amount.is_finite() or amount <= 0:
        raise typer.BadParameter("give US dollars above zero, such as 0.50")
    return amount


def share(text: str) -> float:
    """90%, 90 and 0.9 are the same."""
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise typer.BadParameter("give a percentage, such as 90%")
    return number / 100 if text.endswith("%") or number > 1 else number


def margin(text: str) -> float:
    if not 0 < (drop := share(text)) < 0.5:
        raise typer.BadParameter("give a drop of more than 0% and under 50%, such as 5%")
    return drop


def shard(text: str) -> tuple[int, int]:
    number, _, total = text.partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
        raise typer.BadParameter("--shard is I/N with I from 1 to N, such as 2/4")
    return int(number), int(total)


Paths = Annotated[
    list[Path] | None, typer.Argument(help="Case files or folders; cases/ by default.", show_default=False)
]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="Only cases with this tag or journey. May repeat.")]
Keywords = Annotated[list[str] | None, typer.Option("-k", help="Only cases whose id contains this. May repeat.")]
BaseUrl = Annotated[str | None, typer.Option(help="An OpenAI-compatible server. Its key goes in LAB_API_KEY.")]
MaxCost = Annotated[Decimal | None, typer.Option(parser=_dollars, metavar="DOLLARS", help="The spend cap.")]
JudgeModel = Annotated[str | None, typer.Option(help="The judges' model, in place of the one in lab.toml.")]
JudgeBaseUrl = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible server for the judges. Its key is LAB_JUDGE_API_KEY.")
]
NoJudges = Annotated[bool, typer.Option("--no-judges", help="Skip the judges.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's id or folder.")]
StackKind = Annotated[Literal["native", "docker"], typer.Option(help="Where the stack runs.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
