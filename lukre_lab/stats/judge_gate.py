"""Gates on a judge's opinions, which `[gate] judges` asks for. No trial's outcome changes."""

from collections.abc import Collection, Mapping

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.gate import GateResult
from lukre_lab.results.opinion import JudgeRecord
from lukre_lab.stats.exact import Tally, paired_test
from lukre_lab.stats.summary import judges_words, tally

JUDGES_LEVEL = 0.01  # shared by the judges, on top of the gate's own 5%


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
    words = [(t.case, set(judges_words(t, judge))) for t in stored.trials if t.case in cases and not t.retry]
    decided = [(case, said == {"pass"}) for case, said in words if said == {"pass"} or "fail" in said]
    return tally(decided), sum(bool(said) for _, said in words) - len(decided)
