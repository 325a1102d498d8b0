"""Checks that the profile's text reached the model. Hermes drops or cuts it without a word to the member."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from lukre_lab.relay.dialects.base import Prompt
from lukre_lab.stack.profile import Profile

_BLOCKED = re.compile(r"\[BLOCKED: SOUL\.md [^(]*\(([^)]*)\)")
_TRUNCATED = re.compile(r"\[\.\.\.truncated SOUL\.md: kept (\d+)\+(\d+) of (\d+) chars")


def missing_text(profile: Profile, prompt: Prompt, suspect_line: int) -> list[str]:
    """Each part of the profile that the model did not get whole, with its place and the cause."""
    shown, soul = text_of([prompt.instructions, prompt.messages]), profile.files["SOUL.md"]
    faults = []
    if soul.strip() not in shown:
        faults.append(f"{profile.folder / 'SOUL.md'}:{_why_soul_is_missing(soul, shown, suspect_line)}")
    if name := profile.settings.get("prefill_messages_file"):
        for number, message in enumerate(json.loads(profile.files[name]), 1):
            if isinstance(text := message.get("content"), str) and text.strip() not in shown:
                faults.append(f"{profile.folder / name}: Hermes did not send the model message {number} of this file.")
    return faults


def text_of(value: Any) -> str:
    """The words of a prompt's part, in any wire format."""
    return "\n".join(_texts(value))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for part in value for text in _texts(part))
    elif isinstance(value, dict):
        yield from _texts([value.get(key) for key in ("content", "text", "output")])


def _why_soul_is_missing(soul: str, shown: str, suspect_line: int) -> str:
    def line_at(position: int) -> int:
        return soul.count("\n", 0, position) + 1

    if blocked := _BLOCKED.search(shown):
        dropped = "Hermes dropped this whole file, taking it for a prompt injection"
        if not (code := re.search(r"U\+([0-9A-F]{4,6})", blocked[1])):
            return f"{suspect_line}: {dropped} ({blocked[1]}). Reword this line."
        character = chr(int(code[1], 16))
        where = ", as emoji such as a family do" if character == "\u200d" else ""
        name = f"{code[0]} {unicodedata.name(character, '')}"
        return f"{line_at(soul.find(character))}: {dropped}: this line holds the invisible {name}{where}. Remove it."
    if cut := _TRUNCATED.search(shown):
        head, tail, whole = map(int, cut.groups())
        start = len(soul) - len(soul.lstrip())
        return (
            f"{line_at(start + head)}: Hermes cut the middle out of this file, from here to line "
            f"{line_at(start + whole - tail)}, keeping {head + tail:,} of {whole:,} characters. "
            f"Shorten it, or set context_file_max_chars to {whole} or more in the profile's config.yaml."
        )
    return "1: Hermes did not send the model this file's text as it is written."
