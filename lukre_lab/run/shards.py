"""A shard is one machine's part of a run. This module splits the cases, and joins the shards again."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from lukre_lab.common.text import counted
from lukre_lab.errors import InputError, RunFolderError
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.record import RunRecord, Spend, new_run_id
from lukre_lab.suite.case import Case, cases_hash
from lukre_lab.verdict.summary import summarize


def shard_of(cases: list[Case], shard: tuple[int, int] | None) -> list[Case]:
    """Cases are assigned by id, so every machine makes the same split."""
    if shard is None:
        return cases
    number, total = shard
    if total > len(cases):
        raise InputError(f"{counted(len(cases), 'case')} cannot be split into {total} shards.")
    return sorted(cases, key=lambda case: case.id)[number - 1 :: total]


def merge_shards(shards: Sequence[StoredRun], out: Path | None, reports: Path) -> StoredRun:
    _check_complete(shards)
    _check_alike(shards)
    runs = [shard.run for shard in shards]
    run = runs[0].model_copy(deep=True)
    run.started_at, run.seconds = min(r.started_at for r in runs), max(r.seconds for r in runs)
    run.id = new_run_id(run.started_at)
    run.options = run.options.model_copy(update={"shard": None})
    run.spend, run.judge_spend = sum((r.spend for r in runs), Spend()), sum((r.judge_spend for r in runs), Spend())
    run.member_spend = sum((r.member_spend for r in runs), Spend())
    run.member_model = next((r.member_model for r in runs if r.member_model), None)
    run.ungraded_writes = sorted({table for r in runs for table in r.ungraded_writes})
    run.foreign_writes = [write for r in runs for write in r.foreign_writes]
    cases = {name: case for shard in shards for name, case in shard.cases.items()}
    run.hashes.cases = cases_hash(list(cases.values()))
    trials = [trial for shard in shards for trial in shard.trials]
    run.status = "running"  # until the last file is whole
    with RunFolder.create(out or reports / run.id, run, cases.values()) as folder:
        for shard in shards:
            folder.blobs.absorb(shard.folder.blobs)
            folder.keep_attachments((each for case in shard.cases.values() for each in case.attachments), shard.folder)
        folder.write_trials(trials)
        run.status = "finished"
        folder.write_run(run)
    return StoredRun(folder, run, cases, trials)


def _check_complete(shards: Sequence[StoredRun]) -> None:
    places = []
    for shard in shards:
        if not shard.run.options.shard:
            raise RunFolderError(f"{shard.folder.path} is not a shard: it was run without --shard.")
        if shard.run.status != "finished":
            raise RunFolderError(f"{shard.folder.path} did not finish. Finish it with `lab run --resume`.")
        if missing := summarize(shard).missing:
            raise RunFolderError(
                f"{shard.folder.trials_file} lacks {counted(missing, 'trial')}. Make them with `lab run --resume`."
            )
        if cases_hash(list(shard.cases.values())) != shard.run.hashes.cases:
            raise RunFolderError(f"{shard.folder.cases_file} does not hold the cases that this shard ran.")
        places.append(shard.run.options.shard)
    if len(totals := {total for _, total in places}) > 1:
        raise RunFolderError(f"These are shards of different splits: of {' and of '.join(map(str, sorted(totals)))}.")
    given, total = Counter(number for number, _ in places), totals.pop()
    for problem, numbers in (
        ("repeated", [number for number, times in given.items() if times > 1]),
        ("missing", [number for number in range(1, total + 1) if number not in given]),
    ):
        if numbers:
            raise RunFolderError(f"Shards are {problem}: {', '.join(f'{number}/{total}' for number in numbers)}.")


def _check_alike(shards: Sequence[StoredRun]) -> None:
    first = _identity(shards[0].run)
    for shard in shards[1:]:
        if differing := [name for name, value in _identity(shard.run).items() if value != first[name]]:
            raise RunFolderError(f"{shard.folder.path} and {shards[0].folder.path} differ in {', '.join(differing)}.")


def _identity(run: RunRecord) -> dict[str, object]:
    return {
        "model": run.model,
        "profile": run.hashes.profile,
        "cases": run.hashes.all_shards,
        "graders": run.hashes.graders,
        "tools": run.hashes.tools,
        "the service's code": run.service_code,
        "repeats": run.options.repeat,
        "judges": run.judges,
        "the member's model": run.options.member_model or run.config.member_model,
        "the runtime's version": run.versions.get("hermes-agent"),
    }
