"""Commands that read a stored run."""

from typing import Annotated

import typer

from lukre_lab.cli.options import Json, JudgeBaseUrl, RunName


def grade(
    run: RunName,
    judge_model: Annotated[str | None, typer.Option(help="Also judge again, on this model.")] = None,
    judge_base_url: JudgeBaseUrl = None,
) -> None:
    """Grade a stored run again with today's graders and expectations, keeping the earlier result."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.run_output import exit_code, print_regrading
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.regrade import regrade_run
    from lukre_lab.workflows.stored import open_run

    with LiveProgress() as progress:
        regrading = regrade_run(current_workspace(), open_run(run), judge_model, judge_base_url, progress)
    print_regrading(regrading)
    raise typer.Exit(exit_code(regrading.after))


def show(
    run: RunName,
    case: Annotated[str, typer.Argument(help="The case's id.")],
    repeat: Annotated[int | None, typer.Option(help="Which repeat; by default the first that did not pass.")] = None,
    as_json: Json = False,
) -> None:
    """Print one trial: the chat, tool calls, stored rows and verdicts."""
    from lukre_lab.cli.terminal import print_json
    from lukre_lab.cli.trial_output import print_trial
    from lukre_lab.workflows.stored import find_trial, open_run

    stored = open_run(run)
    trial = find_trial(stored, case, repeat)
    if as_json:
        print_json(trial.model_dump(mode="json"))
    else:
        print_trial(stored, trial)
