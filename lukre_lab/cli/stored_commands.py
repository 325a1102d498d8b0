"""These are the commands that read a stored run."""

from pathlib import Path
from typing import Annotated

import typer

from lukre_lab.cli.options import Json, JudgeBaseUrl, RunName, lab_here


def grade(
    run: RunName,
    judge_model: Annotated[str | None, typer.Option(help="Also judge again, on this model.")] = None,
    judge_base_url: JudgeBaseUrl = None,
) -> None:
    """Grade a stored run again, keeping the earlier result."""
    from lukre_lab.cli.run_output import print_changed_outcomes, print_run

    with lab_here() as lab:
        regraded = lab.grade(run, judge_model=judge_model, judge_base_url=judge_base_url)
    print_run(regraded)
    print_changed_outcomes(regraded)
    raise typer.Exit(regraded.exit_code)


def runs(
    most: Annotated[int, typer.Option("-n", min=1, help="How many.")] = 20,
    as_json: Json = False,
) -> None:
    """List the latest runs, the newest first."""
    from lukre_lab.cli.run_output import print_run_list

    with lab_here() as lab:
        found = lab.runs(most)
    print_run_list(found, as_json)


def show(
    run: RunName,
    case: Annotated[str, typer.Argument(help="The case's id.")],
    repeat: Annotated[int | None, typer.Option(help="Which repeat; by default the first that did not pass.")] = None,
    as_json: Json = False,
) -> None:
    """Print one trial: chat, tool calls, rows and verdicts."""
    from lukre_lab.cli.run_output import print_trial
    from lukre_lab.cli.terminal import print_json

    with lab_here() as lab:
        opened = lab.open(run)
    trial = opened.trial(case, repeat)
    if as_json:
        print_json(trial.model_dump(mode="json"))
    else:
        print_trial(opened.stored, trial)


def report(
    run: Annotated[str | None, typer.Argument(help="A run's id or folder; the latest by default.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="RUN", help="Show this run beside it, now and in later reports.")
    ] = None,
    open_it: Annotated[bool, typer.Option("--open/--no-open", help="Open it in a browser, from a terminal.")] = True,
) -> None:
    """Write a run's HTML report, and open it."""
    from lukre_lab.cli.run_output import print_conclusion
    from lukre_lab.cli.terminal import err, out, plain, short_path

    with lab_here() as lab:
        reported = lab.report(run, baseline=baseline)
    file = reported.joint_report or reported.report
    print_conclusion(reported.conclusion, err)
    out.print(plain(short_path(file)))
    if open_it and out.is_terminal:
        typer.launch(file.resolve().as_uri())
    raise typer.Exit(reported.exit_code)


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help="The run before the change.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The run after it.")],
    as_json: Json = False,
) -> None:
    """Pair two runs case by case: is B better or worse than A?"""
    from lukre_lab.cli.run_output import print_comparison
    from lukre_lab.cli.terminal import print_json

    with lab_here() as lab:
        compared = lab.compare(first, second)
    comparison, conclusion = compared.comparison, compared.conclusion
    assert comparison
    if as_json:
        answer = comparison.answer if conclusion.status == "ok" else conclusion.answer.replace("regressed", "worse")
        print_json({**vars(comparison), "answer": answer, "conclusion": conclusion})
    else:
        print_comparison(comparison, conclusion)
    raise typer.Exit(compared.exit_code)


def baseline(
    run: RunName,
    folder: Annotated[Path | None, typer.Option("--out", help="Where; reports/baseline by default.")] = None,
    any_baseline: Annotated[
        bool, typer.Option("--any-baseline", help="Accept fewer repeats, or a few errors.")
    ] = False,
) -> None:
    """Save a compact copy of a run, to commit and to gate on."""
    from lukre_lab.cli.terminal import out, plain, short_path

    with lab_here() as lab:
        path = short_path(lab.baseline(run, out=folder, any_baseline=any_baseline))
    out.print(plain(f"Saved. Commit {path}, and gate with: lab run --baseline {path}"))


def merge(
    shards: Annotated[list[str], typer.Argument(metavar="RUN...", help="Every shard's id or folder.")],
    folder: Annotated[Path | None, typer.Option("--out", help="Where; reports/<run id> by default.")] = None,
    as_json: Json = False,
) -> None:
    """Join the shards of a run into one run."""
    from lukre_lab.cli.run_output import print_runs

    with lab_here() as lab:
        merged = lab.merge(*shards, out=folder)
    raise typer.Exit(print_runs([merged], as_json))
