"""This module reads the options of a run, as the command line and the Python API both give them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, Literal, TypedDict

from lukre_lab.errors import InputError
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import RunOptions, RunRecord
from lukre_lab.suite.problems import unknown
from lukre_lab.suite.workspace import Workspace
from lukre_lab.verdict.baseline import find_baseline
from lukre_lab.verdict.stored_runs import RunName, StoredRuns

PathName = str | os.PathLike[str]
MAX_REPEATS, MAX_JOBS = 1000, 256
# These do not change what is measured, so a resumed run may be given new values.
FREE_ON_RESUME = {
    *("jobs", "max_cost", "push", "base_url", "judge_base_url", "member_base_url"),
    *("baseline", "any_baseline", "margin", "fail_under"),
}


class RunKeywords(TypedDict, total=False):
    """These are the options of `lab run`, with underscores for dashes. None leaves an option out."""

    base_url: str | None
    tag: str | Sequence[str] | None
    k: str | Sequence[str] | None
    ids: Sequence[str] | None
    repeat: int | None
    jobs: int | None
    out: PathName | None
    max_cost: Decimal | float | str | None
    judge_model: str | None
    judge_base_url: str | None
    no_judges: bool
    member_model: str | None
    member_base_url: str | None
    baseline: RunName | None
    any_baseline: bool
    margin: float | str | None
    fail_under: float | str | None
    seed: int
    resume: RunName | None
    replay: RunName | None
    shard: str | None
    dataset: str | None
    no_push: bool
    stack: Literal["native", "docker"]
    profile: PathName | None
    failed: RunName | None


class ModelKeywords(TypedDict, total=False):
    """These are the options of `lab run` that `lab chat` takes too."""

    model: str | None
    base_url: str | None
    max_cost: Decimal | float | str | None
    profile: PathName | None
    stack: Literal["native", "docker"]


class SearchKeywords(ModelKeywords, total=False):
    """These are the options of `lab run` that `lab blame` and `lab trim` take too."""

    tag: str | Sequence[str] | None
    k: str | Sequence[str] | None
    jobs: int | None
    member_model: str | None
    member_base_url: str | None


def refuse_unknown(given: Mapping[str, object], known: type) -> None:
    for name in given.keys() - known.__annotations__.keys():
        raise InputError(unknown("option", name, ["model", *known.__annotations__]))


def read_options(workspace: Workspace, paths: Sequence[PathName], given: RunKeywords) -> RunOptions:
    refuse_unknown(given, RunKeywords)
    baseline, replay, margin = given.get("baseline"), given.get("replay"), _share("--margin", given.get("margin"))
    for wrong, cause in (
        (
            margin is not None and not 0 < margin < 0.5,
            "--margin takes a drop of more than 0% and under 50%, such as 5%",
        ),
        (margin and not (baseline or given.get("resume")), "--margin needs --baseline"),
        (given.get("ids") is not None and not given.get("ids"), "`ids` is empty, so there is no case to run"),
        (given.get("dataset") and paths, "--dataset takes no paths; narrow it with --tag or -k"),
        (given.get("shard") and baseline, "Gate the merged run instead: lab run --resume MERGED --baseline RUN"),
        (given.get("stack", "native") not in ("native", "docker"), "--stack is native or docker"),
    ):
        if wrong:
            raise InputError(f"{cause}.")
    runs = StoredRuns(workspace.start)
    return RunOptions(
        paths=[workspace.portable(path) for path in as_paths(paths)],
        tags=as_list(given.get("tag")),
        keywords=as_list(given.get("k")),
        ids=as_list(given.get("ids")),
        base_url=given.get("base_url"),
        judges=not given.get("no_judges"),
        judge_model=given.get("judge_model"),
        judge_base_url=given.get("judge_base_url"),
        member_model=given.get("member_model"),
        member_base_url=given.get("member_base_url"),
        repeat=count("--repeat", given.get("repeat"), MAX_REPEATS) or 1,
        jobs=count("--jobs", given.get("jobs"), MAX_JOBS),
        max_cost=dollars(given.get("max_cost")),
        baseline=find_baseline(workspace, runs.name_of(baseline)) if baseline else None,
        any_baseline=given.get("any_baseline", False),
        margin=margin,
        fail_under=_share("--fail-under", given.get("fail_under")),
        seed=given.get("seed", 0),
        replay=workspace.portable(runs.find(replay).path) if replay else None,
        shard=_shard(shard) if (shard := given.get("shard")) else None,
        dataset=given.get("dataset"),
        push=not given.get("no_push"),
        stack=given.get("stack", "native"),
        profile=workspace.portable(Path(profile).expanduser()) if (profile := given.get("profile")) else None,
    )


def taking_the_model_of(options: RunOptions, run: RunRecord) -> RunOptions:
    """An alias may since have come to mean another model, so it is the model's own name that is taken."""
    return options.model_copy(
        update={
            "model": (run.options.model or run.config.model) if run.model.startswith("local:") else run.model,
            "base_url": options.base_url or run.options.base_url,
            "member_model": options.member_model or run.options.member_model,
            "member_base_url": options.member_base_url or run.options.member_base_url,
        }
    )


