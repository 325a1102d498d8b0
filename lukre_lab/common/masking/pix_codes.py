"""Pix copy-and-paste codes. Chats wrap them and people cut them, so fields are found by their tags, not lengths."""

import re
from collections.abc import Iterator

from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.vocabulary import is_ordinary

_LONGEST = 600  # the standard allows 512 characters


def _wrapped(*characters: str) -> str:
    return r"\s{0,4}+".join(characters)


_SCHEME = _wrapped(*map(re.escape, "br.gov.bcb.pix"))
_LANDMARK = re.compile(rf"{_SCHEME}(?=\s{{0,4}}\d)|{_wrapped(*'0014')}\s{{0,4}}{_SCHEME}|{_wrapped(*'5802br59')}")
_OPENING = re.compile(_wrapped(*"000201"))
_CHECKSUM = re.compile(_wrapped(*"6304", *["[0-9a-z]"] * 4))
_COUNTRY = re.compile(_wrapped(*"5802br"))
_AMOUNT = re.compile(r"530398654\d\d(\d{1,10}[.,]\d\d?(?=5[58]0)|\d{1,10}[.,]\d\d|\d{1,7}(?=5802))")
_PIECE = re.compile(r'\s{0,4}+([^\s"\x00]++)')
_LAST_PIECE = re.compile(r"(?<![\w.@+*/-])[\w.@+*/-]*+\Z")
_PRICE = re.compile(r"r?\$.*|\d{1,4}(?:[.,/]\d{1,4}){0,2}\W?")


def pix_codes(shadow: str) -> Iterator[tuple[int, int]]:
    done = 0
    while landmark := _LANDMARK.search(shadow, done):
        earliest = max(landmark.start() - 200, done)
        earliest = max(earliest, shadow.rfind("\0", earliest, landmark.start()) + 1)
        opening = _OPENING.search(shadow, earliest, landmark.start())
        opening = opening or _LAST_PIECE.search(shadow, earliest, landmark.start())
        done = _end(shadow, landmark)
        yield opening.start() if opening else earliest, done


def _end(shadow: str, landmark: re.Match[str]) -> int:
    limit = landmark.end() + _LONGEST
    if (claimed := shadow.find("\0", landmark.end(), limit)) >= 0:
        limit = claimed
    # Keys and transaction ids can hold "6304" too: the checksum comes after the country and ends a word.
    country = _COUNTRY.search(shadow, landmark.start(), limit)
    position = end = (country or landmark).end()
    first = None
    while checksum := _CHECKSUM.search(shadow, position, limit):
        if not shadow[checksum.end() : checksum.end() + 1].isalnum():
            return checksum.end()
        first, position = first or checksum, checksum.start() + 1
    if first and country:
        return first.end()
    # A cut code goes on until the sentence does.
    while piece := _PIECE.match(shadow, end, limit):
        if piece.start(1) > end and (_PRICE.fullmatch(piece[1]) or (len(piece[1]) > 3 and is_ordinary(piece[1]))):
            break
        end = piece.end()
    return end


def find_pix_codes(page: Page) -> None:
    shadow = page.shadow
    for start, end in pix_codes(shadow):
        code = "".join(shadow[start:end].split())
        amount = _AMOUNT.search(code)
        page.take(start, end, "PIX", code, f" {amount[1]}" if amount else "")
