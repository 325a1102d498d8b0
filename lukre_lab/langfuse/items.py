"""This module turns a case into a dataset item, and back. The item's input is the conversation."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import orjson

from lukre_lab.common.masking import Mask
from lukre_lab.common.text import fold
from lukre_lab.errors import InputError, LabError
from lukre_lab.langfuse.masking import mask_for, sent_id
from lukre_lab.suite.attachments import BY_HASH, NONE_AT_HAND, Finder, among
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config
from lukre_lab.suite.digest import digest
from lukre_lab.suite.loading import case_from_data
from lukre_lab.suite.written import WrittenExpect, case_to_data

LAB = "lab"  # the key of an item's metadata that is ours
FOREIGN_JOURNEY = "made in Langfuse"  # such a case has the id of its item
MAX_ITEM_BYTES = 4_000_000  # Langfuse takes requests of 4.5 MB

_TRACE_LINK = re.compile(r"https?://[^\s@?#]+/traces/(?P<id>[\w-]+)")
_CONVERSATION = ("today", "members", "given", "chat", "history")
_LABELS = ("tags", "note", "rubric", "source", "fictional")
_MARKS = ("written", "archived")
# Langfuse drops control characters, so they travel as the escape symbol and their code.
_DROPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u241b]")
_ESCAPED = re.compile("\u241b(00[0-9a-f]{2}|241b)")


@dataclass(frozen=True)
class Item:
    """An item is one entry of a Langfuse dataset, which holds one case."""

    id: str
    dataset: str
    input: Any
    expected_output: Any
    metadata: Any
    source_trace_id: str | None = None
    archived: bool = False

    @property
    def lab(self) -> dict[str, Any]:
        lab = self.metadata.get(LAB) if isinstance(self.metadata, dict) else None
        return lab if isinstance(lab, dict) else {}

    @property
    def made_by_lab(self) -> bool:
        """A copy made in Langfuse has our metadata under another id."""
        return self.id == item_id_of(self.dataset, _unescaped(str(self.lab.get("case"))))

    @property
    def case_id(self) -> str:
        return str(_unescaped(self.lab["case"])) if self.made_by_lab else self.id

    @property
    def labels(self) -> list[str]:
        """Its journey and tags."""
        tags = self.lab.get("tags")
        journey = self.lab.get("journey") if self.made_by_lab else FOREIGN_JOURNEY
        return [str(label) for label in (journey, *(tags if isinstance(tags, list) else ()))]

    @property
    def content_hash(self) -> str:
        return digest([self.input, self.expected_output, {k: v for k, v in self.lab.items() if k not in _MARKS}])

    @property
    def untouched(self) -> bool:
        """Still as the lab left it. Metadata beside ours is other people's, and does not count."""
        marks = (self.lab.get("written"), bool(self.lab.get("archived")))
        return self.made_by_lab and marks == (self.content_hash, self.archived)


def item_id_of(dataset: str, case_id: str) -> str:
    """Ids are unique in a project, so they cover the dataset's name."""
    readable = re.sub(r"[^a-z0-9]+", "-", fold(case_id)).strip("-")[:60]
    return f"{readable}-{digest([dataset, case_id])[:12]}"


def item_of(case: Case, dataset: str, config: Config) -> Item:
    """Masked, unless the case is synthetic."""
    if mask := mask_for(case):
        case = _masked(case, mask, config)
    data = _each_text(case_to_data(case), lambda text: _DROPPED.sub(lambda c: f"\u241b{ord(c[0]):04x}", text))
    turns = data["turns"]
    expects = [turn.pop("expect", {}) for turn in turns]
    references = [turn.pop("reference", None) for turn in turns]
    lab = {"case": data["id"], "journey": case.journey, **_only(data, _LABELS)}
    if any(references):
        lab["references"] = references
    if any(wrong := [turn.pop("wrong", {}) for turn in turns]):
        lab["wrong"] = wrong
    if len(case.given) > 1:  # Langfuse reorders keys, and one table's rows may point to another's
        lab["tables"] = list(case.given)
    trace = _TRACE_LINK.fullmatch(case.source)
    item = Item(
        id=item_id_of(dataset, case.id),
        dataset=dataset,
        input=_only(data, _CONVERSATION) | {"turns": turns},
        expected_output=expects[0] if len(expects) == 1 and expects[0] else {"turns": expects},
        metadata={LAB: lab},
        source_trace_id=trace["id"] if trace else None,
    )
    lab["written"] = item.content_hash
    if len(orjson.dumps(item)) > MAX_ITEM_BYTES:
        raise InputError(f"case {case.id}: larger than the {MAX_ITEM_BYTES:,} bytes that a dataset's item can hold")
    return item


