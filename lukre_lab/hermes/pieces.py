"""This module cuts a profile's files into the pieces that can be changed or left out one by one."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

HEADING = re.compile(r"(#{1,6}) ")
_OPENS_A_PIECE = re.compile(r"#{1,6} |[-*+•] |\d+[.)] ")
_ENDS_A_SENTENCE = re.compile(r"""[.!?:]["'”)*_`]*$""")
_FENCE = re.compile(r" {0,3}(```|~~~)")
_BETWEEN_MESSAGES = re.compile(r"[\s,\[]*")


class Piece(NamedTuple):
    """A piece is a paragraph or an example turn."""

    line: int
    text: str  # as it is written, with the blank lines after it
    lines: tuple[str, ...]  # as it is compared and shown


def paragraphs(text: str) -> list[Piece]:
    """A heading, a list's item with all that is indented under it, and a line after a full stop each begin one."""
    groups: list[tuple[int, list[str]]] = []
    closing, last = "", ""
    for number, line in enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), 1):
        is_new = _OPENS_A_PIECE.match(line) or not last or HEADING.match(last) or _ENDS_A_SENTENCE.search(last)
        if not groups or (is_new and not closing and not line[0].isspace() and any(map(str.strip, groups[-1][1]))):
            groups.append((number, []))
        groups[-1][1].append(line)
        last = line.strip()
        if closing:
            closing, last = ("", "") if last.startswith(closing) else (closing, last)
        elif fence := _FENCE.match(line) or (number == 1 and re.match("(---)$", last)):  # or a skill's front matter
            closing = fence[1]
    pieces = (Piece(at, "".join(lines), tuple(filter(None, map(str.rstrip, lines)))) for at, lines in groups)
    return [piece for piece in pieces if piece.lines]


def joined_paragraphs(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text.removesuffix("\n") + "\n" for piece in pieces)


def example_turns(text: str) -> list[Piece]:
    """Each begins with a member's message, so any choice of them keeps tool calls with their results."""
    turns: list[tuple[int, int, list[Any]]] = []
    end, decoder = 0, json.JSONDecoder()
    for _ in json.loads(text or "[]"):
        start = next(_BETWEEN_MESSAGES.finditer(text, end)).end()
        message, end = decoder.raw_decode(text, start)
        first, _, messages = turns.pop() if turns and message["role"] != "user" else (start, end, [])
        turns.append((first, end, [*messages, message]))
    return [
        Piece(text.count("\n", 0, start) + 1, text[start:end], tuple(map(_shown, messages)))
        for start, end, messages in turns
    ]


def joined_examples(pieces: Iterable[Piece]) -> str:
    return "[\n" + ",\n".join(f"  {piece.text}" for piece in pieces) + "\n]\n"


def _shown(message: Mapping[str, Any]) -> str:
    rest = {key: value for key, value in message.items() if key != "role" and value}
    is_plain = rest.keys() == {"content"} and isinstance(rest["content"], str) and "\n" not in rest["content"]
    return f"{message['role']}: {rest['content'] if is_plain else json.dumps(rest, ensure_ascii=False, sort_keys=True)}"


def skills_in(files: Iterable[str]) -> dict[str, list[str]]:
    """Returns the files under skills/, by the folder of the skill that they belong to."""
    paths = [PurePosixPath(name) for name in files if name.startswith("skills/")]
    folders = {path.parent for path in paths if path.name == "SKILL.md"}
    skills: dict[str, list[str]] = {}
    for path in paths:
        skills.setdefault(str(next((f for f in path.parents if f in folders), path)), []).append(str(path))
    return skills
