"""`lab run`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from lukre_lab.cli import options as parse
from lukre_lab.cli.options import (
    BaseUrl,
    Json,
    JudgeBaseUrl,
    JudgeModel,
    Keywords,
    MaxCost,
    NoJudges,
    Paths,
    StackKind,
    Tags,
)

MODEL_HELP = "provider/name, local, local:GGUF, or an alias from lab.toml. Repeat it to compare models."
# These leave what is measured as it was, so a resumed run may be given them anew.
FREE_ON_RESUME = {
    "jobs",
    "max_cost",
    "baseline",
    "any_baseline",
    "margin",
    "fail_under",
    "push",
    "base_url",
    "judge_base_url",
}


def run(
    paths: Paths = None,
    models: Annotated[list[str] | None, Option("--model", "-m", help=MODEL_HELP)] = None,
    base_url: BaseUrl = None,
    tags: Tags = None,
    keywords: Keywords = None,
    repeat: Annotated[int, Option(min=1, max=1000, help="Trials of each case.")] = 1,
    jobs: Annotated[int | None, Option(min=1, max=256, help="Trials at once: 16, or 1 on a local model.")] = None,
    out: Annotated[Path | None, Option(help="The run's folder; reports/<run id> by default.")] = None,
    max_cost: MaxCost = None,
    judge_model: JudgeModel = None,
    judge_base_url: JudgeBaseUrl = None,
    no_judges: NoJudges = False,
    baseline: Annotated[str | None, Option(metavar="RUN", help="Gate on this run: exit 1 on a regression.")] = None,
    any_baseline: Annotated[bool, Option("--any-baseline", help="Accept another model's, or fewer repeats.")] = False,
    margin: Annotated[
        float | None, Option(parser=parse.margin, metavar="PERCENT", help="Hold only if this drop is ruled out.")
    ] = None,
    fail_under: Annotated[
        float | None, Option(parser=parse.share, metavar="PERCENT", help="Exit 1 if the pass rate is lower.")
    ] = None,
    seed: Annotated[int, Option(help="Decides the order in which the gate takes cases.")] = 0,
    resume: Annotated[str | None, Option(metavar="RUN", help="Make the trials that this run lacks.")] = None,
    replay: Annotated[str | None, Option(metavar="RUN", help="Reuse this run's answers to unchanged requests.")] = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Run the Ith of N parts; `lab merge` joins them.")] = None,
    dataset: Annotated[str | None, Option(metavar="NAME", help="Run a Langfuse dataset's items, not files.")] = None,
    no_push: Annotated[bool, Option("--no-push", help="Do not send the run to Langfuse.")] = False,
    stack: StackKind = "native",
    as_json: Json = False,
) -> None:
    """Run cases through a fresh stack, and grade them."""
    from lukre_lab.cli.progress import LiveProgress
    from lukre_lab.cli.run_output import print_runs
    from lukre_lab.results.folder import RunFolder
    from lukre_lab.results.run import RunOptions
    from lukre_lab.suite.workspace import current_workspace
    from lukre_lab.workflows.baseline import find_baseline
    from lukre_lab.workflows.push import check_langfuse, push_finished_run
    from lukre_lab.workflows.reporting import write_models_report
    from lukre_lab.workflows.run import resume_run, run_cases
    from lukre_lab.workflows.stored import workspace_for

    for clash, cause in (
        (margin and not (baseline or resume), "--margin needs --baseline"),
        (dataset and paths, "--dataset takes no paths; narrow it with --tag or -k"),
        (shard and baseline, "gate the merged run instead: lab run --resume MERGED --baseline RUN"),
        (resume and (models or out), "--resume keeps the run's own model and folder"),
    ):
        if clash:
            raise typer.BadParameter(cause)
    workspace = current_workspace()
    options = RunOptions(
        paths=[workspace.portable(path) for path in paths or ()],
        tags=tags or [],
        keywords=keywords or [],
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
        replay=workspace.portable(RunFolder.find(replay, workspace.reports).path) if replay else None,
        shard=parse.shard(shard) if shard else None,
        dataset=dataset,
        push=not no_push,
        stack=stack,
    )
    with LiveProgress() as progress:
        if resume:
            folder = RunFolder.find(resume, workspace.reports)
            workspace, changes = workspace_for(folder.load()), _given_anew(options.model_dump(exclude_defaults=True))
            check_langfuse(folder.read_run().options.model_copy(update=changes), workspace.config, progress)
            runs = [resume_run(workspace, folder, changes, progress)]
        else:
            check_langfuse(options, workspace.config, progress)
            runs = list(run_cases(workspace, options, list(dict.fromkeys(models)) if models else [None], out, progress))
        pushes = [push_finished_run(assessment, workspace.config, progress) for assessment in runs]
    together = write_models_report(runs, out) if len(runs) > 1 else None
    raise typer.Exit(print_runs(runs, pushes, together, as_json))


def _given_anew(changes: dict[str, Any]) -> dict[str, Any]:
    if fixed := sorted(changes.keys() - FREE_ON_RESUME):
        raise typer.BadParameter(f"--resume keeps the run's own {', '.join(fixed)}")
    return changes
