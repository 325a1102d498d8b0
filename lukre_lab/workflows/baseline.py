"""Baselines: saving one, and bringing one into line with a run's cases and graders."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from statistics import median

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.grading.loading import Graders
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.run import RunOptions
from lukre_lab.stats.summary import gaps, measured, reliable_cases, summarize
from lukre_lab.suite.case import Case
from lukre_lab.suite.loading import places_of_cases
from lukre_lab.suite.renames import find_renames
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.regrade import regraded

BASELINE_REPEATS = 5
BASELINE_FOLDER = "baseline"
TOLERATED_ERRORS = 0.1  # as a share of the trials, with --any-baseline
HOW_TO_MAKE_ONE = f"Make one with `lab run --model MODEL --repeat {BASELINE_REPEATS}`, then `lab baseline RUN`."


def save_baseline(stored: StoredRun, path: Path, any_baseline: bool) -> None:
    _check_complete(stored, any_baseline)
    if not any_baseline:
        _check_repeats(stored)
    folder = RunFolder(path, compact=True)
    if RunFolder(path).trials_file != folder.trials_file and path.exists() and any(path.iterdir()):
        raise SetupError(f"{path} holds something other than a baseline. Name another folder with --out.")
    folder.write_copy(as_baseline(replace(stored, run=stored.run.model_copy(update={"reliable": None}))))


def find_baseline(workspace: Workspace, name: str) -> Path:
    try:
        return workspace.portable(RunFolder.find(name, workspace.reports).path)
    except SetupError:
        raise SetupError(f"There is no baseline at {name}. {HOW_TO_MAKE_ONE}") from None


def load_baseline(workspace: Workspace, options: RunOptions, model: str) -> StoredRun | None:
    if options.baseline is None:
        return None
    baseline = RunFolder.find(str(workspace.root / options.baseline), workspace.reports).load()
    if not options.any_baseline:
        _check_repeats(baseline)
        if baseline.run.model != model:
            raise SetupError(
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


def aligned(
    baseline: StoredRun, workspace: Workspace, cases: Collection[Case], graders: Graders, suite: Collection[str] = ()
) -> StoredRun:
    """With today's ids, and graded again in memory if the graders or an expectation have changed."""
    baseline = with_new_ids(baseline, cases, suite)
    if has_other_expectations(baseline, cases) or baseline.run.hashes.graders != graders.hash:
        return regraded(baseline, cases, workspace.config, graders)
    return baseline


def _check_complete(stored: StoredRun, any_baseline: bool) -> None:
    run, summary = stored.run, summarize(stored)
    if run.options.shard:
        raise SetupError(f"Run {run.id} is one shard. Join the shards with `lab merge`, and save that run.")
    if run.foreign_writes:
        raise SetupError(f"Run {run.id} wrote to another household, so it cannot be a baseline.")
    tolerable = run.status == "finished" and not summary.missing and summary.errors <= TOLERATED_ERRORS * summary.trials
    if (lacking := gaps(stored, summary)) and not (any_baseline and tolerable):
        anyway = " To save it as it is, pass --any-baseline." if tolerable else ""
        raise SetupError(
            f"Run {run.id} is incomplete, so it was not saved: {'; '.join(lacking)}. "
            f"Finish it with `lab run --resume RUN`.{anyway}"
        )


def _check_repeats(stored: StoredRun) -> None:
    made = measured(stored.trials)
    repeats = int(median([made[case].trials if case in made else 0 for case in stored.cases] or [0]))
    if repeats < BASELINE_REPEATS:
        raise SetupError(
            f"Run {stored.run.id} has {counted(repeats, 'measured trial')} a case, too few to tell a flaky case from a "
            f"broken one. {HOW_TO_MAKE_ONE} To use it anyway, pass --any-baseline."
        )
