"""The word lists of the third layer, read on first use."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files

_SAME_SOUNDS = (
    ("i", "y"), ("y", "i"), ("l", "ll"), ("ll", "l"), ("n", "nn"), ("t", "th"), ("th", "t"), ("ca", "ka"),
    ("k", "c"), ("s", "z"), ("z", "s"), ("v", "w"), ("w", "v"), ("f", "ph"), ("ge", "je"), ("je", "ge"),
)  # fmt: skip
_SHORTEST_RESPELLED = 6  # a shorter name's respellings are too often words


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


def _respellings(name: str) -> set[str]:
    """Other ways parents spell a first name: Thalita for Talita, Kamila for Camila."""
    spellings = {new.join(name.rsplit(old, 1)) for old, new in _SAME_SOUNDS if old in name}
    if name[-1] in "ei":
        spellings |= {name[:-1] + ending for ending in "eiy"}
    return spellings


@cache
def vocabulary() -> Vocabulary:
    first_names, surnames = _words("first_names"), _words("surnames")
    readings = dict.fromkeys(first_names | surnames, Reading.NAME)
    for name in first_names:
        if len(name) >= _SHORTEST_RESPELLED:
            readings |= dict.fromkeys(_respellings(name), Reading.NAME)
    readings |= dict.fromkeys(_words("name_or_word"), Reading.EITHER)
    readings |= dict.fromkeys(_words("mostly_words"), Reading.WORD)
    readings |= dict.fromkeys(_words("never_names"), Reading.NEVER)
    return Vocabulary(first_names, surnames, readings)
