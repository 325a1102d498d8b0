"""This module turns a run into Langfuse's experiments, traces and scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import orjson

from lukre_lab.common.masking import Mask
from lukre_lab.common.pricing import Cost
from lukre_lab.common.spans import (
    OBSERVATION,
    Attribute,
    Span,
    in_trace,
    model_span,
    observation,
    span_id_of,
    tool_span,
    trace_id_of,
    turn_span,
)
from lukre_lab.common.tools import plain_tool_name
from lukre_lab.langfuse.items import item_of
from lukre_lab.langfuse.masking import mask_for, masked_case, masked_trial, sent_id
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.transcript import ModelCall, TurnRecord
from lukre_lab.results.trial import Opinion, Trial, Verdict, outcome_of
from lukre_lab.suite.case import SYNTHETIC
from lukre_lab.suite.digest import digest
from lukre_lab.verdict.conclusion import Run
from lukre_lab.verdict.summary import summarize
from lukre_lab.verdict.wording import rate_with_interval

ENVIRONMENT = "lab"
EXPERIMENT = "langfuse.experiment."
COMMENT_CHARACTERS = 1500


@dataclass(frozen=True)
class Experiment:
    """An experiment is a group of a run's trials that Langfuse shows as one run of the dataset."""

    id: str
    name: str
    retry: bool  # it holds the gate's retries, which are in no rate
    trials: list[Trial] = field(default_factory=list)


def experiments_of(stored: StoredRun) -> list[Experiment]:
    run = stored.run
    found: dict[tuple[bool, int], Experiment] = {}
    retries: Counter[str] = Counter()
    numbers = {(trial.case, trial.repeat) for trial in stored.trials if not trial.retry}
    for trial in stored.trials:
        retries[trial.case] += trial.retry
        number = retries[trial.case] if trial.retry else trial.repeat
        if not trial.retry and number > run.options.repeat:  # it took the place of an error
            number = next(free for free in count(1) if (trial.case, free) not in numbers)
            numbers.add((trial.case, number))
        if (key := (trial.retry, number)) not in found:
            name = " ".join(dict.fromkeys([stored.folder.path.resolve().name, run.id, run.model]))
            if trial.retry or number > 1 or run.options.repeat > 1:
                name += f" ({'gate retry' if trial.retry else 'repeat'} {number})"
            found[key] = Experiment(trace_id_of("experiment", run.id, *key), name, trial.retry)
        found[key].trials.append(trial)
    return [found[key] for key in sorted(found)]


@dataclass(frozen=True)
class Placement:
    """A placement says where a run's traces belong in Langfuse."""

    dataset_id: str
    item_ids: dict[str, str]  # by case
    report_link: str


class TrialTrace:
    """This is one trial as a Langfuse trace."""

    def __init__(self, stored: StoredRun, experiment: Experiment, trial: Trial) -> None:
        self._stored, self.experiment = stored, experiment
        self._case = stored.cases[trial.case]
        self._mask: Mask | None = mask_for(self._case)
        self._name = sent_id(self._case)
        self.trial = masked_trial(trial, self._name, self._mask) if self._mask else trial
        first = next(trial.transcript.model_calls, None)
        self.started_at = first.started_at if first else stored.run.started_at.timestamp()
        self.id = trace_id_of("trial", stored.run.id, trial.case, trial.repeat, trial.retry, self.started_at)
        self.root_id = span_id_of(self.id)

    @property
    def units(self) -> int:
        """Langfuse bills the trace and each span: the root, the turns and their calls."""
        return 2 + sum(1 + len(turn.model_calls) + len(turn.tool_calls) for turn in self.trial.transcript.turns)

    def spans(self, placement: Placement) -> list[Span]:
        trial, shared = self.trial, self._shared(placement)
        case = masked_case(self._case, self._name, self._mask) if self._mask else self._case
        children = []
        turns = list(self._turns())
        for index, (turn, steps) in enumerate(turns):
            children += in_trace(turn, steps, self.id, span_id_of(self.id, index), shared, self.root_id)
        # It is masked already, with this trace's placeholders.
        as_it_is = case.model_copy(update={"source": SYNTHETIC, "declared_synthetic": True})
        item = item_of(as_it_is, "", self._stored.run.config)
        said = {"turns": item.input["turns"]}
        attributes = {
            **shared,
            **observation("chain", said, {"replies": [_seen(turn) for turn in trial.transcript.turns]}),
            "langfuse.trace.tags": [case.journey, *case.tags],
            f"{EXPERIMENT}item.expected_output": orjson.dumps(item.expected_output).decode(),
            f"{EXPERIMENT}item.metadata": orjson.dumps({"case": case.id, "source": case.source}).decode(),
        }
        start = min((turn.started_at for turn, _ in turns), default=self.started_at)
        end = max((turn.ended_at for turn, _ in turns), default=start)
        return [Span(case.id, start, end, attributes, trial.error, self.id, self.root_id), *children]

    def _shared(self, placement: Placement) -> dict[str, Attribute]:
        run = self._stored.run
        about = {"run": run.id, "model": run.model, "profile": run.hashes.profile, "git_commit": run.git_commit}
        return {
            "langfuse.environment": ENVIRONMENT,
            "langfuse.trace.name": self._name,
            f"{OBSERVATION}metadata.today": self._case.today.isoformat(),
            f"{EXPERIMENT}id": self.experiment.id,
            f"{EXPERIMENT}name": self.experiment.name,
            f"{EXPERIMENT}description": f"Report: {placement.report_link}",  # Langfuse reads any one span's
            f"{EXPERIMENT}metadata": orjson.dumps(about | {"report": placement.report_link}).decode(),
            f"{EXPERIMENT}dataset.id": placement.dataset_id,
            f"{EXPERIMENT}item.id": placement.item_ids[self._case.id],
            f"{EXPERIMENT}item.root_observation_id": self.root_id,
        }

    def _turns(self) -> Iterator[tuple[Span, list[Span]]]:
        sent: Counter[str] = Counter()
        end = self.started_at
        for turn in self.trial.transcript.turns:
            answers = zip(turn.model_calls, _answers(turn), strict=True)
            steps = [self._model_step(call, answer, sent) for call, answer in answers]
            steps += _tool_steps(turn)
            start = min((step.started_at for step in steps), default=end)
            end = max((step.ended_at for step in steps), default=end)
            problem = turn.cut_short or (turn.unanswered.reason if turn.unanswered else None)
            yield turn_span((start, end), turn.message, _seen(turn), turn.member, problem), steps

    def _model_step(self, call: ModelCall, answer: object, sent: Counter[str]) -> Span:
        times, messages = (call.started_at, call.started_at + call.seconds), self._new_messages(call, sent)
        cost = Cost() if call.replayed else call.cost  # with no cost, Langfuse would price it
        return model_span(times, self._stored.run.model, messages, answer, call.usage, cost, call.error)

    def _new_messages(self, call: ModelCall, sent: Counter[str]) -> object:
        """Counted, since a member may say the same thing twice. The system prompt is not among the messages."""
        blobs = self._stored.folder.blobs
        names = blobs.names_in_list(call.request.messages) if call.request else []
        if not sent:  # before the member's first message come the profile's example turns
            sent.update(names[:-1])
        messages = []
        in_this_call: Counter[str] = Counter()
        for name in names:
            in_this_call[name] += 1
            if in_this_call[name] > sent[name]:
                sent[name] += 1
                messages.append(blobs.get(name))
        return self._mask.value(messages) if self._mask else messages


