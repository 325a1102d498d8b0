"""A sketch is a case on its way in: what a reader has gathered, with the places that it came from."""

import re
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

from lukre_lab.common.text import fold
from lukre_lab.suite.problems import Problems

MAX_CASES = 100_000
MAX_PATTERN = 1_000
UNNAMED_MEMBER = "User"


class Origin(NamedTuple):
    """This is a line of a file, or a row of a sheet."""

    file: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def report(self, problems: Problems, cause: str) -> None:
        problems.add(self.file, self.line, cause)

    def left(self, cause: str, text: str = "") -> "LeftOver":
        return LeftOver(self.file, self.line, cause, text)


@dataclass(frozen=True)
class LeftOver:
    """This was not carried over, or means something else now. `text` is what the file held."""

    file: str
    line: int | None
    cause: str
    text: str = ""

    @property
    def place(self) -> str:
        return str(Origin(self.file, self.line))


@dataclass
class TurnSketch:
    """`reply` holds the lists under `expect.reply`, by key."""

    origin: Origin
    say: str
    member: str = ""
    today: str = ""
    answer: str = ""
    tools: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    reply: dict[str, list[str]] = field(default_factory=dict)
    rubric: list[str] = field(default_factory=list)

    def expect(self, key: str, values: list[str]) -> None:
        if values:
            self.reply.setdefault(key, []).extend(values)

    def written(self) -> dict[str, Any]:
        called, forbidden = _distinct(self.tools), _distinct(self.forbidden)
        tools = _filled({"called": called, "forbidden": forbidden}) if forbidden else called
        reply = {key: _distinct(values) for key, values in sorted(self.reply.items())}
        turn = {"from": self.member, "today": self.today, "expect": _filled({"tools": tools, "reply": reply})}
        return {"say": self.say, **_filled({**turn, "reference": _filled({"reply": self.answer})})}

    def criteria(self) -> list[str]:
        return self.rubric + ([f"The reply agrees with this answer: {self.answer}"] if self.answer else [])


@dataclass
class Sketch:
    """`name` is the id or the description that the file gave, if any."""

    name: str
    turns: list[TurnSketch] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_over: list[LeftOver] = field(default_factory=list)

    @property
    def is_draft(self) -> bool:
        checks = any(turn.tools or turn.reply.keys() - {"excludes"} for turn in self.turns)
        return not checks and "restraint" not in self.tags

    @property
    def label(self) -> str:
        """A case with no name is named by its message and not by its row, so that added rows rename nothing."""
        said = self.name or self.turns[0].say
        if self.name and 0 < len(plain := slug(said, 81)) < 80:
            return plain
        return f"{slug(said, 40)}-{sha256(said.encode(errors='replace')).hexdigest()[:6]}".lstrip("-")

    def written(self, case_id: str, source: str) -> dict[str, Any]:
        members = _distinct([turn.member or UNNAMED_MEMBER for turn in self.turns])
        rubric = [
            f"Turn {number}: {text}" if len(self.turns) > 1 else text
            for number, turn in enumerate(self.turns, 1)
            for text in turn.criteria()
        ]
        turns = [turn.written() for turn in self.turns]
        if members == [UNNAMED_MEMBER] and not any(turn.member for turn in self.turns):
            members = []
        for turn in turns if len(members) > 1 else ():
            turn.setdefault("from", UNNAMED_MEMBER)
        case = {"id": case_id, "status": "draft" if self.is_draft else "", "source": source}
        about = {"tags": _distinct(self.tags), "note": "\n".join(_distinct(self.notes)), "rubric": "\n".join(rubric)}
        return _filled({**case, **about, "members": members, "turns": turns})


@dataclass
class Batch:
    """These are the cases of one file or sheet, with what is left over of it as a whole."""

    name: str
    cases: list[Sketch] = field(default_factory=list)
    left_over: list[LeftOver] = field(default_factory=list)


def slug(text: str, most: int) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", fold(text[:400])))[:most].strip("-")


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))


def _filled(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value}
