"""One text while the rules read it: what is still open, and what they have taken."""

import re
from collections.abc import Iterator, Set
from itertools import compress

from lukre_lab.common.masking.placeholders import Numbering
from lukre_lab.common.masking.shadow import CLAIMED, FILLER, shadow_of, unescaped

_NOT_LETTERS = bytes(code if chr(code).islower() and code < 128 else 32 for code in range(256))
_CLAIMS = re.compile(b"\x01+")


class Page:
    """`text` and `shadow` hold only what a reader sees, and a position means the same in both."""

    def __init__(self, original: str) -> None:
        self._original = original
        self.text = unescaped(original)
        self._shadow = shadow_of(self.text)
        self._places: list[int] | range = range(len(original) + 1)
        if FILLER in self._shadow:
            seen = [character != FILLER for character in self._shadow]
            self._places = [*compress(self._places, seen), len(original)]
            self.text, self._shadow = "".join(compress(self.text, seen)), self._shadow.replace(FILLER, "")
        self._letters = f" {self._shadow} ".encode("ascii", "replace").translate(_NOT_LETTERS).decode()
        self.words = frozenset(self._letters.split())
        self._claimed = bytearray(len(self._shadow))
        self._stale = False
        self.spans: list[tuple[int, int, str, str | int, str]] = []

    @property
    def shadow(self) -> str:
        """Folded, with `CLAIMED` over what is decided. Read it once for each rule, as it may be rebuilt."""
        if self._stale:
            pieces: list[str] = []
            done = 0
            for match in _CLAIMS.finditer(self._claimed):
                start, end = match.span()
                pieces += self._shadow[done:start], CLAIMED * (end - start)
                done = end
            self._shadow, self._stale = "".join([*pieces, self._shadow[done:]]), False
        return self._shadow

    def places_of(self, cues: Set[str]) -> Iterator[tuple[str, int, int]]:
        """Where these words stand, glued to digits or not. A rule that starts from its cues skips most texts."""
        for word in sorted(self.words & cues):
            start = self._letters.find(f" {word} ")
            while start >= 0:
                if not self._claimed[start]:
                    yield word, start, start + len(word)
                start = self._letters.find(f" {word} ", start + 1)

    def leave(self, start: int, end: int) -> bool:
        """Keeps later rules from this stretch. False if some of it is decided already."""
        if self._claimed.find(1, start, end) >= 0:
            return False
        self._claimed[start:end], self._stale = b"\x01" * (end - start), True
        return True

    def take(self, start: int, end: int, kind: str, identity: str | int | None = None, then: str = "") -> None:
        """Has this stretch replaced by a placeholder and `then`."""
        if self.leave(start, end):
            self.spans.append((start, end, kind, self._shadow[start:end] if identity is None else identity, then))

    def masked(self, numbering: Numbering) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, kind, identity, then in sorted(self.spans):
            pieces += self._original[done : self._places[start]], numbering.placeholder(kind, identity), then
            done = self._places[end]
        return "".join([*pieces, self._original[done:]])
