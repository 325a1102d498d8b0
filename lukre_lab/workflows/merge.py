"""`lab merge`: joins the shards of a run into one run."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.run import Run, Spend
from lukre_lab.stats.summary import summarize
from lukre_lab.workflows.provenance import cases_hash, new_run_id


def merge_shards(shards: Sequence[StoredRun], out: Path | None, reports: Path) -> StoredRun:
    _check_complete(shards)
    _check_alike(shards)
    runs = [shard.run for shard in shards]
    run = runs[0].model_copy(deep=True)
    run.started_at, run.seconds = min(r.started_at for r in runs), max(r.seconds for r in runs)
    run.id = new_run_id(run.started_at)
    run.options = run.options.model_copy(update={"shard": None})
    run.spend, run.judge_spend = sum((r.spend for r in runs), Spend()), sum((r.judge_spend for r in runs), Spend())
    run.foreign_writes = [write for r in runs for write in r.foreign_writes]
    cases = {name: case for shard in shards for name, case in shard.cases.items()}
    run.hashes.cases = cases_hash(list(cases.values()))
    trials = [trial for shard in shards for trial in shard.trials]
    run.status = "running"  # until the last file is whole
    folder = RunFolder.create(out or reports / run.id, run, cases.values())
    for shard in shards:
        folder.blobs.absorb(shard.folder.blobs)
    folder.write_trials(trials)
    run.status = "finished"
    folder.write_run(run)
    return StoredRun(folder, run, cases, trials)


def _check_complete(shards: Sequence[StoredRun]) -> None:
    places = []
    for shard in shards:
        if not shard.run.options.shard:
            raise SetupError(f"{shard.folder.path} is not a shard: it was run without --shard.")
        if shard.run.status != "finished":
            raise SetupError(f"{shard.folder.path} did not finish. Finish it with `lab run --resume`.")
        if missing := summarize(shard).missing:
            raise SetupError(
                f"{shard.folder.trials_file} lacks {counted(missing, 'trial')}. Make them with `lab run --resume`."
            )
        if cases_hash(list(shard.cases.values())) != shard.run.hashes.cases:
            raise SetupError(f"{shard.folder.cases_file} does not hold the cases that this shard ran.")
        places.append(shard.run.options.shard)
    if len(totals := {total for _, total in places}) > 1:
        raise SetupError(f"These are shards of different splits: of {' and of '.join(map(str, sorted(totals)))}.")
    given, total = Counter(number for number, _ in places), totals.pop()
    for fault, numbers in (
        ("repeated", [number for number, times in given.items() if times > 1]),
        ("missing", [number for number in range(1, total + 1) if number not in given]),
    ):
        if numbers:
            raise SetupError(f"Shards are {fault}: {', '.join(f'{number}/{total}' for number in numbers)}.")


def _check_alike(shards: Sequence[StoredRun]) -> None:
    first = _identity(shards[0].run)
    for shard in shards[1:]:
        if differing := [name for name, value in _identity(shard.run).items() if value != first[name]]:
            raise SetupError(f"{shard.folder.path} and {shards[0].folder.path} differ in {', '.join(differing)}.")


def _identity(run: Run) -> dict[str, object]:
    return {
        "model": run.model,
        "profile": run.hashes.profile,
        "cases": run.hashes.all_shards,
        "graders": run.hashes.graders,
        "tools": run.hashes.tools,
        "repeats": run.options.repeat,
        "judges": run.judges,
        "Hermes' version": run.versions.get("hermes-agent"),
    }
