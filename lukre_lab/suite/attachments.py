"""This module finds the photos and PDFs that cases attach. Outside a case's file, one is named by its hash alone."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from lukre_lab.suite.case import Attachment

Finder = Callable[[str], Attachment]  # raises ValueError with the cause

MAX_BYTES = 16_000_000  # the largest photo that WhatsApp sends
BY_HASH = "sha256:"
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "application/pdf": rb"%PDF-",
}


def read_attachment(path: Path) -> Attachment:
    try:
        if path.exists() and not path.is_file():
            raise ValueError(f"{path.name} is not a file")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than the limit of {MAX_BYTES // 1_000_000} MB")
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            digest = hashlib.sha256(content).hexdigest()
            return Attachment(name=path.name, media_type=media_type, sha256=digest, path=path)
    raise ValueError(f"{path.name} is not a PNG, JPEG, WebP or PDF file")


def beside(folder: Path) -> Finder:
    """Reads paths that begin at a case's folder. One typed on Windows works too."""
    return cache(lambda name: read_attachment(folder / name.replace("\\", "/")))


def among(attachments: Callable[[], Iterable[Attachment]]) -> Finder:
    known = cache(lambda: {BY_HASH + attachment.sha256: attachment for attachment in attachments()})

    def find(name: str) -> Attachment:
        if name not in known():
            raise ValueError("attachments are not sent to Langfuse, and no file under cases/ has this one's hash")
        return known()[name]

    return find


def under(folder: Path) -> Finder:
    def attachments() -> Iterator[Attachment]:
        for path in sorted(folder.rglob("*")):
            with suppress(ValueError):
                yield read_attachment(path)

    return among(attachments)


NONE_AT_HAND = among(tuple)
