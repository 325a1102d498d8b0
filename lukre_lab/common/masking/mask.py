"""Walks text and JSON values, and puts placeholders where the layers found identifiers."""

import json
import re
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from lukre_lab.common.masking.keep import Keep
from lukre_lab.common.masking.members import Member, Members
from lukre_lab.common.masking.names import NameFinder
from lukre_lab.common.masking.patterns import find_patterns
from lukre_lab.common.masking.placeholders import PLACEHOLDER, Numbering
from lukre_lab.common.masking.shadow import Span, claim, shadow_of

REDACTED = "[REDACTED]"
MAX_CHARACTERS = 20_000_000
MAX_DEPTH = 100
_MAX_PASSES = 5

_SETTLED = re.compile(rf"(?i:{PLACEHOLDER.pattern})|\[redacted\]|\bhh_[0-9a-f]{{12}}\b")
_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|(?<![\d.eE+-])\d{8,}+(?:\.0)?(?![\d.eE])|[\]}]')
_PERSON_KEY = re.compile(r"(?i)(?:member|membro|payee|payer|person|pessoa|sender|user|first|last|full)_?(?:name)?|nome")
_QUANTITY_KEY = re.compile(r"(?i)(?:.*_)?(?:amount|total|valor|cents|tokens|created|timestamp|time|at|ms|ns|bytes)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Mask:
    """One per trace: the same person or number gets the same placeholder in every call."""

    def __init__(self, members: Sequence[Member] = (), keep: Collection[str] = ()) -> None:
        self._keep = Keep(keep)
        self._members = Members(members)
        self._names = NameFinder(self._members)
        self._numbering = Numbering(len(members))
        self._masked: dict[tuple[str, bool], str] = {}

    def text(self, text: str) -> str:
        return str(self.value(text)) if isinstance(text, str) else REDACTED

    def value(self, value: Any) -> Any:
        """A masked copy. Whatever cannot be handled becomes `[REDACTED]`."""
        try:
            self._reserve(value, set())
            return self._walk(value, "", ())
        except Exception:
            return REDACTED

    def _reserve(self, value: object, seen: set[int], depth: int = 0) -> None:
        if isinstance(value, str):
            self._numbering.reserve(value)
        elif isinstance(value, dict | list | tuple) and depth < MAX_DEPTH and id(value) not in seen:
            seen.add(id(value))
            for item in [*value, *value.values()] if isinstance(value, dict) else value:
                self._reserve(item, seen, depth + 1)

    def _walk(self, value: object, key: str, parents: tuple[int, ...]) -> Any:
        if isinstance(value, str):
            return self._string(value, key)
        if value is None or isinstance(value, bool | date):
            return value
        if isinstance(value, int | float | Decimal):
            digits = str(value).removesuffix(".0")
            masked = self._string(digits, key) if len(digits) >= 8 and digits.isdigit() else digits
            return value if masked == digits else masked
        if len(parents) >= MAX_DEPTH or id(value) in parents:
            return REDACTED
        parents = (*parents, id(value))
        if isinstance(value, list | tuple):
            return [self._walk(item, key, parents) for item in value]
        if not isinstance(value, dict):
            return REDACTED
        copy: dict[Any, Any] = {}
        for position, (name, item) in enumerate(value.items(), 1):
            masked = self._walk(name, "", parents) if not isinstance(name, tuple) else REDACTED
            while masked in copy:  # "Ana" and "ana": neither value may be lost
                masked = f"{masked} ({position})"
            copy[masked] = self._walk(item, name if isinstance(name, str) else "", parents)
        return copy

    def _string(self, text: str, key: str) -> str:
        if len(text) > MAX_CHARACTERS:
            return REDACTED
        if _NUMBER.fullmatch(text) and (len(text) < 8 or _QUANTITY_KEY.fullmatch(key)):
            return text
        is_person = _PERSON_KEY.fullmatch(key) is not None
        # Every model call of a trace repeats the prompt and the earlier messages.
        if (masked := self._masked.get((text, is_person))) is None:
            masked = self._json(text) if _is_json(text) else self._prose(text, is_person)
            self._masked[text, is_person] = masked
        return masked

    def _json(self, text: str) -> str:
        """Token by token, so that spacing and amounts such as 45.90 stay as written."""
        key = ""

        def replace(match: re.Match[str]) -> str:
            nonlocal key
            token, colon = match[1] or match[0], match[2] or ""
            if token in "]}":
                key = ""
                return token
            content = json.loads(token) if "\\" in token else token[1:-1] if match[1] else token.removesuffix(".0")
            masked = self._string(content, "" if colon else key)
            if colon:
                key = content
            return match[0] if masked == content else json.dumps(masked, ensure_ascii=token.isascii()) + colon

        return _JSON_TOKEN.sub(replace, text)

    def _prose(self, text: str, is_person: bool) -> str:
        # A placeholder changes its neighbours' context, so only a pass that finds nothing is the last.
        for _ in range(_MAX_PASSES):
            spans: list[Span] = []
            shadow = find_patterns(
                text, _SETTLED.sub(claim, self._keep.claim(text, shadow_of(text))), self._members, spans
            )
            self._names.find(text, shadow, is_person, spans)
            if not spans:
                return text
            pieces: list[str] = []
            done = 0
            for start, end, kind, identity in sorted(spans):
                pieces += text[done:start], self._numbering.placeholder(kind, identity)
                done = end
            text = "".join([*pieces, text[done:]])
        return REDACTED


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
