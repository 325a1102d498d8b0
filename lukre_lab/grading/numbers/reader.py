"""Finds the numbers in a message, as people and models write them."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import cache

from lukre_lab.common.text import fold
from lukre_lab.grading.numbers.dates import DateReader
from lukre_lab.grading.numbers.language import AND, CENT_UNIT, GAP, LANGUAGES, MONEY_UNIT
from lukre_lab.grading.numbers.number import Number
from lukre_lab.grading.numbers.quantities import read_quantity
from lukre_lab.suite.config import Locale

_PLAINER = {
    **dict.fromkeys("*_~`\t", " "),
    **dict.fromkeys("\xa0\u202f\u2009\u2007", "\xa0"),
    **{sign: sign for sign in "ºª²³½—―"},  # a long dash is punctuation, never a minus
}
_START = re.compile(r"[0-9]+|[a-z]+|[-#$€£]")
# Digits that state no quantity: keycap emoji, links, UUIDs, names such as C6 (but not "uber25"), and set phrases.
_NO_NUMBER = re.compile(
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|"
    r"\d\u20e3|https?://\S+|\b(?!(?:rs|brl|usd|eur|dia|id|x)\d)[a-z]{1,2}\d{1,2}\b(?![.,/:-]\d)"
    r"|\b[2-6]ª[ -](?:feira|via)\b|\b13[º°](?! de\b)|\b24/7\b"
    r"|(?:(?<=aqui )|(?<=disponivel ))24 ?h\b|\b100%(?= (?:cert[oa]|segur[oa]|em dia))"
    r"|\btop {1,3}(?:10|\d)\b(?![.,]\d)|(?<![\d.,])\b\d(?= {1,3}(?:maiores|principais|biggest|largest|mayores)\b)"
)
_MARKER = re.compile(r"(?m)^[ >•-]{0,8}(\d\d?) {0,2}[.):º°-](?=\s)(?! de )|(?<!\S)\(?(\d\d?)\)(?=\s)|(\d)\u20e3")
_CHOICE = re.compile(
    r"\b(?:responda|digite|mande|opcao|reply|option|opcion|responde)(?: com| with| con)? {1,3}\d\b"
    r"(?![.,/]\d|,| {1,3}(?:ou|or|o) )"
    r"|(?<![\d.,$] )(?<![\d.,$])\b1(?: {0,2}, {1,3}\d){0,7} {1,3}(?:ou|or|o) {1,3}(?:[oa] )?\d\b(?![.,/]\d)"
)
_JOINT = re.compile(rf"{GAP}(?:{AND}{GAP})?")
_IN_CENTS = re.compile(rf"{CENT_UNIT}$")
_IN_UNITS = re.compile(rf"{MONEY_UNIT}$")


def read_numbers(text: str, locale: Locale) -> list[Number]:
    """Every number in the text, in order, in time linear in its length. Spans never overlap."""
    folded, origins = _fold(text)
    folded = _blank_non_numbers(folded)
    numbers: list[Number] = []
    at = 0
    while start := _START.search(folded, at):
        found = _date_reader(locale).read(folded, start.start())
        if not found and (quantity := read_quantity(folded, start.start(), LANGUAGES[locale])):
            joined = _with_cents(numbers[-1], quantity, folded) if numbers else None
            if joined:
                numbers.pop()
            found = [joined or _date_reader(locale).with_month(quantity, folded) or quantity]
        numbers += found
        at = found[-1].span[1] if found else start.end()
    return [replace(n, span=(origins[n.span[0]], origins[n.span[1] - 1] + 1)) for n in numbers]


@cache
def _date_reader(locale: Locale) -> DateReader:
    return DateReader(LANGUAGES[locale])


def _fold(text: str) -> tuple[str, list[int]]:
    """The text without case, accents or markup, and where each of its characters came from."""
    table = {character: _fold_character(character) for character in set(text)} | _PLAINER
    pieces = [table[character] for character in text]
    return "".join(pieces), [at for at, piece in enumerate(pieces) for _ in piece]


def _fold_character(character: str) -> str:
    folded = fold(character)
    # "⅓" would fold to two numbers in one span, and turn the 1 of "1⅓" into 11.
    return character if len(folded) > 1 and any(map(str.isdigit, folded)) else folded


def _blank_non_numbers(text: str) -> str:
    listed = 0

    def blank(match: re.Match[str]) -> str:
        return "·" * len(match[0])

    def blank_marker(match: re.Match[str]) -> str:
        # Markers count up from 1, which tells them from the amount in "30 - padaria".
        nonlocal listed
        number = int(match[match.lastindex or 0])
        if number not in (1, listed + 1):
            return match[0]
        listed = number
        return blank(match)

    text = _MARKER.sub(blank_marker, text)
    if listed > 1:  # "responda 1 ou 2" points at the list
        text = _CHOICE.sub(lambda match: blank(match) if int(match[0][-1]) <= listed else match[0], text)
    return _NO_NUMBER.sub(blank, text)


def _with_cents(whole: Number, cents: Number, text: str) -> Number | None:
    """One amount out of "2 reais e 50 centavos" or "doze e cinquenta"."""
    if not (isinstance(whole.value, Decimal) and isinstance(cents.value, Decimal)):
        return None
    if not {whole.kind, cents.kind} <= {"amount", "plain"} or whole.value != whole.value.to_integral_value():
        return None
    if not _JOINT.fullmatch(text, whole.span[1], cents.span[0]):
        return None
    if _IN_CENTS.search(text, *cents.span) and 0 < cents.value < 1:
        fraction = cents.value
    elif cents.spelled and 10 <= cents.value < 100 and (cents.kind == "plain" or whole.kind == "plain"):
        if not (whole.spelled or _IN_UNITS.search(text, *whole.span)):
            return None
        fraction = cents.value / 100
    else:
        return None
    value = whole.value + fraction.copy_sign(whole.value)
    return Number("amount", value, (whole.span[0], cents.span[1]), spelled=whole.spelled)
