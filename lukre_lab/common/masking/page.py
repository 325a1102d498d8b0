"""A page is one text while the rules read it. It has a folded copy to search, and the parts that are already taken."""

import hmac
import re
import unicodedata
from collections.abc import Collection, Iterator, Set
from itertools import compress

from lukre_lab.common.text import fold
from lukre_lab.errors import InputError

FILLER = "\x01"  # nothing that a reader sees: a combining accent, an invisible mark, or the rest of an escape
CLAIMED = "\x00"  # already decided on

_ESCAPE = re.compile(r"\\(?<!\\\\)\\*+(?:u[0-9a-fA-F]{4}|[nrt/\"])")
_MAX_REMEMBERED = 70_000
PLACEHOLDER = re.compile(
    r"\[(?P<kind>NAME|PHONE|CPF|CNPJ|CARD|EMAIL|CEP|ADDRESS|PIX|NUMBER|SECRET|ACCOUNT|PLATE)_(?P<number>[0-9]{1,9})\]"
)
_NOT_LETTERS = bytes(code if chr(code).islower() and code < 128 else 32 for code in range(256))
_CLAIMS = re.compile(b"\x01+")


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


def folded_text(text: str) -> str:
    """Lower case and without accents."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def household_pseudonym(household_id: object, key: str) -> str:
    if not key:
        # Without a secret, anyone could find the id by trying them all.
        raise InputError("A household's pseudonym needs a secret key, and the one given is empty.")
    return "hh_" + hmac.new(key.encode(), str(household_id).encode(), "sha256").hexdigest()[:12]


class Numbering:
    """This gives each identity one placeholder, numbered in order of appearance after the members."""

    def __init__(self, members: int) -> None:
        self._last = {"NAME": members, "PHONE": members}
        self._given: dict[tuple[str, str], str] = {}
        self._reserved: set[str] = set()

    def reserve(self, text: str) -> None:
        """Keeps the placeholders in `text` from being given to someone else."""
        if "[" in text:
            self._reserved.update(f"[{kind}_{number}]" for kind, number in set(PLACEHOLDER.findall(text)))

    def placeholder(self, kind: str, identity: str | int) -> str:
        """An integer identity is a member's number."""
        if isinstance(identity, int):
            return f"[{kind}_{identity}]"
        while (kind, identity) not in self._given:
            self._last[kind] = number = self._last.get(kind, 0) + 1
            if (fresh := f"[{kind}_{number}]") not in self._reserved:
                self._given[kind, identity] = fresh
        return self._given[kind, identity]


class Page:
    """A page is one text being masked. `text` and `folded` hold only visible characters, at the same positions."""

    def __init__(self, original: str) -> None:
        self._original = original
        self.text = unescaped(original)
        self._folded = folded_text(self.text)
        self._places: list[int] | range = range(len(original) + 1)
        if FILLER in self._folded:
            seen = [character != FILLER for character in self._folded]
            self._places = [*compress(self._places, seen), len(original)]
            self.text, self._folded = "".join(compress(self.text, seen)), self._folded.replace(FILLER, "")
        self._letters = f" {self._folded} ".encode("ascii", "replace").translate(_NOT_LETTERS).decode()
        self.words = frozenset(self._letters.split())
        self._claimed = bytearray(len(self._folded))
        self._stale = False
        self.spans: list[tuple[int, int, str, str | int, str]] = []

    @property
    def folded(self) -> str:
        """Folded, with `CLAIMED` over what is decided. Read it once for each rule, as it may be rebuilt."""
        if self._stale:
            pieces: list[str] = []
            done = 0
            for match in _CLAIMS.finditer(self._claimed):
                start, end = match.span()
                pieces += self._folded[done:start], CLAIMED * (end - start)
                done = end
            self._folded, self._stale = "".join([*pieces, self._folded[done:]]), False
        return self._folded

    def places_of(self, cues: Set[str]) -> Iterator[tuple[str, int, int]]:
        """Where these words stand, glued to digits or not. A rule that starts from its cues skips most texts."""
        for word in sorted(self.words & cues):
            start = self._letters.find(f" {word} ")
            while start >= 0:
                if not self._claimed[start]:
                    yield word, start, start + len(word)
                start = self._letters.find(f" {word} ", start + 1)

    def leave(self, start: int, end: int) -> bool:
        """Hides this span from later rules. Returns False if part of it is already decided."""
        if self._claimed.find(1, start, end) >= 0:
            return False
        self._claimed[start:end], self._stale = b"\x01" * (end - start), True
        return True

    def take(self, start: int, end: int, kind: str, identity: str | int | None = None, then: str = "") -> None:
        """Marks this span to be replaced by a placeholder, followed by `then`."""
        if self.leave(start, end):
            self.spans.append((start, end, kind, self._folded[start:end] if identity is None else identity, then))

    def masked(self, numbering: Numbering) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, kind, identity, then in sorted(self.spans):
            pieces += self._original[done : self._places[start]], numbering.placeholder(kind, identity), then
            done = self._places[end]
        return "".join([*pieces, self._original[done:]])


class Keep:
    """This is a set of strings that the mask must leave as they are."""

    def __init__(self, strings: Collection[str]) -> None:
        self._strings = {string.lower() for string in strings if string.strip()}
        choices = "|".join(map(re.escape, sorted(map(folded_text, self._strings), key=len, reverse=True)))
        # A kept name inside someone's e-mail address is no word of its own.
        self._pattern = re.compile(rf"(?<![^\W_])(?<!\w@)(?:{choices})(?![^\W_]|[\w.+-]{{0,64}}+@\w)")

    def leave(self, page: Page) -> None:
        for match in self._pattern.finditer(page.folded) if self._strings else ():
            if page.text[match.start() : match.end()].lower() in self._strings:
                page.leave(*match.span())
