"""The ways in which a name is shortened, sweetened, stretched or mistyped."""

import re
from functools import lru_cache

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


def unstretched(word: str) -> str:
    """Ana for Anaaa, Anna and Anah."""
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
