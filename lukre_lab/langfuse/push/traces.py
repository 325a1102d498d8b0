"""A trial as a trace. It holds nothing that grading decides, since a span can never be corrected."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import orjson

from lukre_lab.common.masking import Mask
from lukre_lab.common.otlp.spans import Attribute, Span, span_id_of, trace_id_of
from lukre_lab.common.otlp.turns import OBSERVATION, ModelStep, ToolStep, TracedTurn, observation, turn_spans
from lukre_lab.common.pricing import Cost
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.langfuse.items import item_of
from lukre_lab.langfuse.push.experiments import ENVIRONMENT, Experiment
from lukre_lab.langfuse.push.masked import masked_case, masked_trial
from lukre_lab.langfuse.real_cases import mask_for, sent_id
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.transcript import ModelCall, TurnRecord
from lukre_lab.results.trial import Trial
from lukre_lab.suite.case import SYNTHETIC

EXPERIMENT = "langfuse.experiment."


@dataclass(frozen=True)
class Placement:
    """Where a run's traces belong in Langfuse."""

    dataset_id: str
    item_ids: dict[str, str]  # by case
    report_link: str


class TrialTrace:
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
        for index, turn in enumerate(turns):
            children += turn_spans(turn, self.id, span_id_of(self.id, index), shared, self.root_id)
        # It is masked already, with this trace's placeholders.
        as_it_is = case.model_copy(update={"source": SYNTHETIC, "declared_synthetic": True})
        item = item_of(as_it_is, "", self._stored.run.config)
        said = {"turns": item.input["turns"]}
        attributes = {
            **shared,
            **observation("chain", said, {"replies": [turn.reply for turn in turns]}),
            "langfuse.trace.tags": [case.journey, *case.tags],
            f"{EXPERIMENT}item.expected_output": orjson.dumps(item.expected_output).decode(),
            f"{EXPERIMENT}item.metadata": orjson.dumps({"case": case.id, "source": case.source}).decode(),
        }
        start = min((turn.started_at for turn in turns), default=self.started_at)
        end = max((turn.ended_at for turn in turns), default=start)
        return [Span(self.id, self.root_id, case.id, start, end, attributes, error=trial.error), *children]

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

    def _turns(self) -> Iterator[TracedTurn]:
        sent: Counter[str] = Counter()
        end = self.started_at
        for turn in self.trial.transcript.turns:
            answers = zip(turn.model_calls, _answers(turn), strict=True)
            steps: list[ModelStep | ToolStep] = [self._model_step(call, answer, sent) for call, answer in answers]
            steps += _tool_steps(turn)
            start = min((step.started_at for step in steps), default=end)
            end = max((step.ended_at for step in steps), default=end)
            problem = turn.cut_short or (turn.unanswered.reason if turn.unanswered else None)
            seen = "\n\n".join(filter(None, [turn.reply, *turn.notices])) if problem else turn.reply
            yield TracedTurn(start, end, turn.said, seen, steps, turn.member, problem)

    def _model_step(self, call: ModelCall, answer: object, sent: Counter[str]) -> ModelStep:
        step = ModelStep(
            started_at=call.started_at,
            ended_at=call.started_at + call.seconds,
            model=self._stored.run.model,
            new_messages=self._new_messages(call, sent),
            answer=answer,
            usage=call.usage,
            cost=call.cost,
            error=call.error,
        )
        return replace(step, cost=Cost()) if call.replayed else step  # with no cost, Langfuse would price it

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


def _tool_steps(turn: TurnRecord) -> Iterator[ToolStep]:
    for call in turn.tool_calls:
        error = None if call.ok else "The tool call failed"
        yield ToolStep(call.started_at, call.started_at + call.seconds, call.name, call.arguments, call.shown, error)
