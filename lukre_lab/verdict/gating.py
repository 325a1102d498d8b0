"""This module joins a run to its baseline's gate: it asks for trials, and reads the answer from the stored ones."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from lukre_lab.common.pricing import Usage
from lukre_lab.models.endpoint import Endpoint, priced_as
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import GateResult
from lukre_lab.results.trial import JudgeRecord, Trial
from lukre_lab.verdict.comparison import new_failing, why_unpaired
from lukre_lab.verdict.gate import Gate
from lukre_lab.verdict.gate_evidence import Ceiling
from lukre_lab.verdict.statistics import Tally, paired_test
from lukre_lab.verdict.summary import gaps, measured, reliable_cases, summarize, tally

Figure = Callable[[Trial], float | None]  # None: not measured
JUDGES_LEVEL = 0.01  # shared by the judges, on top of the gate's own 5%
NEVER_MEASURED = "not measured in the baseline"


@dataclass(frozen=True)
class Measure:
    """A measure gives a trial's cost or wait, for the baseline and for the new run."""

    before: Figure  # for the baseline's trials
    after: Figure
    name: str = ""


def wait_measure() -> Measure:
    def wait(trial: Trial) -> float | None:
        return None if trial.replayed else sum(turn.wait_seconds for turn in trial.transcript.turns)

    return Measure(wait, wait)


def cost_measure(baseline: StoredRun, stored: StoredRun) -> Measure:
    """Both runs get today's prices and the baseline's share of cached input, so that a cold cache is no rise."""
    prices = baseline.run.config.prices | stored.run.config.prices
    endpoints = [priced_as(run.model, prices) for run in (baseline.run, stored.run)]
    usual, own = (_usage_of(run) for run in (baseline, stored))
    if not usual.total or (stored.trials and not own.total):
        return Measure(_calls, _calls, "in model calls, since the provider counted no tokens")
    if not all((cost := endpoint.cost_of(usual)) and cost.total for endpoint in endpoints):
        return Measure(_tokens, _tokens, "in tokens, since a model has no price")
    before, after = (_dollars(endpoint, usual) for endpoint in endpoints)
    return Measure(before, after, "at like prices")


def _usage_of(stored: StoredRun) -> Usage:
    return sum((call.usage for trial in stored.trials for call in trial.transcript.model_calls), Usage())


def _calls(trial: Trial) -> float:
    return len(list(trial.transcript.model_calls))


def _tokens(trial: Trial) -> float | None:
    counts = [call.usage.total for call in trial.transcript.model_calls]
    return sum(counts) if all(counts) else None


def _dollars(endpoint: Endpoint, usual: Usage) -> Figure:
    @cache
    def of_call(sent: int, received: int) -> float:
        cached, written = (sent * part // max(usual.input, 1) for part in (usual.cached_input, usual.cache_write))
        alike = Usage(fresh_input=sent - cached - written, cached_input=cached, cache_write=written, output=received)
        return float(cost.total) if (cost := endpoint.cost_of(alike)) else 0

    def of_trial(trial: Trial) -> float | None:
        usages = [call.usage for call in trial.transcript.model_calls]
        return sum(of_call(usage.input, usage.output) for usage in usages) if _tokens(trial) is not None else None

    return of_trial


def why_judge_cannot_gate(name: str, judges: Mapping[str, JudgeRecord], baseline: StoredRun) -> str | None:
    where = f"[gate] judges in lab.toml names {name!r}"
    if not (judge := judges.get(name)):
        return f"{where}, which is not among this run's judges. It needs its rubric and a judge model."
    if not (judge.calibration and judge.calibration.trustworthy):
        return f"{where}, which is {judge.calibration or 'uncalibrated'} on {judge.model}. See `lab judges calibrate`."
    earlier = baseline.run.judges.get(name)
    if not earlier or (earlier.model, earlier.rubric) != (judge.model, judge.rubric):
        return f"{where}, and the baseline lacks its opinions. Add them: lab grade BASELINE --judge-model {judge.model}"
    return None


def with_judges(result: GateResult, baseline: StoredRun, stored: StoredRun, paired: Collection[str]) -> GateResult:
    names, doubt = stored.run.config.gate.judges, None
    for name in () if result.answer == "regressed" else names:
        if obstacle := why_judge_cannot_gate(name, stored.run.judges, baseline):
            doubt = obstacle
            continue
        (old, _), (new, unjudged) = _approvals(baseline, name, paired), _approvals(stored, name, paired)
        pairs = [(old[case], new[case]) for case in old.keys() & new.keys()]
        if paired_test(pairs).worse <= JUDGES_LEVEL / len(names):
            reason = f"The judge {name} objects to more replies than chance explains."
            return result.model_copy(update={"answer": "regressed", "regressed_in": "judges", "reason": reason})
        if unjudged or not pairs or len(pairs) < len(new) / 2:
            doubt = f"Too many of the opinions of the judge {name} are missing, here or in the baseline."
    if doubt and result.answer != "inconclusive":
        return result.model_copy(update={"answer": "inconclusive", "reason": doubt})
    return result


def _approvals(stored: StoredRun, judge: str, cases: Collection[str]) -> tuple[dict[str, Tally], int]:
    """By case, the trials in which it approved every reply; and how many trials it did not fully judge."""
    words = [(t.case, set(t.rulings(judge))) for t in stored.trials if t.case in cases and not t.retry]
    decided = [(case, said == {"pass"}) for case, said in words if said == {"pass"} or "fail" in said]
    return tally(decided), sum(bool(said) for _, said in words) - len(decided)


class Gating:
    """This is one use of the gate, either by a schedule or for `result`.

    The baseline must be aligned with the run.
    """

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
        self.gate = Gate(
            self._paired,
            seed=options.seed,
            repeat=options.repeat,
            margin=options.margin,
            missing=len(unpaired) - new,
            new=new,
            reliable=stored.cases.keys() & reliable_cases(baseline),
            ceilings=list(self._ceilings),
        )

    def result(self, suite: Collection[str]) -> GateResult:
        """From the stored trials alone, so that it is the same whenever it is asked. `suite` has every case's id."""
        stored, baseline = self._stored, self._baseline
        for (repeat, case), trial in sorted({(trial.repeat, trial.case): trial for trial in stored.trials}.items()):
            if self.gate.plays(case):
                self.record_figures(trial)
                self.gate.record_stored(case, repeat, trial.outcome)
        result, summary = with_judges(self.gate.result(), baseline, stored, self._paired), summarize(stored)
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

    def record_figures(self, trial: Trial) -> None:
        for ceiling, measure in self._ceilings.items():
            if trial.outcome != "error" and (figure := measure.after(trial)) is not None:
                ceiling.record(trial.case, trial.repeat, figure)