def case_of(item: Item, config: Config, link: Callable[[str], str], attachments: Finder = NONE_AT_HAND) -> Case:
    """`link` makes the address of a page of the project. Raises InputError, which names the item."""
    where = f"dataset {item.dataset}, item {item.id}"
    lab = _unescaped(item.lab)
    labels = {"id": item.case_id, **_only(lab, _LABELS)}
    if item.source_trace_id and not item.made_by_lab:
        labels["source"] = link(f"traces/{item.source_trace_id}")
    journey = str(lab.get("journey", FOREIGN_JOURNEY)) if item.made_by_lab else FOREIGN_JOURNEY

    def load(data: dict[str, Any]) -> Case:
        return case_from_data(data | labels, config, where=where, journey=journey, attachments=attachments)

    try:
        data = _conversation(_unescaped(item.input), lab, where)
        if _is_draft(item):
            return load(data | {"status": "draft"})
    except LabError:
        if not (_is_draft(item) or (item.source_trace_id and not item.made_by_lab)):  # such as a tool call's span
            raise
        # A draft never runs, so what is wrong with it must not stop the others.
        return load({"status": "draft", "turns": [{"say": "(an input that the lab cannot read)"}]})
    turns = data["turns"]
    expects = _expects(_unescaped(item.expected_output), len(turns), where)
    references, wrong = (
        kept if isinstance(kept := lab.get(key), list) and len(kept) == len(turns) else [None] * len(turns)
        for key in ("references", "wrong")
    )
    data["turns"] = [
        turn | {"expect": expect, "reference": reference, "wrong": agents or {}}
        for turn, expect, reference, agents in zip(turns, expects, references, wrong, strict=True)
    ]
    return load(data)


def _masked(case: Case, mask: Mask, config: Config) -> Case:
    data = mask.value(case_to_data(case) | {"journey": case.journey})
    where = f"case {case.id}, once masked"
    if not isinstance(data, dict):
        raise InputError(f"{where}: nothing is left of it")
    data["id"] = sent_id(case)
    if _TRACE_LINK.fullmatch(case.source):
        data["source"] = case.source
    journey = data.pop("journey")
    for written, turn in zip(data["turns"], case.turns, strict=True):  # a hash may look like a secret
        written.update({"attach": BY_HASH + turn.attachment.sha256} if turn.attachment else {})
    return case_from_data(data, config, where=where, journey=journey, attachments=among(lambda: case.attachments))


def _is_draft(item: Item) -> bool:
    """Langfuse fills the expected output of an item made from a trace with what the agent said: no expectation."""
    expected = item.expected_output
    if item.made_by_lab:
        return expected in (None, "", {}, [])
    if not isinstance(expected, dict) or "role" in expected:
        return True
    ours = ["turns", *(field.alias or name for name, field in WrittenExpect.model_fields.items())]
    return not any(get_close_matches(key, ours, cutoff=0.85) for key in expected)  # a misspelt key is a problem


def _conversation(given: Any, lab: dict[str, Any], where: str) -> dict[str, Any]:
    if not (isinstance(given, dict) and "turns" in given):
        return {"turns": [{"say": _message(given, where)}]}
    if not isinstance(given["turns"], list) or not all(isinstance(turn, dict) for turn in given["turns"]):
        raise InputError(f'{where}: input: turns must be a list such as [{{"say": "gastei 45,90 no mercado"}}]')
    tables, order = given.get("given"), lab.get("tables")
    if isinstance(tables, dict) and isinstance(order, list):
        return given | {"given": _only(tables, tuple(map(str, order))) | tables}
    return dict(given)


def _message(given: Any, where: str) -> object:
    """A number is a message too: Langfuse parses the text `90`."""
    match given:
        case str() | int() | float():
            return given
        case {"messages": [*messages]} | [*messages]:
            said = [m for m in messages if not (isinstance(m, dict) and m.get("role") in ("system", "developer"))]
            if len(said) == 1:
                return _message(said[0], where)
        case {"content": content} if given.get("role", "user") == "user":
            return _message(content, where)
        case {"type": "text", "text": str(text)}:
            return text
    raise InputError(
        f'{where}: input must be one message, as text or as {{"role": "user", "content": ...}}, '
        'or a conversation, as {"turns": [{"say": ...}, ...]}'
    )


def _expects(expected: Any, turns: int, where: str) -> list[Any]:
    if not isinstance(expected, dict):
        raise InputError(
            f"{where}: expected output must be a JSON object in the form of a case's `expect`, such as "
            '{"tools": ["create_transaction"], "reply": {"numbers": ["45,90"]}}'
        )
    expects = expected["turns"] if expected.keys() == {"turns"} else [expected]
    if not isinstance(expects, list) or len(expects) != turns:
        raise InputError(
            f'{where}: expected output must be {{"turns": [...]}}, with an entry for each of {turns} turns'
        )
    return expects


def _only(data: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: data[key] for key in keys if key in data}


def _unescaped(value: Any) -> Any:
    return _each_text(value, lambda text: _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text))


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _each_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_each_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
