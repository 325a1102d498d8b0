"""Fictional strings that the caller wants left as they are."""

import re
from collections.abc import Collection

from lukre_lab.common.masking.shadow import CLAIMED, shadow_of


class Keep:
    def __init__(self, strings: Collection[str]) -> None:
        self._strings = {string.lower() for string in strings if string.strip()}
        choices = "|".join(map(re.escape, sorted(map(shadow_of, self._strings), key=len, reverse=True)))
        # A kept name inside someone's e-mail address is no word of its own.
        self._pattern = re.compile(rf"(?<![^\W_])(?<!\w@)(?:{choices})(?![^\W_]|[\w.+-]{{0,64}}+@\w)")

    def claim(self, text: str, shadow: str) -> str:
        def exact(match: re.Match[str]) -> str:
            return CLAIMED * len(match[0]) if text[match.start() : match.end()].lower() in self._strings else match[0]

        return self._pattern.sub(exact, shadow) if self._strings else shadow
