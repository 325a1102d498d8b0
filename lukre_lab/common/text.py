"""These are small helpers for comparing and wording text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"  # draw nothing, though not of Unicode's format class
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_TYPEWRITER = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2043\u2212\ufe58\ufe63", "-"),
    **dict.fromkeys("‘’‚‛′ʼ´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    "⁄": "/",
}


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or character in _BLANKS


def fold(text: str) -> str:
    """For comparing: lower case, with no accents or invisible characters, and with plain dashes and quotes."""
    return text.lower() if text.isascii() else "".join(map(_folded, text))


@lru_cache(4096)
def _folded(character: str) -> str:
    if is_invisible(character) or _VARIATION_SELECTOR.match(character):
        return ""
    parts = unicodedata.normalize("NFKD", _TYPEWRITER.get(character, character).casefold())
    return "".join(_TYPEWRITER.get(part, part) for part in parts if not unicodedata.combining(part))


def visible_positions(text: str) -> list[int]:
    """Where the characters are that a reader sees. A joiner between emoji is seen, since it makes them one."""

    def joins_emoji(at: int) -> bool:
        return text[at] == "\u200d" and unicodedata.category(text[at + 1 : at + 2] or " ") == "So"

    hidden = {character for character in set(text) if is_invisible(character)}
    return [at for at, character in enumerate(text) if character not in hidden or joins_emoji(at)]


def snake_case(name: str) -> str:
    return re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
