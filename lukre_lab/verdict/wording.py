"""This module puts figures into the words that the terminal, Markdown and HTML share."""

from collections.abc import Sequence

from lukre_lab.common.pricing import format_dollars
from lukre_lab.common.text import counted
from lukre_lab.results.blame import Culprit
from lukre_lab.results.record import GateResult, Suspect
from lukre_lab.results.transcript import ToolCall
from lukre_lab.verdict.statistics import Estimate
from lukre_lab.verdict.summary import JudgeScore, Summary


def percent(share: float) -> str:
    """Never rounds a failure away to 100%, nor a pass to 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def interval(rate: Estimate) -> str:
    return f"{percent(rate.low).rstrip('%')}-{percent(rate.high)}"


def rate_with_interval(rate: Estimate) -> str:
    return f"{percent(rate.value)} ({interval(rate)})"


def run_rate(summary: Summary) -> str:
    return rate_with_interval(summary.rate) if summary.passed + summary.failed else "not measured"


def points_with_interval(difference: Estimate) -> str:
    return f"{difference.value * 100:+.1f} points ({difference.low * 100:+.1f} to {difference.high * 100:+.1f})"


def p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"


def seconds(value: float | None) -> str:
    return "not measured" if value is None else f"{value:.1f} s"


def headline_figures(summary: Summary) -> dict[str, str]:
    missing = f", {summary.missing:,} not run" if summary.missing else ""
    rate = f"{rate_with_interval(summary.rate)} over {counted(summary.rate.cases, 'case')}"
    return {
        "Pass rate": rate if summary.passed + summary.failed else "not measured",
        "Trials": f"{summary.passed} passed, {summary.failed} failed, {counted(summary.errors, 'error')}{missing}",
        "Wait a turn": f"p50 {seconds(summary.wait_p50)}, p95 {seconds(summary.wait_p95)}",
        "Cost a trial": trial_cost(summary),
    }


def trial_cost(summary: Summary) -> str:
    if summary.cost_per_trial is not None:
        return format_dollars(summary.cost_per_trial)
    return "unpriced" if summary.agent_spend.unpriced_calls else "replayed" if summary.replayed else "not recorded"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:].rstrip('.')}."


def gate_rises(gate: GateResult) -> dict[str, str]:
    measures = {"cost": f", {gate.cost_measure}", "wait": ""}
    return {f"{name.capitalize()} a trial": f"{rise:+,.0%}{measures[name]}" for name, rise in gate.rises.items()}


def gate_difference(gate: GateResult) -> str:
    difference = points_with_interval(Estimate(gate.difference, gate.low, gate.high, gate.paired))
    caveat = "; stopping early overstates a drop" if gate.stopped_early else ""
    return f"{difference} over {counted(gate.paired, 'paired case')}{caveat}"


def suspicion(suspect: Suspect) -> str:
    now = f"{suspect.passes} of {suspect.trials} now" + (", confirmed" if suspect.confirmed else "")
    return f"passed {suspect.baseline_passes} of {suspect.baseline_trials} in the baseline, {now}"


def approval(score: JudgeScore) -> str:
    errors = f", {counted(score.outcomes['error'], 'error')}" if score.outcomes.get("error") else ""
    errors += f", {score.outcomes['missing']} not asked" if score.outcomes.get("missing") else ""
    replies = f"{score.outcomes.get('pass', 0)} of {sum(score.outcomes.values())} replies"
    if not {"pass", "fail"} & score.outcomes.keys():
        return f"gave no opinion{errors}"
    return f"approves {replies}{errors} ({score.record.calibration or 'uncalibrated'})"


def claims_checked(summary: Summary) -> str:
    true, false, unchecked = (summary.claims.get(status, 0) for status in ("confirmed", "contradicted", "unchecked"))
    return f"{true + false:,} checked ({true:,} confirmed, {false:,} contradicted), {unchecked:,} not checked"


def messages_a_job(summary: Summary) -> str:
    answered = f"the member had to answer in {summary.asked_first:,} of {counted(summary.jobs, 'job')}"
    return f"{summary.messages / summary.jobs:.2f} a job; {answered}"


def fault_of(call: ToolCall) -> str:
    if call.fault != "lose_result":
        return "The case made this call fail before it reached the service."
    return f"The case lost this call's result, after the service {'had done it' if call.committed else 'refused it'}."


def confirmation(culprits: Sequence[Culprit]) -> str:
    """`culprits` are the edits of one cause."""
    these, them = ("this edit", "it") if len(culprits) == 1 else ("these edits", "them")
    alone, taken_out = ("{} of {}".format(*tally) for tally in (culprits[0].alone, culprits[0].taken_out))
    return f"{alone} fresh trials passed with only {these}, and {taken_out} with {them} taken out"
