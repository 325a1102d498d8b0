"""These are the commands that start a stack: `lab run` and `lab check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from lukre_lab.cli.options import (
    BaseUrl,
    Jobs,
    Json,
    JudgeBaseUrl,
    JudgeModel,
    Keywords,
    MaxCost,
    MemberBaseUrl,
    MemberModel,
    NoJudges,
    Paths,
    ProfileFolder,
    StackKind,
    Tags,
    lab_here,
)
from lukre_lab.errors import InputError, Interrupted

if TYPE_CHECKING:
    from lukre_lab.run.options import RunKeywords

MODEL_HELP = "provider/name, local, local:GGUF, or an alias from lab.toml. Repeat it to compare models."


def run(
    paths: Paths = None,
    models: Annotated[list[str] | None, Option("--model", "-m", help=MODEL_HELP)] = None,
    base_url: BaseUrl = None,
    tags: Tags = None,
    keywords: Keywords = None,
    repeat: Annotated[int, Option(min=1, max=1000, help="Trials of each case.")] = 1,
    jobs: Jobs = None,
    out: Annotated[Path | None, Option(help="The run's folder; reports/<run id> by default.")] = None,
    max_cost: MaxCost = None,
    judge_model: JudgeModel = None,
    judge_base_url: JudgeBaseUrl = None,
    no_judges: NoJudges = False,
    member_model: MemberModel = None,
    member_base_url: MemberBaseUrl = None,
    baseline: Annotated[str | None, Option(metavar="RUN", help="Gate on this run: exit 1 on a regression.")] = None,
    any_baseline: Annotated[bool, Option("--any-baseline", help="Accept another model's, or fewer repeats.")] = False,
    margin: Annotated[str | None, Option(metavar="PERCENT", help="Hold only if this drop is ruled out.")] = None,
    fail_under: Annotated[str | None, Option(metavar="PERCENT", help="Exit 1 if the pass rate is lower.")] = None,
    seed: Annotated[int, Option(help="Decides the order in which the gate takes cases.")] = 0,
    resume: Annotated[str | None, Option(metavar="RUN", help="Make the trials that this run lacks.")] = None,
    replay: Annotated[str | None, Option(metavar="RUN", help="Reuse this run's answers to unchanged requests.")] = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Run the Ith of N parts; `lab merge` joins them.")] = None,
    dataset: Annotated[str | None, Option(metavar="NAME", help="Run a Langfuse dataset's items, not files.")] = None,
    no_push: Annotated[bool, Option("--no-push", help="Do not send the run to Langfuse.")] = False,
    failed: Annotated[str | None, Option(metavar="RUN", help="Only the cases that did not pass in this run.")] = None,
    profile: ProfileFolder = None,
    watch: Annotated[bool, Option("--watch", help="Keep the stack up, and run again on each save.")] = False,
    stack: StackKind = "native",
    as_json: Json = False,
) -> None:
    """Run cases through a fresh stack, and grade them."""
    from lukre_lab.cli.run_output import print_runs

    options: RunKeywords = dict(  # noqa: C408
        base_url=base_url, tag=tags, k=keywords, repeat=repeat, jobs=jobs, out=out, max_cost=max_cost,
        judge_model=judge_model, judge_base_url=judge_base_url, no_judges=no_judges, baseline=baseline,
        any_baseline=any_baseline, margin=margin, fail_under=fail_under, seed=seed, resume=resume, replay=replay,
        shard=shard, dataset=dataset, no_push=no_push, stack=stack, member_model=member_model,
        member_base_url=member_base_url, failed=failed, profile=profile,
    )  # fmt: skip
    if watch:
        from lukre_lab.cli.watching import watch_and_print

        if as_json or len(models or ()) > 1:
            raise InputError("--watch takes one model, and no --json.")
        raise typer.Exit(watch_and_print(paths or (), models[0] if models else None, options))
    try:
        with lab_here() as lab:
            runs = lab.run_models(models or (), *paths or (), **options)
    except Interrupted as interruption:
        runs = interruption.result
    raise typer.Exit(print_runs(runs, as_json))


def check(
    paths: Paths = None,
    tags: Tags = None,
    keywords: Keywords = None,
    stack: StackKind = "native",
    as_json: Json = False,
) -> None:
    """Prove the cases and graders sound, with no model."""
    from lukre_lab.cli.check_output import check_json, print_check
    from lukre_lab.cli.terminal import print_json

    with lab_here() as lab:
        result = lab.check(*paths or (), tag=tags, k=keywords, stack=stack)
    if as_json:
        print_json(check_json(result))
    else:
        print_check(result)
    raise typer.Exit(result.exit_code)
