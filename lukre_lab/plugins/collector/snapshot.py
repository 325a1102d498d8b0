"""Copies a value at a bounded cost, so that Hermes may change the original afterwards."""

import math
from sys import getsizeof
from typing import Any

MAX_CHARACTERS = 20_000
MAX_ITEMS = 100
MAX_DEPTH = 8
SHORT = 100  # texts up to this length stay whole, so a long value does not cost its neighbours their names
ITEM_BYTES = 200
ATTACHMENT = "[attachment]"
ATTACHMENT_PARTS = ("image", "image_url", "input_image", "input_audio", "input_file", "video_url")


def cut_mark(count: int, unit: str = "characters") -> str:
    return f"…[cut {count} {unit}]"


class Snapshot:
    """`size` is an upper estimate of the memory that `value` holds."""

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
