"""This module saves a baseline, and brings one into line with today's cases, ids and graders."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from lukre_lab.common.text import counted, fold
from lukre_lab.errors import LabError, RunFolderError
from lukre_lab.grading.graders import Graders
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.record import RunOptions
from lukre_lab.results.safe_settings import safe_config
from lukre_lab.results.trial import mark_retries
from lukre_lab.suite.case import Case, cases_hash
from lukre_lab.suite.digest import digest
from lukre_lab.suite.loading import places_of_cases
from lukre_lab.suite.workspace import Workspace
from lukre_lab.verdict.summary import gaps, measured, reliable_cases, summarize

BASELINE_REPEATS = 5
BASELINE_FOLDER = "baseline"
TOLERATED_ERRORS = 0.1  # as a share of the trials, with --any-baseline
HOW_TO_MAKE_ONE = f"Make one with `lab run --model MODEL --repeat {BASELINE_REPEATS}`, then `lab baseline RUN`."
SHARED_WORDS = 0.5


def regraded(stored: StoredRun, current: Iterable[Case], graders: Graders) -> StoredRun:
    """A case's new expectations apply only while its conversation is the one that was played."""
    cases = dict(stored.cases)
    for case in current:
        if case.id in cases and case.status != "draft" and case.conversation_hash == cases[case.id].conversation_hash:
            cases[case.id] = case
    run, graders = stored.run.model_copy(deep=True), graders.knowing(stored.run.config.catalog)
    run.config = safe_config(graders.config)
    run.hashes.cases, run.hashes.graders = cases_hash(list(cases.values())), graders.hash
    trials = [graders.graded(trial, cases[trial.case], run.instructions) for trial in stored.trials]
    mark_retries(trials, run.options.repeat)
    return replace(stored, run=run, cases=cases, trials=trials)


def save_baseline(stored: StoredRun, path: Path, any_baseline: bool) -> None:
    _check_complete(stored, any_baseline)
    if not any_baseline:
        _check_repeats(stored)
    folder = RunFolder(path, compact=True)
    if RunFolder(path).trials_file != folder.trials_file and path.exists() and any(path.iterdir()):
        raise RunFolderError(f"{path} holds something other than a baseline. Name another folder with --out.")
    folder.write_copy(as_baseline(replace(stored, run=stored.run.model_copy(update={"reliable": None}))))


def find_baseline(workspace: Workspace, name: str) -> Path:
    try:
        return workspace.portable(RunFolder.find(name, workspace.start, workspace.reports).path)
    except LabError:
        raise RunFolderError(f"There is no baseline at {name}. {HOW_TO_MAKE_ONE}") from None


def load_baseline(workspace: Workspace, options: RunOptions, model: str) -> StoredRun | None:
    if options.baseline is None:
        return None
    baseline = RunFolder.find(str(options.baseline), workspace.root, workspace.reports).load()
    if not options.any_baseline:
        _check_repeats(baseline)
        if baseline.run.model != model:
            raise RunFolderError(
                f"The baseline ran on {baseline.run.model}, and this run is on {model}. "
                "To gate a change of model, pass --any-baseline."
            )
    return baseline


def as_baseline(stored: StoredRun) -> StoredRun:
    """Notes which cases are reliable, before any new grading can change that."""
    return replace(stored, run=stored.run.model_copy(update={"reliable": reliable_cases(stored)}))


def suite_ids(workspace: Workspace, options: RunOptions, baseline: StoredRun) -> set[str]:
    """The cases that still exist, though a narrowed run leaves them out."""
    if not options.narrowed:
        return set()
    if options.dataset:
        return set(baseline.cases)
    paths = [workspace.root / path for path in (Path("cases"), *options.paths, *baseline.run.options.paths)]
    return {name for name, place in places_of_cases(workspace, paths).items() if not place.is_draft}


def with_new_ids(baseline: StoredRun, cases: Collection[Case], suite: Collection[str] = ()) -> StoredRun:
    """Gives the baseline's renamed cases their ids of today. A case that is still in `suite` was not renamed."""
    baseline, current = as_baseline(baseline), {case.id for case in cases}
    gone = [case for name, case in baseline.cases.items() if name not in current and name not in suite]
    new = [case for case in cases if case.id not in baseline.cases]
    if not (renames := find_renames(gone, new, [case for case in cases if case.id in baseline.cases])):
        return baseline
    baseline.run.reliable = [renames.get(name, name) for name in reliable_cases(baseline)]
    baseline.run.renamed = sorted(renames.values())
    renamed = [case.model_copy(update={"id": renames.get(name, name)}) for name, case in baseline.cases.items()]
    trials = [trial.model_copy(update={"case": renames.get(trial.case, trial.case)}) for trial in baseline.trials]
    return replace(baseline, cases={case.id: case for case in renamed}, trials=trials)


