"""Verdicts, opinions and a run's figures as Langfuse scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lukre_lab.common.otlp.spans import trace_id_of
from lukre_lab.langfuse.push.experiments import ENVIRONMENT, Experiment
from lukre_lab.langfuse.push.traces import TrialTrace
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.opinion import Opinion
from lukre_lab.results.trial import Verdict, outcome_of
from lukre_lab.stats.assessment import Assessment
from lukre_lab.stats.summary import summarize
from lukre_lab.stats.wording import rate_with_interval

COMMENT_CHARACTERS = 1500


@dataclass(frozen=True)
class Score:
    id: str
    time: float
    body: dict[str, object]
    trace_id: str | None = None  # None: it is an experiment's


def trial_scores(trace: TrialTrace) -> Iterator[Score]:
    """One a grader and one a judge, whatever the number of turns: each costs a unit."""
    trial = trace.trial
    target = {"traceId": trace.id, "observationId": trace.root_id}
    numbered = len(trial.transcript.turns) > 1
    verdicts, opinions = defaultdict(list), defaultdict(list)
    for verdict in trial.verdicts:
        verdicts[verdict.grader].append(verdict)
    for opinion in trial.opinions:
        opinions[opinion.judge].append(opinion)
    at_fault = ", ".join(dict.fromkeys(verdict.grader for verdict in trial.faults))
    why = trial.error or (f"Did not pass: {at_fault}" if at_fault else "")
    yield _score(target, trace.started_at, "outcome", trial.outcome, why)
    for grader, given in verdicts.items():
        yield _score(target, trace.started_at, grader, outcome_of(given) == "pass", _reasons(given, numbered))
    for judge, held in opinions.items():
        # A category, so that a judge's own error is not counted against the agent.
        word = min((opinion.outcome for opinion in held), key=("fail", "error", "pass").index)
        yield _score(target, trace.started_at, f"judge:{judge}", word, _reasons(held, numbered))


def experiment_scores(stored: StoredRun, experiment: Experiment, masked: Assessment) -> Iterator[Score]:
    whole, gate, conclusion = masked.summary, masked.stored.run.gate, masked.conclusion
    if experiment.retry:
        return
    own = summarize(replace(stored, trials=experiment.trials))
    dollars = own.agent_spend.dollars
    figures: dict[str, tuple[float | str | None, str]] = {
        "conclusion": (conclusion.status, "\n".join([conclusion.headline, *conclusion.reasons])),
        "pass_rate": (own.rate.value, f"{rate_with_interval(own.rate)}. An error counts as not passing."),
        "errors": (own.errors, "Trials that could not be measured"),
        "cases_not_run": (len(own.not_run), "The pass rate leaves them out"),
        "cost_usd": (None if dollars is None else float(dollars), "The agent's model calls, without the judges'"),
        "wait_p50_seconds": (own.wait_p50, "A member's wait for a reply"),
        "wait_p95_seconds": (own.wait_p95, "A member's wait for a reply"),
    }
    if whole.trials > own.trials:
        figures["pass_rate_all_repeats"] = (whole.rate.value, rate_with_interval(whole.rate))
    if gate:
        figures["gate"] = (gate.answer, gate.reason)
    for name, (value, comment) in figures.items():
        if value is not None:
            yield _score({"datasetRunId": experiment.id}, stored.run.started_at.timestamp(), name, value, comment)


def _reasons(words: Sequence[Verdict | Opinion], numbered: bool) -> str:
    lines = []
    for word in [word for word in words if word.outcome != "pass"] or words:
        if reason := (f"Error: {word.reason}" if word.outcome == "error" else word.reason):
            lines.append(f"Turn {word.turn + 1}: {reason}" if numbered else reason)
    return "\n".join(lines)


def _score(target: dict[str, str], time: float, name: str, value: bool | float | str, comment: str) -> Score:
    kind = "BOOLEAN" if isinstance(value, bool) else "CATEGORICAL" if isinstance(value, str) else "NUMERIC"
    score_id = trace_id_of("score", target, name, kind)
    if len(comment) > COMMENT_CHARACTERS:
        comment = comment[: COMMENT_CHARACTERS - 1] + "…"
    body: dict[str, object] = {
        "id": score_id,
        **target,
        "name": name,
        "dataType": kind,
        "value": int(value) if isinstance(value, bool) else value,
        "comment": comment or "Passed",  # with none, an earlier failure's reason would stay
        "environment": ENVIRONMENT,
    }
    return Score(score_id, time, body, target.get("traceId"))
