"""A folded copy of a text with the same length, so that a match in it is a span of the original."""

import re
import unicodedata

from lukre_lab.common.text import fold

FILLER = "\x01"  # part of a word, but no letter: a combining accent, or the rest of an escape
CLAIMED = "\x00"  # already decided on

Span = tuple[int, int, str, str | int]  # start, end, kind, identity

_ESCAPE = re.compile(r"\\(?<!\\\\)\\*+(?:u[0-9a-fA-F]{4}|[nrt/])")
_MAX_REMEMBERED = 70_000


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, folded = unicodedata.category(character), fold(character)
        if category == "Pd" or character == "−":
            folded = "-"
        elif "\u0300" <= character <= "\u036f" or character in "\u00ad\u200b\u200c\u200d\u2060\ufeff":
            folded = FILLER
        elif len(folded) != 1:
            folded = character
        if len(self) < _MAX_REMEMBERED:
            self[code] = folded
        return folded


_FOLDING = _Folding()


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0].lstrip("\\")
    character = chr(int(escape[1:], 16)) if escape[0] == "u" else "/" if escape == "/" else "\n"
    return character.ljust(len(match[0]), FILLER if character.isalnum() or character in "/@" else character)


def shadow_of(text: str) -> str:
    """Lower case, without accents, and with JSON escapes read, however many times they were escaped."""
    if "\\" in text:
        text = _ESCAPE.sub(_unescaped, text)
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def claim(match: re.Match[str]) -> str:
    return CLAIMED * len(match[0])
