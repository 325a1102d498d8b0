"""Joins the workspace's judges to the model that answers for them."""

import asyncio
from collections.abc import Coroutine, Iterable, Sequence
from functools import partial
from typing import Any

import orjson

from lukre_lab.common.cache import cache_folder
from lukre_lab.common.errors import SetupError
from lukre_lab.grading.judges.calibration import stored_calibration
from lukre_lab.grading.judges.panel import NoAnswer, Panel
from lukre_lab.grading.judges.questions import about_turn, rubric_hash, ruling_schema
from lukre_lab.grading.judges.rubrics import FOLDER, Rubric, load_rubrics
from lukre_lab.relay.cut_prompts import Reading, why_cut
from lukre_lab.relay.dialects.base import StructuredQuestion
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.errors import CallFailed, RunStopped
from lukre_lab.relay.provider import Provider
from lukre_lab.relay.rewordings import ANSWER_FORMAT, OUTPUT_LIMIT
from lukre_lab.results.opinion import JudgeRecord, Opinion
from lukre_lab.results.run import RunOptions, Spend
from lukre_lab.results.transcript import Transcript
from lukre_lab.results.trial import Trial
from lukre_lab.stats.summary import judges_words
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import DEFAULT_WIDTH, Models

OUTPUT_TOKENS = 4096  # the answer is a sentence, but reasoning comes out of the same budget
NAME_A_MODEL = "name a model with --judge-model, or judge_model in lab.toml"


class Judging:
    def __init__(self, workspace: Workspace, rubrics: dict[str, Rubric], endpoint: Endpoint) -> None:
        self.endpoint, self.rubrics, self._config = endpoint, rubrics, workspace.config
        self.records = {
            name: JudgeRecord(
                model=endpoint.label,
                rubric=rubric_hash(rubric),
                calibration=stored_calibration(workspace.root, rubric, endpoint.label),
            )
            for name, rubric in rubrics.items()
        }
        self.spend = Spend()  # the judges' share of the provider's budget
        self.stopped_because: str | None = None
        self._panel = Panel(cache_folder() / "judges", [endpoint.label, endpoint.base_url])

    async def opinions(self, provider: Provider, transcript: Transcript, kept: Sequence[Opinion] = ()) -> list[Opinion]:
        """Each judge on each turn that has a reply, unless its opinion is among `kept`. Only SetupError is raised."""
        given = {(opinion.turn, opinion.judge) for opinion in kept}
        asked = await side_by_side(
            self.opinion(provider, rubric, about_turn(rubric, transcript, index, self._config), index)
            for index, turn in enumerate(transcript.turns)
            if turn.reply.strip()
            for rubric in self.rubrics.values()
            if (index, rubric.name) not in given
        )
        return sorted([*kept, *asked], key=lambda opinion: opinion.turn)

    def unjudged(self, trials: Iterable[Trial]) -> list[Trial]:
        return [t for t in trials if not t.retry and any("missing" in judges_words(t, name) for name in self.rubrics)]

    async def judge_all(self, provider: Provider, trials: Iterable[Trial], listener: Listener) -> None:
        """Gives the trials the opinions that they lack."""
        if not (waiting := self.unjudged(trials)):
            return
        listener.working(f"Judging on {self.endpoint.label}", len(waiting))
        remaining = iter(waiting)

        async def work() -> None:
            for trial in remaining:
                trial.opinions = await self.opinions(provider, trial.transcript, trial.opinions)
                listener.step(trial.outcome, self.spend)

        await asyncio.gather(*(work() for _ in range(DEFAULT_WIDTH)))

    async def opinion(self, provider: Provider, rubric: Rubric, question: str, turn: int = 0) -> Opinion:
        return await self._panel.opinion(partial(self._ask, provider), rubric, question, turn)

    async def _ask(self, provider: Provider, instructions: str, question: str) -> str:
        endpoint = provider.endpoint
        tight = endpoint.max_output_tokens
        # Under a tight limit, a rambling reason must not use up the tokens that the verdict needs.
        schema = ruling_schema(longest_reason=tight // 2 if tight else None)
        asked = StructuredQuestion(instructions, question, schema, tight or OUTPUT_TOKENS)
        request = endpoint.dialect.structured_request(endpoint.name, endpoint.provider, asked)
        try:
            exchange = await provider.complete(orjson.dumps(request), rewordings=OUTPUT_LIMIT + ANSWER_FORMAT)
        except CallFailed as failure:
            raise NoAnswer(str(failure)) from None
        except RunStopped as reason:
            self.stopped_because = str(reason)
            raise NoAnswer(str(reason)) from None
        self.spend += Spend.of([exchange.call])
        answer, read = exchange.answer, Reading.of(endpoint.dialect.read_prompt(request), exchange.call.usage.input)
        if not endpoint.is_hosted and (cause := why_cut(read)):
            raise NoAnswer(cause)
        if answer.truncated:
            raise NoAnswer(f"the judge's answer was cut short at {asked.max_output_tokens:,} tokens")
        return answer.text


async def side_by_side(asking: Iterable[Coroutine[Any, Any, Opinion]]) -> list[Opinion]:
    """In the order given. A SetupError cancels the rest and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(opinion) for opinion in asking]
    except* SetupError as errors:
        raise SetupError(f"Judges: {errors.exceptions[0]}") from None
    return [task.result() for task in tasks]


def prepare_judging(workspace: Workspace, models: Models, options: RunOptions, listener: Listener) -> Judging | None:
    """Checks the rubrics, the model's name and its key. Nothing is started yet."""
    model = options.judge_model or workspace.config.judge_model
    if not model:
        if options.judge_base_url:
            raise SetupError(f"The judges have an address but no model: {NAME_A_MODEL}.")
        listener.note(f"Judges skipped: {NAME_A_MODEL}.")
        return None
    rubrics = load_rubrics(workspace.root)
    if not rubrics:
        listener.note(f"Judges skipped: there is no rubric in {FOLDER}/.")
        return None
    return Judging(workspace, rubrics, models.prepare_judge(model, options.judge_base_url, options.base_url))
