"""A folded copy of a text with the same length, so that a match in it is a span of the original."""

import re
import unicodedata

from lukre_lab.common.text import fold

FILLER = "\x01"  # nothing that a reader sees: a combining accent, an invisible mark, or the rest of an escape
CLAIMED = "\x00"  # already decided on

_ESCAPE = re.compile(r"\\(?<!\\\\)\\*+(?:u[0-9a-fA-F]{4}|[nrt/\"])")
_MAX_REMEMBERED = 70_000


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, folded = unicodedata.category(character), fold(character)
        if category == "Pd":
            folded = "-"
        elif category == "Nd":
            folded = str(unicodedata.decimal(character))
        elif not folded or category == "Me":
            folded = FILLER
        elif len(folded) != 1:
            folded = character
        if len(self) < _MAX_REMEMBERED:
            self[code] = folded
        return folded


_FOLDING = _Folding()


def _read(match: re.Match[str]) -> str:
    escape = match[0].lstrip("\\")
    character = chr(int(escape[1:], 16)) if escape[0] == "u" else escape if escape in '/"' else "\n"
    return character.ljust(len(match[0]), FILLER)


def unescaped(text: str) -> str:
    """With JSON escapes read, however many times they were escaped."""
    return _ESCAPE.sub(_read, text) if "\\" in text else text


def shadow_of(text: str) -> str:
    """Lower case and without accents."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)
