"""Figures in the words that the terminal, Markdown and HTML share."""

from lukre_lab.common.pricing import format_dollars
from lukre_lab.common.text import counted
from lukre_lab.results.gate import GateResult, Suspect
from lukre_lab.stats.intervals import Estimate
from lukre_lab.stats.summary import JudgeScore, Summary


def percent(share: float) -> str:
    """Never rounds a failure away to 100%, nor a pass to 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def interval(rate: Estimate) -> str:
    return f"{percent(rate.low).rstrip('%')}-{percent(rate.high)}"


def rate_with_interval(rate: Estimate) -> str:
    return f"{percent(rate.value)} ({interval(rate)})"


def points_with_interval(difference: Estimate) -> str:
    return f"{difference.value * 100:+.1f} points ({difference.low * 100:+.1f} to {difference.high * 100:+.1f})"


def p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"


def seconds(value: float | None) -> str:
    return "not measured" if value is None else f"{value:.1f} s"


def headline_figures(summary: Summary) -> dict[str, str]:
    spend = summary.agent_spend
    per_trial = None if spend.dollars is None else spend.dollars / max(summary.trials, 1)
    return {
        "Pass rate": f"{rate_with_interval(summary.rate)} over {counted(summary.rate.cases, 'case')}",
        "Trials": f"{summary.passed} passed, {summary.failed} failed, {counted(summary.errors, 'error')}",
        "Wait a turn": f"p50 {seconds(summary.wait_p50)}, p95 {seconds(summary.wait_p95)}",
        "Cost a trial": "replayed" if summary.replayed else format_dollars(per_trial),
    }


def gate_difference(gate: GateResult) -> str:
    difference = points_with_interval(Estimate(gate.difference, gate.low, gate.high, gate.paired))
    caveat = "; stopping early overstates a drop" if gate.stopped_early else ""
    return f"{difference} over {counted(gate.paired, 'paired case')}{caveat}"


def suspicion(suspect: Suspect) -> str:
    now = f"{suspect.passes} of {suspect.trials} now" + (", confirmed" if suspect.confirmed else "")
    return f"passed {suspect.baseline_passes} of {suspect.baseline_trials} in the baseline, {now}"


def approval(score: JudgeScore) -> str:
    errors = f", {counted(score.outcomes['error'], 'error')}" if score.outcomes.get("error") else ""
    replies = f"{score.outcomes.get('pass', 0)} of {sum(score.outcomes.values())} replies"
    return f"approves {replies}{errors} ({score.record.calibration or 'uncalibrated'})"