def only_the_failures(options: RunOptions, stored: StoredRun) -> RunOptions:
    if not (ids := sorted({trial.case for trial in stored.trials if trial.outcome != "pass"})):
        unplayed = stored.cases.keys() - {trial.case for trial in stored.trials}
        advice = "For the cases that it did not reach, use --resume." if unplayed else "There is nothing to run again."
        raise InputError(f"No case failed in run {stored.run.id}. {advice}")
    return options.model_copy(update={"ids": ids})


def resumed_options(stored: RunOptions, given: RunOptions) -> RunOptions:
    changes = given.model_dump(exclude_defaults=True)
    if fixed := sorted(changes.keys() - FREE_ON_RESUME):
        raise InputError(f"--resume keeps the run's own {', '.join(fixed)}.")
    if stored.shard and (given.baseline or stored.baseline):
        raise InputError("A shard cannot be gated. Gate the run that `lab merge` makes.")
    return stored.model_copy(update=changes)


def as_list(given: str | Sequence[str] | None) -> list[str]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    names: list[Any] = [] if given is None else [given] if is_one else list(given)
    if wrong := [name for name in names if not isinstance(name, str)]:
        raise InputError(f"Expected a name or a list of names, and got {wrong[0]!r}.")
    return names


def as_paths(given: Sequence[object]) -> list[PathName]:
    if wrong := [path for path in given if not isinstance(path, str | os.PathLike)]:
        raise InputError(f"Give each path as an argument of its own, and not {wrong[0]!r}.")
    return [path for path in given if isinstance(path, str | os.PathLike)]


def dollars(given: Decimal | float | str | None) -> Decimal | None:
    if given is None:
        return None
    try:
        amount = Decimal(str(given).removeprefix("$"))
    except InvalidOperation:
        amount = Decimal(0)
    if not amount.is_finite() or amount <= 0:
        raise InputError("--max-cost takes US dollars above zero, such as 0.50.")
    return amount


def count(option: str, given: int | None, most: int) -> int | None:
    if given is not None and not (isinstance(given, int) and 1 <= given <= most):
        raise InputError(f"{option} takes a whole number from 1 to {most:,}.")
    return given


def _share(option: str, given: float | str | None) -> float | None:
    """90%, 90 and 0.9 are the same."""
    if given is None:
        return None
    try:
        number = float(str(given).removesuffix("%").replace(",", "."))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise InputError(f"{option} takes a percentage, such as 90%.")
    return number / 100 if str(given).endswith("%") or number > 1 else number


def _shard(given: str) -> tuple[int, int]:
    number, _, total = str(given).partition("/")
    if not (number.isdecimal() and total.isdecimal() and 1 <= int(number) <= int(total)):
        raise InputError("--shard is I/N with I from 1 to N, such as 2/4.")
    return int(number), int(total)
