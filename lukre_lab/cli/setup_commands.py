"""These are the commands that set a workspace up: `lab init`, `lab doctor` and `lab judges calibrate`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lukre_lab.cli.options import BaseUrl, Exit, Json, JudgeBaseUrl, JudgeModel, MaxCost, StrictCommand, lab_here
from lukre_lab.errors import Interrupted

STATE_STYLES = {"ok": "green", "optional": "yellow", "broken": "red"}
NEXT_STEPS = (
    ("lab check --tag smoke", "prove that the stack works, with no model"),
    ("cp .env.example .env", "then put your model's key in it"),
    ("lab run --model cheap", "run the cases; then make profile/, cases/ and lab.toml your own"),
)
FOR_YOUR_AGENT = (
    ("$EDITOR lab.toml", "say how each MCP server starts"),
    ("lab check", "prove that the stack works, with no model"),
    ("lab run --model PROVIDER/NAME", "run the first case, with your key in .env; then add your own to cases/"),
)
if TYPE_CHECKING:
    from lukre_lab.judges.calibrate import CalibrateResult

MISSES_SHOWN = 5

judges = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Find out how far the judges can be believed.")


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
    profile: Annotated[
        Path | None,
        typer.Option("--from", metavar="PROFILE", help="Write it for this Hermes profile, and not for Lukre."),
    ] = None,
) -> None:
    """Write a workspace to edit, with CI workflows. No file is overwritten."""
    from lukre_lab.cli.terminal import grid, out, plain
    from lukre_lab.common.text import counted
    from lukre_lab.lab import Lab
    from lukre_lab.suite.init import repository_around

    new = Lab.init(folder, profile=profile)
    out.print(plain(f"Wrote {counted(len(new.written), 'file')} in {folder.resolve()}"))
    if new.kept:
        names = ", ".join(new.kept[:5]) + (", ..." if len(new.kept) > 5 else "")
        out.print(plain(f"Kept {counted(len(new.kept), 'file')} already there: {names}"))
    if not (repository := repository_around(folder)):
        out.print("GitHub will run its workflows only if this folder becomes the root of a repository.")
    elif repository != folder.resolve():
        out.print(plain(f"The CI workflows are in {repository / '.github/workflows'}, where GitHub reads them."))
    if new.not_ignored:
        out.print("Add these to your .gitignore, so that keys and runs stay out of git:", style="yellow")
        out.print(grid([line] for line in new.not_ignored))
    if new.workflows_to_edit:
        workflows = " and ".join(Path(name).name for name in new.workflows_to_edit)
        out.print(
            f"CI cannot install the lab from where you did. In {workflows}, "
            "set LAB_PACKAGE to git+URL@COMMIT or to a wheel in your repository. The lab is not on PyPI.",
            style="yellow",
        )
    out.print("\nNext:")
    if folder.resolve() != Path.cwd():
        out.print(plain(f"  cd {shlex.quote(str(folder))}", "cyan"))
    out.print(grid(FOR_YOUR_AGENT if profile else NEXT_STEPS))


def doctor(
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="Check this model and its key, with a call that costs nothing.")
    ] = None,
    base_url: BaseUrl = None,
    judge_model: JudgeModel = None,
    judge_base_url: JudgeBaseUrl = None,
    as_json: Json = False,
) -> None:
    """Say what is missing, and how to fix it."""
    from lukre_lab.cli.terminal import out, plain, print_json

    with lab_here() as lab:
        findings = lab.doctor(model=model, base_url=base_url, judge_model=judge_model, judge_base_url=judge_base_url)
    broken = [finding.subject for finding in findings if finding.state == "broken"]
    if as_json:
        print_json({"ready": not broken, "findings": findings})
    else:
        for finding in findings:
            text = "\n".join(filter(None, [f"{finding.subject}: {finding.detail}", finding.mend]))
            state = plain(f"{finding.state:9}", STATE_STYLES[finding.state])
            out.print(state, plain(text.replace("\n", "\n" + " " * 10)))
        out.print(plain(f"\nFix before `lab run`: {', '.join(broken)}." if broken else "\nReady for `lab run`."))
    raise typer.Exit(Exit.BAD_INPUT if broken else Exit.OK)


@judges.command(cls=StrictCommand)
def calibrate(
    names: Annotated[list[str] | None, typer.Argument(help="Judges; all by default.", show_default=False)] = None,
    judge_model: Annotated[str | None, typer.Option(help="The judges' model; lab.toml's by default.")] = None,
    base_url: JudgeBaseUrl = None,
    max_cost: MaxCost = None,
    as_json: Json = False,
) -> None:
    """Score judges on labelled good and bad replies."""
    try:
        with lab_here() as lab:
            result = lab.calibrate(*names or (), judge_model=judge_model, base_url=base_url, max_cost=max_cost)
    except Interrupted as interruption:
        result = interruption.result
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
    from lukre_lab.judges.calibration import CALIBRATION_FILE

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