def _seen(turn: TurnRecord) -> str:
    """A turn that failed also shows the notice that the member got."""
    return "\n\n".join(filter(None, [turn.reply, *turn.notices])) if turn.cut_short or turn.unanswered else turn.reply


def _answers(turn: TurnRecord) -> Iterator[dict[str, object]]:
    """A message for each model call, with the arguments of the tool calls that came of it."""
    made, numbers = list(turn.tool_calls), count(1)
    for call in turn.model_calls:
        asked = []
        for name in map(plain_tool_name, call.tools):
            tool = next((tool for tool in made if tool.name == name), None)  # none if Hermes did not run it
            made = [other for other in made if other is not tool]
            asked.append({"id": f"call_{next(numbers)}", "name": name, "arguments": tool.arguments if tool else {}})
        yield {"role": "assistant", "content": call.text, **({"tool_calls": asked} if asked else {})}


def _tool_steps(turn: TurnRecord) -> Iterator[Span]:
    for call in turn.tool_calls:
        error = None if call.ok else "The tool call failed"
        yield tool_span((call.started_at, call.started_at + call.seconds), call.name, call.arguments, call.shown, error)


@dataclass(frozen=True)
class Score:
    """This is one score for Langfuse, on a trace or on an experiment."""

    id: str
    time: float
    body: dict[str, object]
    identity: str  # it is sent again when this changes
    trace_id: str | None = None  # None: it is an experiment's


def trial_scores(trace: TrialTrace) -> Iterator[Score]:
    """One score per grader and per judge, whatever the number of turns, since each costs a unit."""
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
    yield score_of(target, trace.started_at, "outcome", trial.outcome, why)
    for grader, given in verdicts.items():
        yield score_of(target, trace.started_at, grader, outcome_of(given) == "pass", _reasons(given, numbered))
    for judge, held in opinions.items():
        # A category, so that a judge's own error is not counted against the agent.
        word = min((opinion.outcome for opinion in held), key=("fail", "error", "pass").index)
        yield score_of(target, trace.started_at, f"judge:{judge}", word, _reasons(held, numbered))


def experiment_scores(stored: StoredRun, experiment: Experiment, masked: Run) -> Iterator[Score]:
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
            yield score_of({"datasetRunId": experiment.id}, stored.run.started_at.timestamp(), name, value, comment)


def _reasons(words: Sequence[Verdict | Opinion], numbered: bool) -> str:
    lines = []
    for word in [word for word in words if word.outcome != "pass"] or words:
        if reason := (f"Error: {word.reason}" if word.outcome == "error" else word.reason):
            lines.append(f"Turn {word.turn + 1}: {reason}" if numbered else reason)
    return "\n".join(lines)


def score_of(
    target: dict[str, str],
    time: float,
    name: str,
    value: bool | float | str,
    comment: str,
    environment: str = ENVIRONMENT,
) -> Score:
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
        "environment": environment,
    }
    return Score(score_id, time, body, digest(body), target.get("traceId"))
