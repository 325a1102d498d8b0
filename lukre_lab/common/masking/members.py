"""This module recognises the members' own names and phones, including shortened and mistyped names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from lukre_lab.common.masking.page import FILLER, folded_text
from lukre_lab.common.masking.vocabulary import Reading, is_listed_word, vocabulary

_REPEATS = re.compile(r"(.)\1+")
_ENDINGS = (
    "inho",
    "inha",
    "im",
    "in",
    "ito",
    "ita",
    "ao",
    "ona",
    "oca",
    "uca",
    "ucha",
    "ucho",
    "uxa",
    "uxo",
    "ete",
    "ola",
    "ex",
)
_DIMINUTIVE = re.compile(r"(.{3,}?)z?inh[ao]")
_VOWELS = "aeiouy"
PARTICLES = frozenset({"de", "da", "do", "das", "dos", "e", "di", "du"})
LETTERS = re.compile(r"[^\W\d_]++")
_GLUED = ("pix", "pra", "pro", "para", "da", "do", "com", "foi", "pagou", "gastou", "oi")
NOT_DIGITS = re.compile(r"[^0-9]+")


def unstretched(word: str) -> str:
    """Collapses stretched spellings: Anaaa, Anna and Anah all become Ana."""
    return _REPEATS.sub(r"\1", word).removesuffix("h").replace("y", "i")


@lru_cache(1024)
def forms_of(name: str, is_first: bool) -> frozenset[str]:
    """Unstretched. Some are words or other people's names, which the caller has to rule out."""
    bases = {name, *vocabulary().nicknames.get(name, ())}
    if is_first:
        # Bru, Gabi, Rafa, Fer, and Nanda for Fernanda.
        bases |= {name[:length] for length in range(3, len(name))}
        bases |= {name[:length] + "i" for length in (3, 4) if name[length - 1 : length] not in _VOWELS}
        bases |= {name[-5:]} if len(name) > 6 and name[-5] not in _VOWELS else set()
        if len(name) > 3 and name[0] not in _VOWELS and name[1] in _VOWELS:
            bases |= {name[:2], name[:2] * 2}
    forms = set(bases)
    for base in bases:
        stem = base[:-1] if base[-1] in "aeo" else base.removesuffix("os")
        if base == name or len(stem) > 2:
            soft = re.sub("g$", "gu", re.sub("c$", "qu", stem))
            forms |= {
                (soft if ending[0] in "ie" else stem) + ending for ending in _ENDINGS[: None if base == name else 2]
            }
        forms |= {base + ending for ending in ("zinho", "zinha", "zao", "zona", "zito", "zita")}
    if len(name) > 4:  # a letter dropped, or two swapped
        forms |= {name[:at] + name[at + 1 :] for at in range(1, len(name))}
        forms |= {name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(1, len(name) - 1)}
    return frozenset(map(unstretched, forms))


def is_pet_name(word: str) -> bool:
    """Whether this is a diminutive or a stretching of a listed first name, and of no everyday word."""
    words = vocabulary()
    if match := _DIMINUTIVE.fullmatch(word):
        stem = re.sub("qu$", "c", match[1])
        bases = [stem + ending for ending in ("", word[-1], "e", "os")]
    else:
        bases = [_REPEATS.sub(r"\1", word)] if re.search(r"(.)\1\1|([aeiou])\2$", word) else []
    return not any(map(is_listed_word, bases)) and any(
        base in words.first_names and words.readings[base] is Reading.NAME for base in bases
    )


@dataclass(frozen=True)
class Member:
    """A member is a person in the household whose name and phone must be masked."""

    name: str
    phone: str | None = None


def national_number(phone: str) -> str:
    """The digits without country and carrier codes, and without a mobile's ninth digit, which WhatsApp may omit."""
    if phone.strip().lower().endswith("@lid"):
        return ""  # WhatsApp's own id, which says nothing of the phone
    digits = NOT_DIGITS.sub("", phone.partition("@")[0].partition(":")[0]).lstrip("0")
    if len(digits) in (12, 13):
        digits = digits[2:]
    if len(digits) in (9, 11) and digits[-9] == "9":
        digits = digits[:-9] + digits[-8:]
    return digits


def _is_own_name(word: str, name: str, reading: Reading | None) -> bool:
    return reading is Reading.WORD or (word in vocabulary().first_names and not word.startswith(name[:-1] + "i"))


class Members:
    """This matches names and phone numbers to the members of one household."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._names: list[list[str]] = []
        self.phones: dict[str, int] = {}
        for number, member in enumerate(members, 1):
            words = LETTERS.findall(folded_text(member.name).replace(FILLER, ""))
            self._names.append([word for word in words if word not in PARTICLES and len(word) > 1] or words)
            if phone := national_number(member.phone or ""):
                self.phones.setdefault(phone, number)
                self.phones.setdefault(phone[-8:], number)
        self._named: dict[tuple[str, ...], int | None] = {}
        self.words = {word for name in self._names for word in name}
        self.first_names = {name[0] for name in self._names if name}

    def meant_by(self, word: str) -> str | None:
        """The word of a member's name for which this is a nickname, a misspelling or a glued form."""
        if not self.words or is_listed_word(word):
            return None
        reading, plain = vocabulary().readings.get(word), unstretched(word)
        if plain != word and is_listed_word(plain):
            return None
        for name in self._names:
            for place, part in enumerate(name):
                if plain == unstretched(part) and (place == 0 or reading is None):
                    return part
                # Bruna is not Bruno, but Gabi is Gabriela.
                is_other = reading is not None and word not in vocabulary().nicknames.get(part, ())
                if plain in forms_of(part, place == 0) and not (is_other and _is_own_name(word, part, reading)):
                    return part
                if reading is None and part in word and self._is_glued(word, part, name):
                    return part
        return None

    @staticmethod
    def _is_glued(word: str, part: str, name: list[str]) -> bool:
        rest = word.removeprefix(part) if word.startswith(part) else word.removesuffix(part)
        return (
            rest in _GLUED
            or rest in name
            or (len(part) > 4 and rest != word and (len(rest) == 1 or is_listed_word(rest)))
        )

    def share(self, word: str, other: str) -> bool:
        return any(word in name and other in name for name in self._names)

    def named(self, words: list[str]) -> int | None:
        """The number of the member whom these words name, in full, in part or with further surnames."""
        if words[0] not in self.words:
            return None
        if (key := tuple(words)) not in self._named:
            self._named[key] = self._best_fit(words)
        return self._named[key]

    def _best_fit(self, words: list[str]) -> int | None:
        fits = [
            (name != words, name[0] != words[0], number)
            for number, name in enumerate(self._names, 1)
            if name and (set(words) <= set(name) or words[: len(name)] == name)
        ]
        return min(fits)[-1] if fits else None
