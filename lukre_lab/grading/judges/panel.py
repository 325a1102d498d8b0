"""Puts questions to the judges' model, each distinct one once."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lukre_lab.common.digest import digest
from lukre_lab.grading.judges.questions import Ruling, instructions, rubric_hash
from lukre_lab.grading.judges.rubrics import Rubric
from lukre_lab.grading.judges.rulings import read_ruling
from lukre_lab.results.lines import replace_file
from lukre_lab.results.opinion import Opinion

MAX_QUESTION_CHARACTERS = 1_000_000

Ask = Callable[[str, str], Awaitable[str]]  # instructions, question -> the model's answer


class NoAnswer(Exception):
    """The judge's failure, which is neither a pass nor the agent's fault."""


@dataclass
class _Flight:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    result: Ruling | NoAnswer | None = None


class Panel:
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
