"""A panel puts the rubrics' questions to the judges' model, and caches each answer."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import orjson

from lukre_lab.concurrency import side_by_side
from lukre_lab.errors import InputError, LabError
from lukre_lab.judges.calibration import stored_calibration
from lukre_lab.judges.questions import Ruling, about_turn, instructions, read_ruling, rubric_hash, ruling_schema
from lukre_lab.judges.rubrics import FOLDER, Rubric, load_rubrics
from lukre_lab.models.catalog import WIDEST, Models
from lukre_lab.models.dialects import StructuredQuestion
from lukre_lab.models.endpoint import JUDGE_KEY_VARIABLE, Endpoint
from lukre_lab.models.provider import Provider
from lukre_lab.models.refusals import ANSWER_FORMAT, OUTPUT_LIMIT, CallFailed, RunStopped
from lukre_lab.models.truncation import Reading, why_cut
from lukre_lab.progress import Progress
from lukre_lab.results.blobs import replace_file
from lukre_lab.results.record import RunOptions, Spend
from lukre_lab.results.transcript import Transcript
from lukre_lab.results.trial import CASE_JUDGE, JudgeRecord, Opinion, Trial
from lukre_lab.suite.case import Case
from lukre_lab.suite.digest import digest
from lukre_lab.suite.files import cache_folder
from lukre_lab.suite.workspace import Workspace

MAX_QUESTION_CHARACTERS = 1_000_000

Ask = Callable[[str, str], Awaitable[str]]  # instructions, question -> the model's answer
OUTPUT_TOKENS = 4096  # the answer is a sentence, but reasoning comes out of the same budget
CASE_RUBRIC = Rubric(CASE_JUDGE, "Each case gives its own.", sees_tool_results=True, sees_row_changes=True)
NAME_A_MODEL = "name a model with --judge-model, or judge_model in lab.toml"


class NoAnswer(Exception):
    """The judge gave no usable answer, which counts neither for nor against the agent."""


@dataclass
class _Flight:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    result: Ruling | NoAnswer | None = None


class OpinionCache:
    """This caches a judge's rulings, so that the same question is paid for only once."""

    def __init__(self, cache: Path, model: object) -> None:
        """`model` is a JSON value that tells this model from any other."""
        self._cache, self._model = cache, model
        self._flights: dict[str, _Flight] = {}

    async def opinion(self, ask: Ask, rubric: Rubric, question: str, turn: int = 0) -> Opinion:
        key = digest([self._model, rubric_hash(rubric), question])
        flight = self._flights.setdefault(key, _Flight())
        async with flight.lock:
            if flight.result is None:
                try:
                    flight.result = await self._ruling(ask, rubric, question, self._cache / key[:2] / f"{key}.json")
                except NoAnswer as failure:
                    flight.result = failure
                del self._flights[key]
        if isinstance(flight.result, NoAnswer):
            return Opinion(judge=rubric.name, turn=turn, outcome="error", reason=str(flight.result))
        return Opinion(judge=rubric.name, turn=turn, outcome=flight.result.verdict, reason=flight.result.reason)

    async def _ruling(self, ask: Ask, rubric: Rubric, question: str, file: Path) -> Ruling:
        if cached := _cached(file):
            return cached
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise NoAnswer(f"the conversation is over a judge's limit of {MAX_QUESTION_CHARACTERS:,} characters")
        answer = await ask(instructions(rubric), question)
        try:
            ruling = read_ruling(answer, question)
            stored = ruling.model_dump_json().encode()
        except ValueError as cause:
            raise NoAnswer(f"the judge's answer is unreadable, since {cause}: {answer[:200]!r}") from None
        with suppress(OSError):  # a cache that cannot be written must not lose an answer that was paid for
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.parent.mkdir(exist_ok=True)
            replace_file(file, [stored])
        return ruling


def _cached(file: Path) -> Ruling | None:
    try:
        return Ruling.model_validate_json(file.read_bytes())
    except (OSError, ValueError):
        return None


class Panel:
    """A panel is the judges of a run, with the model that answers for them."""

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
        self._cache = OpinionCache(cache_folder() / "judges", [endpoint.label, endpoint.base_url])

    async def opinions(
        self, provider: Provider, transcript: Transcript, kept: Sequence[Opinion] = (), own_rubric: str = ""
    ) -> list[Opinion]:
        """Each judge on each turn that has a reply, unless its opinion is among `kept`. Only LabError is raised."""
        replies = [index for index, turn in enumerate(transcript.turns) if turn.reply.strip()]
        due = [(index, rubric) for index in replies for rubric in self.rubrics.values() if rubric.name != CASE_JUDGE]
        due += [(index, replace(CASE_RUBRIC, text=own_rubric)) for index in replies[-1:] if own_rubric]
        given = {(opinion.turn, opinion.judge) for opinion in kept}
        questions = [
            (rubric, about_turn(rubric, transcript, index, self._config), index)
            for index, rubric in due
            if (index, rubric.name) not in given
        ]
        asked = await side_by_side(questions, lambda question: self.opinion(provider, *question))
        return sorted([*kept, *asked], key=lambda opinion: opinion.turn)

    def unjudged(self, trials: Iterable[Trial]) -> list[Trial]:
        return [t for t in trials if not t.retry and any("missing" in t.rulings(name) for name in self.rubrics)]

    async def judge_all(self, provider: Provider, trials: Iterable[Trial], progress: Progress) -> None:
        """Gives the trials the opinions that they lack."""
        if not (waiting := self.unjudged(trials)):
            return
        progress.working(f"Judging on {self.endpoint.label}", len(waiting))

        async def judge(trial: Trial) -> None:
            trial.opinions = await self.opinions(provider, trial.transcript, trial.opinions, trial.rubric)
            progress.step(trial.outcome, self.spend)

        await side_by_side(waiting, judge, WIDEST)

    async def opinion(self, provider: Provider, rubric: Rubric, question: str, turn: int = 0) -> Opinion:
        try:
            return await self._cache.opinion(partial(self._ask, provider), rubric, question, turn)
        except LabError as error:
            raise type(error)(f"Judges: {error}") from None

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


def prepare_panel(
    workspace: Workspace, models: Models, options: RunOptions, progress: Progress, cases: Iterable[Case] = ()
) -> Panel | None:
    """Checks the rubrics, the model's name and its key. Nothing is started yet."""
    model = options.judge_model or workspace.config.judge_model
    if not model:
        if options.judge_base_url:
            raise InputError(f"The judges have an address but no model: {NAME_A_MODEL}.")
        progress.note(f"Judges skipped: {NAME_A_MODEL}.")
        return None
    rubrics = load_rubrics(workspace.root) | ({CASE_JUDGE: CASE_RUBRIC} if any(case.rubric for case in cases) else {})
    if not rubrics:
        progress.note(f"Judges skipped: there is no rubric in {FOLDER}/.")
        return None
    return Panel(
        workspace, rubrics, models.prepare_beside(model, options.judge_base_url, options.base_url, JUDGE_KEY_VARIABLE)
    )
