"""This module loads the words that claims are made with: a language's from its file, and a domain's from lab.toml."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import category

from lukre_lab.common.text import fold
from lukre_lab.suite.config import Claims, Locale

LANGUAGES_FOLDER = Path(__file__).parents[1] / "languages"
NEVER = re.compile("(?!)")
EMOJI = "¤"
_IS = re.compile(r"(?<!\w)[éÉ](?!\w)")  # folded, "is" would read as "and"


def plain(text: str) -> str:
    """Folded and without markup, a character for a character, so that spans hold in both."""
    folded = list(map(_plain_character, text))
    for word in _IS.finditer(text):
        folded[word.start()] = "é"
    return "".join(folded)


@lru_cache(4096)
def _plain_character(character: str) -> str:
    if character in "*_~`\t\xa0":
        return " "
    return EMOJI if category(character) == "So" and character != "°" else (fold(character) or " ")[0]


def stem(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


class Cues(dict[str, re.Pattern[str]]):
    """These are a language's cue patterns, by name. An unknown name matches nothing."""

    def __missing__(self, name: str) -> re.Pattern[str]:
        return NEVER


@cache
def cues_of(locale: Locale) -> Cues:
    written = tomllib.loads((LANGUAGES_FOLDER / f"{locale}.toml").read_text("utf-8"))
    return Cues({name: _whole_words(pattern.replace("\n", "")) for name, pattern in written.items()})


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern.replace(' ', ' {1,4}')})\b")


def _any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(phrases, key=len, reverse=True)
    patterns = (re.escape(fold(phrase)).replace(r"\*", r"\w*").replace("\\ ", " ") for phrase in longest_first)
    return _whole_words("|".join(patterns)) if longest_first else NEVER


class Domain:
    """This holds the domain's words from `[claims]` in lab.toml."""

    def __init__(self, claims: Claims) -> None:
        self.idioms = _any_of(claims.idioms)
        self.nouns = {name: _any_of(words) for name, words in claims.nouns.items()}
        self.values: dict[str, dict[str, re.Pattern[str]]] = defaultdict(dict)  # column -> value -> its words
        for column, values in (claims.groups | claims.states).items():
            self.values[column] = {value: _any_of(words) for value, words in values.items()}


@lru_cache(8)
def _domain(written: str) -> Domain:
    return Domain(Claims.model_validate_json(written))


def domain_of(claims: Claims) -> Domain:
    return _domain(claims.model_dump_json())
