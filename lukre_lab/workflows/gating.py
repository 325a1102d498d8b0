"""Joins a run to its baseline's gate: the trials to make, and the answer that the stored ones give."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.gate import GateResult
from lukre_lab.results.trial import Trial
from lukre_lab.runner.gate_plan import GatePlan
from lukre_lab.runner.scheduler import every_repeat
from lukre_lab.stats.ceiling import Ceiling
from lukre_lab.stats.comparison import new_failing, why_unpaired
from lukre_lab.stats.gate import Gate
from lukre_lab.stats.judge_gate import with_judges
from lukre_lab.stats.summary import gaps, measured, reliable_cases, summarize
from lukre_lab.workflows.trial_figures import Measure, cost_measure, wait_measure

NEVER_MEASURED = "not measured in the baseline"


class Gating:
    """One use of the gate: either `plan` or `result`. The baseline must be aligned with the run."""

    def __init__(self, baseline: StoredRun, stored: StoredRun) -> None:
        self._baseline, self._stored = baseline, stored
        options, tallies = stored.run.options, measured(baseline.trials)
        self._set_aside: dict[str, list[str]] = {}
        for case in sorted(stored.cases):
            if reason := why_unpaired(case, baseline, stored) or (None if case in tallies else NEVER_MEASURED):
                self._set_aside.setdefault(reason, []).append(case)
        unpaired = {case for cases in self._set_aside.values() for case in cases}
        self._paired = {case: tallies[case] for case in stored.cases if case not in unpaired}
        self._ceilings: dict[Ceiling, Measure] = {}
        rises = stored.run.config.gate.allowed_rises
        if "cost" in rises:
            self._add_ceiling("cost", rises["cost"], cost_measure(baseline, stored))
        if "wait" in rises:
            self._add_ceiling("wait", rises["wait"], wait_measure())
        new = len(stored.cases.keys() - baseline.cases.keys())
        self._gate = Gate(
            self._paired,
            seed=options.seed,
            repeat=options.repeat,
            margin=options.margin,
            missing=len(unpaired) - new,
            new=new,
            reliable=stored.cases.keys() & reliable_cases(baseline),
            ceilings=list(self._ceilings),
        )

    def plan(self) -> GatePlan:
        cases = self._stored.cases
        others = [case for name, case in cases.items() if not self._gate.plays(name)]
        return GatePlan(self._gate, cases, every_repeat(others, self._stored.run.options.repeat), self._record_figures)

    def result(self, suite: Collection[str]) -> GateResult:
        """From the stored trials alone, so that it is the same whenever it is asked. `suite` has every case's id."""
        stored, baseline = self._stored, self._baseline
        for (repeat, case), trial in sorted({(trial.repeat, trial.case): trial for trial in stored.trials}.items()):
            if self._gate.plays(case):
                self._record_figures(trial)
                self._gate.record_stored(case, repeat, trial.outcome)
        result, summary = with_judges(self._gate.result(), baseline, stored, self._paired), summarize(stored)
        doubts = gaps(stored, summary) + [
            f"the {ceiling.name} could not be compared, and max_{ceiling.name}_rise asks for that"
            for ceiling in self._ceilings
            if ceiling.name not in result.rises
        ]
        if doubts and result.answer in ("held", "improved"):
            result.answer, result.reason = "inconclusive", f"No regression was shown, but {doubts[0]}."
        result.baseline, result.set_aside = baseline.run.id, self._set_aside
        result.stopped_early = result.answer == "regressed" and stored.run.status == "finished" and summary.missing > 0
        result.cost_measure = next((m.name for ceiling, m in self._ceilings.items() if ceiling.name == "cost"), "")
        result.new_failing = new_failing(baseline, stored)
        result.deleted = sorted(baseline.cases.keys() - stored.cases.keys() - set(suite))
        return result

    def _add_ceiling(self, name: Literal["cost", "wait"], limit: float, measure: Measure) -> None:
        figures = defaultdict(list)
        for trial in self._baseline.trials:
            counts = trial.case in self._paired and trial.outcome != "error" and not trial.retry
            if counts and (figure := measure.before(trial)) is not None:
                figures[trial.case].append(figure)
        self._ceilings[Ceiling(name, limit, figures)] = measure

    def _record_figures(self, trial: Trial) -> None:
        for ceiling, measure in self._ceilings.items():
            if trial.outcome != "error" and (figure := measure.after(trial)) is not None:
                ceiling.record(trial.case, trial.repeat, figure)
