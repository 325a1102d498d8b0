"""`lab judges`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from lukre_lab.cli.exit_codes import Exit
from lukre_lab.cli.options import Json, JudgeBaseUrl, MaxCost, StrictCommand

if TYPE_CHECKING:
    from lukre_lab.workflows.calibrate import CalibrateResult

MISSES_SHOWN = 5

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Find out how far the judges can be believed.")


@app.command(cls=StrictCommand)
def calibrate(
    names: Annotated[list[str] | None, typer.Argument(help="Judges; all by default.", show_default=False)] = None,
    judge_model: Annotated[str | None, typer.Option(help="The judges' model; lab.toml's by default.")] = None,
    base_url: JudgeBaseUrl = None,
    max_cost: MaxCost = None,
    as_json: Json = False,
) -> None:
    """Score judges on labelled good and bad replies."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.calibrate import CalibrateOptions, calibrate_judges

    options = CalibrateOptions(names or (), judge_model, base_url, max_cost)
    with LiveProgress() as progress:
        result = calibrate_judges(current_workspace(), options, progress)
    (_print_json if as_json else _print_words)(result)
    if result.interrupted:
        raise typer.Exit(Exit.INTERRUPTED)
    if result.stopped_because or any(judge.calibration.errors for judge in result.judges.values()):
        raise typer.Exit(Exit.INCOMPLETE)


def _print_json(result: "CalibrateResult") -> None:
    judges = {
        name: {
            **judge.calibration.model_dump(),
            "trustworthy": judge.calibration.trustworthy,
            "doubts": judge.calibration.doubts,
            "misses": [
                {"example": one.place, "good": one.good, "outcome": opinion.outcome, "reason": opinion.reason}
                for one, opinion in judge.misses
            ],
        }
        for name, judge in result.judges.items()
    }
    print(json.dumps(vars(result) | {"judges": judges, "spend": result.spend.model_dump(mode="json")}, indent=2))


def _print_words(result: "CalibrateResult") -> None:
    from lukre_lab.cli.terminal import one_line, out, plain
    from lukre_lab.common.text import counted
    from lukre_lab.grading.judges.calibration import CALIBRATION_FILE

    kinds = {"pass": "false pass", "fail": "false failure", "error": "error"}
    for name, judge in result.judges.items():
        calibration = judge.calibration
        out.print(plain(f"{name} is {calibration}", "green" if calibration.trustworthy else "red"))
        if calibration.doubts:
            out.print(f"  Do not rely on its scores: {'; '.join(calibration.doubts)}.")
        for labelled, opinion in judge.misses[:MISSES_SHOWN]:
            out.print(plain(f"  {labelled.place}: {kinds[opinion.outcome]}: ") + one_line(opinion.reason, style="dim"))
        if len(judge.misses) > MISSES_SHOWN:
            out.print(f"  and {len(judge.misses) - MISSES_SHOWN} more, which --json lists")
    if result.judges:
        out.print(f"Kappa is 1 for full agreement with the labels and 0 for chance. Saved in {CALIBRATION_FILE}.")
    if result.stopped_because or result.interrupted:
        why = result.stopped_because or "interrupted"
        out.print(plain(f"Stopped: {why}. Run it again to go on; answers so far are cached.", "yellow"))
    out.print(plain(f"{result.model}: {counted(result.spend.calls, 'call')}, {result.spend}", "dim"))
