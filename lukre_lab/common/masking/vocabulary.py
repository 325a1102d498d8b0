"""This module loads the mask's word lists on first use."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files

_SAME_SOUNDS = (
    ("i", "y"), ("y", "i"), ("l", "ll"), ("ll", "l"), ("n", "nn"), ("t", "th"), ("th", "t"), ("ca", "ka"),
    ("k", "c"), ("s", "z"), ("z", "s"), ("v", "w"), ("w", "v"), ("f", "ph"), ("ge", "je"), ("je", "ge"),
)  # fmt: skip
_SHORTEST_RESPELLED = 6  # a shorter name's respellings are too often words
_WORD_ENDING = re.compile(
    r"(?<=..)(?:[cs]ao|[cs]oes|mentos?|mente|agem|agens|dades?|istas?|eir[ao]s?|dor|dora|dores|[aei]ria|ari[ao]s?"
    r"|[ae]ncia|[aei]ndo|[ai]d[ao]s?|[aei]ram|avam?|amos|emos|ou|ei|eu|iu|(?<![mlz])ar|[aiv]vel|ic[ao]s|logia|log[ao]|ing|tion)\Z"
)


class Reading(IntEnum):
    """A reading says how readily a word is taken for a name."""

    NEVER = 0  # "não"
    WORD = 1  # "leite": only as part of a longer name, after a title, or capitalised after a cue
    EITHER = 2  # "rosa": also after a cue, or capitalised inside a sentence
    NAME = 3


@dataclass(frozen=True)
class Vocabulary:
    """The vocabulary holds the names, nicknames and everyday words that the mask knows."""

    first_names: frozenset[str]
    surnames: frozenset[str]
    readings: dict[str, Reading]
    nicknames: dict[str, list[str]]


def lines_of(name: str) -> list[str]:
    lines = (files(__package__) / "lists" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(word for line in lines_of(name) for word in line.split())


@cache
def _everyday_words() -> frozenset[str]:
    names = ("everyday_words", "function_words", "never_names", "people_words", "spending_words", "home_words")
    return frozenset[str]().union(*map(word_list, (*names, "not_streets", "password_talk", "brands_and_places")))


def is_listed_word(word: str) -> bool:
    return word in _everyday_words() or (len(word) > 3 and word.removesuffix("s") in _everyday_words())


def is_ordinary(word: str) -> bool:
    """Whether a folded word is listed as an everyday one, or ends as words do and names seldom."""
    return is_listed_word(word) or (word.isalpha() and _WORD_ENDING.search(word, max(len(word) - 9, 0)) is not None)


def _respellings(name: str) -> set[str]:
    """Other ways parents spell a first name: Thalita for Talita, Kamila for Camila."""
    spellings = {new.join(name.rsplit(old, 1)) for old, new in _SAME_SOUNDS if old in name}
    if name[-1] in "ei":
        spellings |= {name[:-1] + ending for ending in "eiy"}
    return spellings


@cache
def vocabulary() -> Vocabulary:
    first_names, surnames = word_list("first_names"), word_list("surnames")
    readings = dict.fromkeys(first_names | surnames, Reading.NAME)
    nicknames: dict[str, list[str]] = {}
    for entry in ";".join(lines_of("nicknames")).split(";"):
        names, _, short = entry.partition(":")
        for name in names.split():
            nicknames.setdefault(name, []).extend(short.split())
        for nickname in short.split():
            reading = Reading.NAME if len(nickname) > 2 and not is_listed_word(nickname) else Reading.EITHER
            for spelling in (nickname, re.sub("(?<=...)[ei]$", "y", nickname)):
                readings.setdefault(spelling, reading)
    for name in first_names:
        if len(name) >= _SHORTEST_RESPELLED:
            readings |= dict.fromkeys(_respellings(name), Reading.NAME)
    readings |= dict.fromkeys(word_list("name_or_word"), Reading.EITHER)
    readings |= dict.fromkeys(word_list("mostly_words"), Reading.WORD)
    readings |= dict.fromkeys(word_list("never_names"), Reading.NEVER)
    return Vocabulary(first_names, surnames, readings, nicknames)
