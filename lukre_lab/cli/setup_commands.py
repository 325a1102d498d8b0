"""`lab init` and `lab doctor`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from lukre_lab.cli.exit_codes import Exit
from lukre_lab.cli.options import BaseUrl, Json, JudgeBaseUrl, JudgeModel

STATE_STYLES = {"ok": "green", "optional": "yellow", "broken": "red"}
NEXT_STEPS = (
    ("lab check --tag smoke", "prove that the stack works, with no model"),
    ("cp .env.example .env", "then put your model's key in it"),
    ("lab run --model cheap", "run the cases; then make profile/, cases/ and lab.toml your own"),
)


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path()) -> None:
    """Write a workspace to edit, with CI workflows. No file is overwritten."""
    from lukre_lab.cli.terminal import grid, out, plain
    from lukre_lab.common.text import counted
    from lukre_lab.workflows.github_workflows import repository_around
    from lukre_lab.workflows.init import init_workspace

    new = init_workspace(folder)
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
    out.print(grid(NEXT_STEPS))


def doctor(
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="Check this model and its key, with a call that costs nothing.")
    ] = None,
    base_url: BaseUrl = None,
    judge_model: JudgeModel = None,
    judge_base_url: JudgeBaseUrl = None,
    as_json: Json = False,
) -> None:
    """Say what is missing, and how to mend it."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.terminal import out, plain, print_json
    from lukre_lab.results.run import RunOptions
    from lukre_lab.workflows.doctor import examine

    options = RunOptions(model=model, base_url=base_url, judge_model=judge_model, judge_base_url=judge_base_url)
    with LiveProgress() as progress:
        findings = list(examine(options, progress))
    broken = [finding.subject for finding in findings if finding.state == "broken"]
    if as_json:
        print_json({"ready": not broken, "findings": findings})
    else:
        for finding in findings:
            text = "\n".join(filter(None, [f"{finding.subject}: {finding.detail}", finding.mend]))
            state = plain(f"{finding.state:9}", STATE_STYLES[finding.state])
            out.print(state, plain(text.replace("\n", "\n" + " " * 10)))
        out.print(plain(f"\nMend before `lab run`: {', '.join(broken)}." if broken else "\nReady for `lab run`."))
    raise typer.Exit(Exit.BAD_INPUT if broken else Exit.OK)
