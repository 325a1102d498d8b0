"""Commands that read a stored run."""

from pathlib import Path
from typing import Annotated

import typer

from lukre_lab.cli.options import Json, JudgeBaseUrl, RunName


def grade(
    run: RunName,
    judge_model: Annotated[str | None, typer.Option(help="Also judge again, on this model.")] = None,
    judge_base_url: JudgeBaseUrl = None,
) -> None:
    """Grade a stored run again, keeping the earlier result."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.run_output import print_changed_outcomes, print_run
    from lukre_lab.workflows.grade_run import regrade_run
    from lukre_lab.workflows.reporting import write_reports
    from lukre_lab.workflows.stored import open_run, remembered_pairing, workspace_for

    stored = open_run(run)
    with LiveProgress() as progress:
        regrading = regrade_run(workspace_for(stored), stored, judge_model, judge_base_url, progress)
    code = print_run(write_reports(regrading.after, remembered_pairing(regrading.after)))
    print_changed_outcomes(regrading)
    raise typer.Exit(code)


def show(
    run: RunName,
    case: Annotated[str, typer.Argument(help="The case's id.")],
    repeat: Annotated[int | None, typer.Option(help="Which repeat; by default the first that did not pass.")] = None,
    as_json: Json = False,
) -> None:
    """Print one trial: chat, tool calls, rows and verdicts."""
    from lukre_lab.cli.terminal import print_json
    from lukre_lab.cli.trial_output import print_trial
    from lukre_lab.workflows.stored import find_trial, open_run

    stored = open_run(run)
    trial = find_trial(stored, case, repeat)
    if as_json:
        print_json(trial.model_dump(mode="json"))
    else:
        print_trial(stored, trial)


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
    from lukre_lab.workflows.reporting import joint_report_in, remember_pairing, write_reports
    from lukre_lab.workflows.stored import open_run, pair, remembered_pairing

    if run and not baseline and (joint := joint_report_in(Path(run))):
        file, conclusion = joint
    else:
        stored = open_run(run)
        pairing = pair(open_run(baseline), stored) if baseline else remembered_pairing(stored)
        if baseline and pairing:
            remember_pairing(stored, pairing)
        file, conclusion = stored.folder.report_file, write_reports(stored, pairing).conclusion
    print_conclusion(conclusion, err)
    out.print(plain(short_path(file)))
    if open_it and out.is_terminal:
        typer.launch(file.resolve().as_uri())
    raise typer.Exit(conclusion.exit_code)


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help="The run before the change.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The run after it.")],
    as_json: Json = False,
) -> None:
    """Pair two runs case by case: is B better or worse than A?"""
    from lukre_lab.cli.compare_output import print_comparison
    from lukre_lab.cli.terminal import print_json
    from lukre_lab.stats.assessment import assess
    from lukre_lab.workflows.stored import open_run, pair

    before, after = open_run(first), open_run(second)
    result = assess(after, pair(before, after))
    assert result.comparison
    if as_json:
        conclusion = result.conclusion
        answer = (
            result.comparison.answer if conclusion.status == "ok" else conclusion.answer.replace("regressed", "worse")
        )
        print_json({**vars(result.comparison), "answer": answer, "conclusion": conclusion})
    else:
        print_comparison(result.comparison, result.conclusion)
    raise typer.Exit(result.conclusion.exit_code)


def baseline(
    run: RunName,
    folder: Annotated[Path | None, typer.Option("--out", help="Where; reports/baseline by default.")] = None,
    any_baseline: Annotated[
        bool, typer.Option("--any-baseline", help="Accept fewer repeats, or a few errors.")
    ] = False,
) -> None:
    """Save a compact copy of a run, to commit and to gate on."""
    from lukre_lab.cli.terminal import out, plain, short_path
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.baseline import BASELINE_FOLDER, save_baseline
    from lukre_lab.workflows.stored import open_run

    path = folder or current_workspace().reports / BASELINE_FOLDER
    save_baseline(open_run(run), path, any_baseline)
    out.print(plain(f"Saved. Commit {short_path(path)}, and gate with: lab run --baseline {short_path(path)}"))


def merge(
    shards: Annotated[list[str], typer.Argument(metavar="RUN...", help="Every shard's id or folder.")],
    folder: Annotated[Path | None, typer.Option("--out", help="Where; reports/<run id> by default.")] = None,
    as_json: Json = False,
) -> None:
    """Join the shards of a run into one run."""
    from lukre_lab.cli.run_output import print_runs
    from lukre_lab.workflows.merge import merge_shards
    from lukre_lab.workflows.reporting import write_reports
    from lukre_lab.workflows.stored import open_run, reports_folder

    merged = merge_shards([open_run(shard) for shard in shards], folder, reports_folder())
    raise typer.Exit(print_runs([write_reports(merged)], [None], None, as_json))
