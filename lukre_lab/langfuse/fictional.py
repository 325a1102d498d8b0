"""This module masks a conversation, then gives each placeholder a fictional value that the agent can work with."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, product
from typing import Any

from lukre_lab.common.masking import PLACEHOLDER, Mask, Member
from lukre_lab.common.text import fold
from lukre_lab.langfuse.reading import source_of
from lukre_lab.langfuse.rows import all_rows, members_in
from lukre_lab.results.transcript import TurnRecord
from lukre_lab.suite.config import Config

# A placeholder has no gender, so these fit after both "o" and "a".
_NAMES = ("Ariel", "Darci", "Jaci", "Alcione", "Iraci", "Juraci", "Nadir", "Valdeci", "Sasha", "Zuri", "Remi", "Eli")
_SURNAMES = ("Exemplo", "Modelo", "Amostra")
# No area code, CEP or card starts with zeros, and example.com is reserved.
_SHAPES = {
    "PHONE": "(00) 90000-{:04}",
    "CPF": "000.000.000-{:02}",
    "CNPJ": "00.000.000/0000-{:02}",
    "CARD": "0000 0000 0000 {:04}",
    "EMAIL": "pessoa{}@example.com",
    "CEP": "00000-{:03}",
    "ADDRESS": "Rua Exemplo, {}",
    "PIX": "00000000-0000-4000-8000-{:012}",
    "NUMBER": "0000000{:04}",
    "SECRET": "senha{:04}",
    "ACCOUNT": "0000{}-0",
    "PLATE": "AAA0A{:02}",
}
_FIRST_INHERITED = 1_000_000  # clear of the numbers that the mask gives out

Mention = tuple[str, str]  # a trace, or "" for the whole session, and a placeholder in it


@dataclass(frozen=True)
class Fiction:
    """This is a conversation whose real names and numbers were replaced by fictional values."""

    turns: list[TurnRecord]  # with nobody real in them
    members: list[str]
    made_up: list[str]


def fictional(turns: Sequence[TurnRecord], named: Sequence[Member], config: Config, *, digits: bool = True) -> Fiction:
    """Without `digits`, a phone or a document becomes a word, which no grader takes for a figure."""
    turns = _with_session_numbers(turns, config)
    seen = members_in(turns, config)
    in_clear = [Member(name) for name in seen if not PLACEHOLDER.search(name) and not _is_among(name, named)]
    mask, values = Mask([*named, *in_clear]), _FictionalValues(repr([turns, named]), digits=digits)
    # In a masked trace the named members are there already, under their placeholders.
    names = seen if any(map(PLACEHOLDER.search, seen)) else [*(member.name for member in named), *seen]
    people = [values.fill(mask.text(name)) for name in names]
    turns = [_changed(turn, lambda value: _in_texts(mask.value(value), values.fill)) for turn in turns]
    members = list(dict.fromkeys([*members_in(turns, config), *people])) or config.members
    return Fiction(turns, members, list(dict.fromkeys([*members, *values.made_up])))


def _is_among(name: str, named: Sequence[Member]) -> bool:
    """As "Bruno" is among "Ana" and "Bruno Lima"."""
    placeholder = PLACEHOLDER.fullmatch(Mask(named).text(name))
    return placeholder is not None and int(placeholder["number"]) <= len(named)


class _FictionalValues:
    def __init__(self, avoiding: str, *, digits: bool) -> None:
        self._shapes = _SHAPES if digits else {kind: f"[{kind}]" for kind in _SHAPES}
        real = set(re.findall(r"\w+", fold(avoiding)))
        self._names = _names([name for name in _NAMES if fold(name) not in real])
        self._values: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    @property
    def made_up(self) -> list[str]:
        return list(self._values.values())

    def fill(self, text: str) -> str:
        return PLACEHOLDER.sub(self._value, text)

    def _value(self, match: re.Match[str]) -> str:
        placeholder, kind = match[0], match["kind"]
        if placeholder not in self._values:
            self._counts[kind] += 1
            shape = self._shapes.get(kind, placeholder)
            self._values[placeholder] = next(self._names) if kind == "NAME" else shape.format(self._counts[kind])
        return self._values[placeholder]


def _names(first: Sequence[str]) -> Iterator[str]:
    full = (f"{name} {surname}" for surname, name in product(_SURNAMES, first))
    return chain(first, full, (f"Pessoa {number}" for number in count(1)))


def _with_session_numbers(turns: Sequence[TurnRecord], config: Config) -> list[TurnRecord]:
    """`[NAME_3]` of two traces is one person only if a member, or if both traces show it in the same row."""
    # The mask numbers members first, so every number up to a known member's is a member's.
    known = filter(None, map(PLACEHOLDER.fullmatch, members_in(turns, config)))
    members = max((int(match["number"]) for match in known), default=0)
    members = max(members, *(source_of(turn).household_size for turn in turns))
    same_as: dict[Mention, Mention] = {}
    numbers: dict[Mention, int] = {}

    def identity(trace_id: str, match: re.Match[str]) -> Mention:
        is_member = match["kind"] in ("NAME", "PHONE") and int(match["number"]) <= members
        mention = ("" if is_member else trace_id, match[0])
        while mention in same_as:
            mention = same_as[mention]
        return mention

    cells: dict[tuple[str, ...], list[tuple[str, re.Match[str]]]] = {}
    for turn, call, row in all_rows(turns, config):
        tool = config.promote.tools[call.name]
        for column, cell in row.items():
            here = [(source_of(turn).trace_id, match) for match in PLACEHOLDER.finditer(str(cell))]
            shape = PLACEHOLDER.sub(r"[\g<kind>]", str(cell))
            place = (tool.table, str(row[config.tables[tool.table].key]), column, shape)
            if not (tool.does == "update" and column in call.arguments):
                for before, now in zip(cells.get(place, ()), here, strict=False):
                    if (old := identity(*before)) != (new := identity(*now)):
                        same_as[new] = old
            cells[place] = here

    def renumbered(turn: TurnRecord) -> TurnRecord:
        def renumber(match: re.Match[str]) -> str:
            new = numbers.setdefault(identity(source_of(turn).trace_id, match), _FIRST_INHERITED + len(numbers))
            return f"[{match['kind']}_{new}]"

        return _changed(turn, lambda value: _in_texts(value, lambda text: PLACEHOLDER.sub(renumber, text)))

    return [renumbered(turn) for turn in turns]


def _changed(turn: TurnRecord, change: Callable[[Any], Any]) -> TurnRecord:
    calls = [
        c.model_copy(update={"arguments": change(c.arguments), "result": change(c.result)}) for c in turn.tool_calls
    ]
    texts = {name: change(getattr(turn, name)) for name in ("member", "said", "reply")}
    unanswered = turn.unanswered and turn.unanswered.model_copy(update={"reason": change(turn.unanswered.reason)})
    model_calls = [c.model_copy(update={"error": change(c.error)}) if c.error else c for c in turn.model_calls]
    source = source_of(turn).model_copy(update={"reviews": change(source_of(turn).reviews)})
    parts = {"tool_calls": calls, "model_calls": model_calls, "unanswered": unanswered, "source": source}
    return turn.model_copy(update=texts | parts)


def _in_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _in_texts(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_in_texts(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
