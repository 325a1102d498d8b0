"""`lab run`."""

from pathlib import Path
from typing import Annotated

import typer

from lukre_lab.cli.options import BaseUrl, JudgeBaseUrl, JudgeModel, Keyword, MaxCost, NoJudges, Paths, Tags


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
) -> None:
    """Run cases through a fresh stack, and grade them."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.run_output import exit_code, print_result
    from lukre_lab.results.run import RunOptions
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.run import run_cases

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
    )
    with LiveProgress() as progress:
        result = run_cases(workspace, options, out, progress)
    print_result(result)
    raise typer.Exit(exit_code(result))
