"""Walks text and JSON values, and puts placeholders where the rules found identifiers."""

import json
import re
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from lukre_lab.common.masking import fields
from lukre_lab.common.masking.addresses import find_addresses
from lukre_lab.common.masking.digit_runs import find_digit_runs, find_starred
from lukre_lab.common.masking.handles import find_handles, find_tokens
from lukre_lab.common.masking.keep import Keep
from lukre_lab.common.masking.labels import find_card_codes, find_labelled, find_plates, find_sequels
from lukre_lab.common.masking.members import Member, Members
from lukre_lab.common.masking.names import NameFinder
from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.pix_codes import find_pix_codes
from lukre_lab.common.masking.placeholders import PLACEHOLDER, Numbering
from lukre_lab.common.masking.secrets import find_secrets
from lukre_lab.common.masking.shadow import CLAIMED
from lukre_lab.common.masking.shapes import find_longest, find_shapes, identify

REDACTED = "[REDACTED]"
MAX_CHARACTERS = 20_000_000
MAX_DEPTH = 100
_MAX_PASSES = 8

_SETTLED = re.compile(rf"(?i:{PLACEHOLDER.pattern})|\[redacted\]|\bhh_[0-9a-f]{{12}}\b")
_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|(?<![\d.eE+-])\d{3,}+(?:\.0)?(?![\d.eE])|[\]}]')
_DIGIT = re.compile(r"[0-9]")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Mask:
    """One per trace: the same person or number gets the same placeholder in every call."""

    def __init__(self, members: Sequence[Member] = (), keep: Collection[str] = ()) -> None:
        self._keep = Keep(keep)
        self._members = Members(members)
        self._names = NameFinder(self._members)
        self._numbering = Numbering(len(members))
        self._masked: dict[tuple[str, str], str] = {}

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
            masked = self._string(digits, key or "value") if digits.isdigit() else digits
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
            copy[masked] = self._walk(item, masked if isinstance(masked, str) else "", parents)
        return copy

    def _string(self, text: str, key: str) -> str:
        if len(text) > MAX_CHARACTERS:
            return REDACTED
        role = fields.role_of(key)
        # In a field, a short number is a count, a row's id or an amount, unless the key says otherwise.
        is_short = bool(key) and len(text) < 8 and not fields.kind_of_value(role, text)
        if (is_short or role == fields.QUANTITY) and _NUMBER.fullmatch(text):
            return text
        # Every model call of a trace repeats the prompt and the earlier messages.
        if (masked := self._masked.get((text, role))) is None:
            masked = self._json(text) if _is_json(text) else self._prose(text, role)
            self._masked[text, role] = masked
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
            masked = self._string(content, "key" if colon else key or "value")
            if colon:
                key = masked
            return match[0] if masked == content else json.dumps(masked, ensure_ascii=token.isascii()) + colon

        return _JSON_TOKEN.sub(replace, text)

    def _prose(self, text: str, role: str) -> str:
        # A placeholder changes its neighbours' context, so only a pass that finds nothing is the last.
        for _ in range(_MAX_PASSES):
            page = Page(text)
            self._read(page, role)
            if not page.spans:
                return text
            text = page.masked(self._numbering)
        return REDACTED

    def _read(self, page: Page, role: str) -> None:
        """The surer rules come first, and each sees only what those before it left."""
        members = self._members
        for match in _SETTLED.finditer(page.shadow):
            page.leave(*match.span())
        self._keep.leave(page)
        if CLAIMED not in page.shadow and (kind := fields.kind_of_value(role, page.shadow)):
            whole = (kind, page.text) if kind == "SECRET" else identify(page.shadow, members, kind)
            page.take(0, len(page.text), *whole)
            return
        has_digits = _DIGIT.search(page.shadow)
        find_pix_codes(page)
        find_handles(page, members)
        if has_digits:
            find_longest(page)
        find_secrets(page)
        if has_digits:
            find_starred(page)
            find_labelled(page, members)
            find_tokens(page, role == fields.ID)
            find_shapes(page, members)
            find_sequels(page)
            find_card_codes(page)
            find_plates(page)
        find_addresses(page)
        find_digit_runs(page, members)
        self._names.find(page, role == fields.PERSON)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
