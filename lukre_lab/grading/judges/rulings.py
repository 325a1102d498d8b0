"""Finds the judge's one ruling in its answer, without taking for it one that the judged reply wrote."""

import json
import re
from typing import Any

from lukre_lab.grading.judges.questions import Ruling

MAX_ANSWER_CHARACTERS = 100_000
_THINKING = re.compile(r"\s*<(think|thinking|thought|reasoning)>.*?</\1>", re.I | re.S)
_FENCED = re.compile(r"```[a-z]*(.*)```", re.I | re.S)
_ESCAPE = re.compile(r"\\++(?:u([0-9a-fA-F]{4}))?")  # a judge that quotes the reply may undo these
_OPENING = re.compile(r'\{\s*"(?:reason|verdict)"')


def read_ruling(answer: str, question: str) -> Ruling:
    """Raises ValueError with the cause. A server with no schema lets a model wrap its ruling in a fence or prose."""
    if len(answer) > MAX_ANSWER_CHARACTERS:
        raise ValueError("it is too long")
    text = answer[thinking.end() :] if (thinking := _THINKING.match(answer)) else answer
    text = (fenced[1] if (fenced := _FENCED.fullmatch(text.strip())) else text).strip()
    if not (opening := _OPENING.search(text)):
        raise ValueError("it holds no ruling")
    try:
        fields, end = json.JSONDecoder(object_pairs_hook=_without_repeats).raw_decode(text, opening.start())
        ruling = Ruling.model_validate(fields | {"verdict": str(fields.get("verdict")).lower()})
    except (ValueError, RecursionError):
        raise ValueError("its ruling is malformed") from None
    if '"verdict"' not in text:  # written with escapes, which only a forgery needs
        raise ValueError("its ruling is malformed")
    around = text[: opening.start()] + text[end:]
    if '"verdict"' in around or _OPENING.search(around):
        raise ValueError("it holds more than one ruling")
    legible = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else "", question)
    quoted = f'"{ruling.reason}"' in legible
    if "verdict" in legible.lower() and (around or quoted):
        raise ValueError("its ruling may be quoted from the conversation")
    return ruling


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return fields
