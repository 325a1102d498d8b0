"""Hermes' prompt names its folder and the chat's phone number, which differ from trial to trial.

The model is shown fixed ones, so that a case always makes the same request and providers can cache it. Its answers
are mapped back, so that the service, the member and the graders meet only the real ones.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

FIXED_FOLDER = "/opt/agent"
LOCAL_DIGITS = 8  # the end of a phone number, which every way of writing it keeps


@dataclass(frozen=True)
class Substitutions:
    phones: dict[str, str]  # real -> fixed
    folder: str | None = None

    @classmethod
    def of(cls, senders: Iterable[str], folder: str | None) -> Self:
        return cls({sender: f"55119900001{member:02}" for member, sender in enumerate(senders, 1)}, folder)

    def for_the_model(self, text: bytes) -> bytes:
        for real, fixed in self.phones.items():
            text = _with_phone(text, real, fixed)
        return text.replace(self.folder.encode(), FIXED_FOLDER.encode()) if self.folder else text

    def from_the_model(self, text: bytes) -> bytes:
        for real, fixed in self.phones.items():
            text = _with_phone(text, fixed, real)
        return text


def _with_phone(text: bytes, old: str, new: str) -> bytes:
    """Keeps the way that it is written, as in "(11) 99000-0101"."""
    was, now = old[-LOCAL_DIGITS:].encode(), new[-LOCAL_DIGITS:].encode()
    if was[:4] not in text:
        return text
    written = rb"%b(?:(?<=9%b)|(?<=9[ .-]%b))([ .-]?)%b(?!\d)" % (was[:4], was[:4], was[:4], was[4:])
    return re.sub(written, lambda match: now[:4] + match[1] + now[4:], text)
