"""The word lists of the third layer, read on first use."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files


class Reading(IntEnum):
    """How readily a word is taken for a name."""

    NEVER = 0  # "não"
    WORD = 1  # "leite": only as part of a longer name, after a title, or capitalised after a cue
    EITHER = 2  # "rosa": also after a cue, or capitalised inside a sentence
    NAME = 3


@dataclass(frozen=True)
class Vocabulary:
    first_names: frozenset[str]
    surnames: frozenset[str]
    readings: dict[str, Reading]


def _words(name: str) -> frozenset[str]:
    lines = (files(__package__) / "lists" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@cache
def vocabulary() -> Vocabulary:
    first_names, surnames = _words("first_names"), _words("surnames")
    readings = dict.fromkeys(first_names | surnames, Reading.NAME)
    readings |= dict.fromkeys(_words("name_or_word"), Reading.EITHER)
    readings |= dict.fromkeys(_words("mostly_words"), Reading.WORD)
    readings |= dict.fromkeys(_words("never_names"), Reading.NEVER)
    return Vocabulary(first_names, surnames, readings)
