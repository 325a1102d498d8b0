"""Baselines: saving one, and pairing a run's cases with one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.grading.loading import Graders
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.gate import GateResult
from lukre_lab.results.run import RunOptions
from lukre_lab.runner.gate_plan import GatePlan
from lukre_lab.runner.scheduler import every_repeat
from lukre_lab.stats.comparison import why_unpaired
from lukre_lab.stats.gate import Gate
from lukre_lab.stats.summary import measured, tally
from lukre_lab.suite.case import Case
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.regrade import regraded

BASELINE_REPEATS = 5
BASELINE_FOLDER = "baseline"
NEVER_MEASURED = "not measured in the baseline"
HOW_TO_MAKE_ONE = f"Make one with `lab run --model MODEL --repeat {BASELINE_REPEATS}`, then `lab baseline RUN`."


def save_baseline(stored: StoredRun, path: Path, any_baseline: bool) -> None:
    """All that graders read, compressed, and none of the prompts or the gate's retries."""
    if not any_baseline:
        _check_repeats(stored)
    folder = RunFolder(path, compact=True)
    if RunFolder(path).trials_file != folder.trials_file and path.exists() and any(path.iterdir()):
        raise SetupError(f"{path} holds something other than a baseline. Name another folder with --out.")
    trials = [trial.model_copy(deep=True) for trial in stored.trials if not trial.retry]
    for trial in trials:
        for call in trial.transcript.model_calls:
            call.request = call.answer = None
    path.mkdir(parents=True, exist_ok=True)
    folder.write_trials(sorted(trials, key=lambda trial: (trial.case, trial.repeat)))
    folder.write_cases(stored.cases.values())
    options = stored.run.options.model_copy(update={"baseline": None})
    folder.write_run(stored.run.model_copy(update={"gate": None, "options": options}))


def find_baseline(workspace: Workspace, name: str) -> Path:
    try:
        return workspace.portable(RunFolder.find(name, workspace.reports).path)
    except SetupError:
        raise SetupError(f"There is no baseline at {name}. {HOW_TO_MAKE_ONE}") from None


def load_baseline(
    workspace: Workspace, options: RunOptions, model: str, cases: Sequence[Case], graders: Graders
) -> StoredRun | None:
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
    return at_the_same_bar(baseline, workspace, cases, graders)


def at_the_same_bar(baseline: StoredRun, workspace: Workspace, cases: Collection[Case], graders: Graders) -> StoredRun:
    """Graded again, in memory, if the graders or an expectation have changed since."""
    edited = any(c.id in baseline.cases and c.definition_hash != baseline.cases[c.id].definition_hash for c in cases)
    if edited or baseline.run.hashes.graders != graders.hash:
        return regraded(baseline, cases, workspace.config, graders)
    return baseline


@dataclass
class Gating:
    """One run's gate."""

    baseline: StoredRun
    gate: Gate
    plan: GatePlan
    set_aside: dict[str, list[str]]

    def result(self) -> GateResult:
        return self.gate.result().model_copy(update={"baseline": self.baseline.run.id, "set_aside": self.set_aside})


def open_gate(baseline: StoredRun, stored: StoredRun) -> Gating:
    options, tallies = stored.run.options, measured(baseline.trials)
    narrowed = options.paths or options.tags or options.keyword
    set_aside: dict[str, list[str]] = {}
    for case in sorted(stored.cases.keys() | (set() if narrowed else baseline.cases.keys())):
        if reason := why_unpaired(case, baseline, stored) or (None if case in tallies else NEVER_MEASURED):
            set_aside.setdefault(reason, []).append(case)
    unpaired = {case for cases in set_aside.values() for case in cases}
    new = len(stored.cases.keys() - baseline.cases.keys())
    paired = {case: tallies[case] for case in stored.cases if case not in unpaired}
    gate = Gate(
        paired, seed=options.seed, repeat=options.repeat, margin=options.margin, missing=len(unpaired) - new, new=new
    )
    others = every_repeat([case for case in stored.cases.values() if case.id in unpaired], options.repeat)
    return Gating(baseline, gate, GatePlan(gate, stored.cases, others), set_aside)


def _check_repeats(stored: StoredRun) -> None:
    made = tally((trial.case, True) for trial in stored.trials if not trial.retry)
    repeats = int(median(made[case].trials if case in made else 0 for case in stored.cases))
    if repeats < BASELINE_REPEATS:
        raise SetupError(
            f"Run {stored.run.id} has {counted(repeats, 'trial')} a case, too few to tell a flaky case from a "
            f"broken one. {HOW_TO_MAKE_ONE} To use it anyway, pass --any-baseline."
        )
