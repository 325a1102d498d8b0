"""`lab run`."""

from pathlib import Path
from typing import Annotated

import typer

from lukre_lab.cli import options as parsers
from lukre_lab.cli.options import BaseUrl, Json, JudgeBaseUrl, JudgeModel, Keyword, MaxCost, NoJudges, Paths, Tags


def run(
    paths: Paths = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="provider/name, local, local:GGUF, or an alias from lab.toml."),
    ] = None,
    base_url: BaseUrl = None,
    tags: Tags = None,
    keyword: Keyword = None,
    repeat: Annotated[int, typer.Option(min=1, max=1000, help="Trials of each case.")] = 1,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Trials at once: 16, or 1 on a local model.")] = None,
    out: Annotated[Path | None, typer.Option(help="The run's folder; reports/<run id> by default.")] = None,
    max_cost: MaxCost = None,
    judge_model: JudgeModel = None,
    judge_base_url: JudgeBaseUrl = None,
    no_judges: NoJudges = False,
    baseline: Annotated[
        str | None, typer.Option(metavar="RUN", help="Gate on this run: exit 1 on a regression.")
    ] = None,
    any_baseline: Annotated[
        bool, typer.Option("--any-baseline", help="Accept another model's, or fewer repeats.")
    ] = False,
    margin: Annotated[
        float | None,
        typer.Option(parser=parsers.margin, metavar="PERCENT", help="Hold only if this drop is ruled out."),
    ] = None,
    fail_under: Annotated[
        float | None, typer.Option(parser=parsers.share, metavar="PERCENT", help="Exit 1 if the pass rate is lower.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides the order in which the gate takes cases.")] = 0,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run the items of this Langfuse dataset, not the files.")
    ] = None,
    no_push: Annotated[bool, typer.Option("--no-push", help="Do not send the run to Langfuse.")] = False,
    as_json: Json = False,
) -> None:
    """Run cases through a fresh stack, and grade them."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.run_output import print_run
    from lukre_lab.results.run import RunOptions
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.baseline import find_baseline
    from lukre_lab.workflows.push import ends_by_pushing, push_finished_run
    from lukre_lab.workflows.run import run_cases

    if margin and not baseline:
        raise typer.BadParameter("--margin needs --baseline")
    if dataset and paths:
        raise typer.BadParameter("--dataset takes no paths; narrow it with --tag or -k")
    workspace = current_workspace()
    options = RunOptions(
        paths=[workspace.portable(path) for path in paths or ()],
        tags=tags or [],
        keyword=keyword,
        model=model,
        base_url=base_url,
        judges=not no_judges,
        judge_model=judge_model,
        judge_base_url=judge_base_url,
        repeat=repeat,
        jobs=jobs,
        max_cost=max_cost,
        baseline=find_baseline(workspace, baseline) if baseline else None,
        any_baseline=any_baseline,
        margin=margin,
        fail_under=fail_under,
        seed=seed,
        dataset=dataset,
        push=not no_push,
    )
    pushing, push = ends_by_pushing(options, workspace.config), None
    with LiveProgress() as progress:
        result = run_cases(workspace, options, out, progress)
        if pushing and result.stored.trials and result.conclusion.status != "interrupted":
            push = push_finished_run(result.stored, progress)
    raise typer.Exit(print_run(result, as_json, push))