def has_other_expectations(baseline: StoredRun, cases: Collection[Case]) -> bool:
    pairs = ((baseline.cases[case.id], case) for case in cases if case.id in baseline.cases)
    return any(a.conversation_hash == b.conversation_hash and a.definition_hash != b.definition_hash for a, b in pairs)


def aligned(baseline: StoredRun, cases: Collection[Case], graders: Graders, suite: Collection[str] = ()) -> StoredRun:
    """With today's ids, and graded again in memory if the graders or an expectation have changed."""
    baseline = with_new_ids(baseline, cases, suite)
    if has_other_expectations(baseline, cases) or baseline.run.hashes.graders != graders.hash:
        return regraded(baseline, cases, graders)
    return baseline


def _check_complete(stored: StoredRun, any_baseline: bool) -> None:
    run, summary = stored.run, summarize(stored)
    if run.options.shard:
        raise RunFolderError(f"Run {run.id} is one shard. Join the shards with `lab merge`, and save that run.")
    if run.foreign_writes:
        raise RunFolderError(f"Run {run.id} wrote to another {run.config.tenant_noun}, so it cannot be a baseline.")
    tolerable = run.status == "finished" and not summary.missing and summary.errors <= TOLERATED_ERRORS * summary.trials
    if (lacking := gaps(stored, summary)) and not (any_baseline and tolerable):
        anyway = " To save it as it is, pass --any-baseline." if tolerable else ""
        raise RunFolderError(
            f"Run {run.id} is incomplete, so it was not saved: {'; '.join(lacking)}. "
            f"Finish it with `lab run --resume RUN`.{anyway}"
        )


def _check_repeats(stored: StoredRun) -> None:
    made = measured(stored.trials)
    repeats = int(median([made[case].trials if case in made else 0 for case in stored.cases] or [0]))
    if repeats < BASELINE_REPEATS:
        raise RunFolderError(
            f"Run {stored.run.id} has {counted(repeats, 'measured trial')} a case, too few to tell a flaky case from a "
            f"broken one. {HOW_TO_MAKE_ONE} To use it anyway, pass --any-baseline."
        )


def find_renames(gone: Iterable[Case], new: Iterable[Case], kept: Sequence[Case]) -> dict[str, str]:
    """Old id -> new id, one to one. A case may be edited as it is renamed, so the closest likeness goes first."""
    old_cases, new_cases = {case.id: case for case in gone}, {case.id: case for case in new}
    likenesses: list[Callable[[Case], Hashable]] = [
        lambda case: case.definition_hash,
        lambda case: case.conversation_hash,
        lambda case: tuple(_words(case)),
        _particular_expectations,
        _numbers,
    ]
    renames = {}
    for likeness in likenesses if old_cases and new_cases else ():
        alike = defaultdict(list)
        for case in old_cases.values():
            alike[likeness(case)].append(case)
        alike.pop(None, None)
        for case in kept if likeness is _particular_expectations else ():  # what others expect too tells nothing
            alike.pop(likeness(case), None)
        for case in list(new_cases.values()):
            candidates = alike[likeness(case)]
            closest = max(candidates, key=lambda old: _overlap(old, case), default=None)
            if closest and (likeness is not _numbers or _overlap(closest, case) >= SHARED_WORDS):
                candidates.remove(closest)
                renames[old_cases.pop(closest.id).id] = new_cases.pop(case.id).id
    return renames


def _words(case: Case) -> list[str]:
    return re.findall(r"\w+", fold(" ".join(turn.say for turn in case.turns)))


def _numbers(case: Case) -> tuple[str, ...]:
    return tuple(word for word in _words(case) if word.isdecimal())


def _overlap(old: Case, new: Case) -> float:
    first, second = set(_words(old)), set(_words(new))
    return len(first & second) / max(min(len(first), len(second)), 1)


def _particular_expectations(case: Case) -> str | None:
    """None for a case that expects nothing of its own, as any two that must only change no row."""
    routes = [route for turn in case.turns for route in turn.routes]
    particular = any(r.created or r.updated or r.deleted or r.reply.numbers or r.reply.contains_any for r in routes)
    return digest([route.model_dump(mode="json") for route in routes]) if particular else None
