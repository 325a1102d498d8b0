"""What a run tells CI, and why."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from lukre_lab.common.text import counted
from lukre_lab.results.folder import StoredRun
from lukre_lab.stats.summary import Summary, measured, tally
from lukre_lab.stats.wording import percent


@dataclass(frozen=True)
class Conclusion:
    status: Literal["ok", "gate broken", "incomplete", "interrupted"]
    reasons: list[str]


def conclude(stored: StoredRun, summary: Summary) -> Conclusion:
    run = stored.run
    broken = [f"Write to another household: {write}" for write in run.foreign_writes]
    incomplete = []
    if run.status != "finished":
        incomplete.append(f"The run did not finish: {run.stopped_because or run.status}")
    if run.gate and run.gate.answer in ("regressed", "inconclusive"):
        (broken if run.gate.answer == "regressed" else incomplete).append(f"The gate's answer is {run.gate.answer}")
    if (least := run.options.fail_under) is not None and _best_possible_rate(stored) < least - 1e-9:
        broken.append(f"The pass rate, {percent(summary.rate.value)}, is under {least * 100:g}%")
    # The gate asks again for a case that erred, so there an error matters only if none was measured.
    answered = measured(trial.model_copy(update={"retry": False}) for trial in stored.trials) if run.gate else {}
    if errors := sum(trial.outcome == "error" and trial.case not in answered for trial in stored.trials):
        incomplete.append(f"{counted(errors, 'trial')} could not be measured")
    if run.status == "interrupted":
        return Conclusion("interrupted", broken + incomplete)
    return Conclusion("gate broken" if broken else "incomplete" if incomplete else "ok", broken + incomplete)


def _best_possible_rate(stored: StoredRun) -> float:
    """Had every error and every trial not yet made passed."""
    failures = tally((trial.case, trial.outcome == "fail") for trial in stored.trials if not trial.retry)
    repeat = stored.run.options.repeat
    return 1 - fmean(failures[case].passes / repeat if case in failures else 0 for case in stored.cases)
