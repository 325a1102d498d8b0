"""Fictional strings that the caller wants left as they are."""

import re
from collections.abc import Collection

from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.shadow import shadow_of


class Keep:
    def __init__(self, strings: Collection[str]) -> None:
        self._strings = {string.lower() for string in strings if string.strip()}
        choices = "|".join(map(re.escape, sorted(map(shadow_of, self._strings), key=len, reverse=True)))
        # A kept name inside someone's e-mail address is no word of its own.
        self._pattern = re.compile(rf"(?<![^\W_])(?<!\w@)(?:{choices})(?![^\W_]|[\w.+-]{{0,64}}+@\w)")

    def leave(self, page: Page) -> None:
        for match in self._pattern.finditer(page.shadow) if self._strings else ():
            if page.text[match.start() : match.end()].lower() in self._strings:
                page.leave(*match.span())
