"""This module copies a value at a bounded cost, and later takes attachments and secrets out of the copy."""

import math
import re
from collections.abc import Mapping
from sys import getsizeof
from typing import Any

MAX_CHARACTERS = 20_000
MAX_ITEMS = 100
MAX_DEPTH = 8
SHORT = 100  # texts up to this length stay whole, so a long value does not cost its neighbours their names
ITEM_BYTES = 200
ATTACHMENT = "[attachment]"
ATTACHMENT_PARTS = ("image", "image_url", "input_image", "input_audio", "input_file", "video_url")
HIDDEN = "[hidden]"
SECRET_NAMES = ("_SECRET", "_TOKEN", "_KEY", "_PASSWORD")
MIN_SECRET_LENGTH = 8  # below it, a value such as "none" would be hidden in every text
CUT = "…[cut "
ATTACHMENTS = re.compile(
    r"""
      data:(?:image|audio|video|application|text)/[\w.+-]{1,80}(?:;[\w=.-]{1,40}){0,4},[^\s"'\\)…]*
    | MEDIA:[ ]?[/~][^\s"'\\…]*
    | \[The\ user\ sent\ an\ image~.*?(?:~\]|(?=…\[cut\ )|\Z)      # with a model's description of it
    | \[(?:The\ user\ sent|User\ sent|Image\ attached)[^\]…]*\]?
    | \[Content\ of\ [^\]\n]{1,255}\]:.*                           # a document's text, whose end nothing marks
    | (?<![\w/.~-])[\w/.~-]*/(?:cache/(?:images|audio|videos|documents)|(?:image|audio|video|document)_cache)/
      [^\s"'\\…]*
    """,
    re.VERBOSE | re.DOTALL,
)
# Looking for these is a hundred times quicker than the pattern, which holds the interpreter's lock.
ATTACHMENT_SIGNS = ("data:", "MEDIA:", "ser sent", "[Image attached", "[Content of ", "cache/")


def cut_mark(count: int, unit: str = "characters") -> str:
    return f"…[cut {count} {unit}]"


class Snapshot:
    """A snapshot is a bounded copy of a value. `size` is an upper estimate of the memory that it holds."""

    __slots__ = ("_characters", "_items", "size", "value")

    def __init__(self, original: object) -> None:
        self._characters, self._items, self.size = MAX_CHARACTERS, MAX_ITEMS, ITEM_BYTES
        self.value = self._copy(original, 0)
        self.size += (MAX_ITEMS - self._items) * ITEM_BYTES

    def _text(self, text: str) -> str:
        if len(text) > SHORT:
            room = max(self._characters, SHORT)
            self._characters -= len(text)
            if len(text) > room:
                text = text[:room] + cut_mark(len(text) - room)
        self.size += getsizeof(text)
        return text

    def _copy(self, value: object, depth: int) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return ATTACHMENT if value.get("type") in ATTACHMENT_PARTS else self._mapping(value, depth)
        if isinstance(value, (list, tuple)):
            return self._sequence(value, depth)
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if value is None or (isinstance(value, int) and value.bit_length() < 256):
            return value
        return f"[{type(value).__name__}]"

    def _mapping(self, mapping: dict[Any, Any], depth: int) -> dict[str, Any]:
        copy: dict[str, Any] = {}
        for key, item in mapping.items():
            if not self._items or depth == MAX_DEPTH:
                copy["…"] = cut_mark(len(mapping) - len(copy), "items")
                break
            self._items -= 1
            copy[self._text(str(key))] = self._copy(item, depth + 1)
        return copy

    def _sequence(self, sequence: list[Any] | tuple[Any, ...], depth: int) -> list[Any]:
        copy: list[Any] = []
        for item in sequence:
            if not self._items or depth == MAX_DEPTH:
                copy.append(cut_mark(len(sequence) - len(copy), "items"))
                break
            self._items -= 1
            copy.append(self._copy(item, depth + 1))
        return copy


def text_of(content: object) -> Snapshot:
    """A message is text, or a list of parts of which only the text is kept."""
    if isinstance(content, list):
        parts = Snapshot(content).value
        content = "\n".join(str(part.get("text", ATTACHMENT)) if isinstance(part, dict) else part for part in parts)
        joined = Snapshot("")
        joined.value, joined.size = content, getsizeof(content)  # each part has its own cut mark already
        return joined
    return Snapshot(content if isinstance(content, str) else "")


class Scrubber:
    """The scrubber removes attachments and secrets from a copied value."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        secrets = {
            value
            for name, value in environment.items()
            if name.endswith(SECRET_NAMES) and len(value) >= (1 if name.startswith("LUKRE_") else MIN_SECRET_LENGTH)
        }
        self._secrets = sorted(secrets, key=len, reverse=True)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return {self._text(key): self(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        return value

    def _text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        *heads, rest = text.split(CUT)
        text = CUT.join([*map(self._without_half_a_secret, heads), rest])
        if any(sign in text for sign in ATTACHMENT_SIGNS):
            text = ATTACHMENTS.sub(ATTACHMENT, text)
        return text

    def _without_half_a_secret(self, head: str) -> str:
        for secret in self._secrets:
            for length in range(len(secret) - 1, 3, -1):
                if head.endswith(secret[:length]):
                    return head[:-length] + HIDDEN
        return head
