"""This module finds the numbers in a message, as people and models write them."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache

from text_to_num import text2num  # type: ignore[import-untyped]

from lukre_lab.common.text import fold
from lukre_lab.grading.numbers.dates import DateReader
from lukre_lab.grading.numbers.language import (
    AND,
    CENT_UNIT,
    CURRENCY,
    GAP,
    LANGUAGES,
    MONEY_UNIT,
    MULTIPLIERS,
    DateParts,
    Kind,
    Language,
    Number,
    Reading,
)
from lukre_lab.suite.config import Locale

# A dash is a sign only where it touches the number and joins nothing: not in "10-20" or "luz - R$ 5".
_PREFIX = re.compile(rf"(?P<minus>(?<![\w%)])-)?(?:(?P<currency>{CURRENCY}){GAP}(?P<inner_minus>- ?)?)?")
_DIGITS = re.compile(
    r"[1-9]\d{0,2}(?:(?:\.\d{3}){1,8}(?:,\d+)?|(?:,\d{3}){1,8}(?:\.\d+)?|(?:\xa0\d{3}){1,8}(?:[.,]\d+)?)(?!\d)"
    r"|(?<=\$[ \xa0])[1-9]\d{0,2}(?: \d{3}){1,8}[.,]\d\d(?!\d)"
    r"|\d+(?:[.,]\d+)?"
)
_MULTIPLIER = re.compile(rf"{GAP}({'|'.join(MULTIPLIERS)})\b")
_K_AS_MARK = re.compile(r"k(\d{1,3})(?![.,]?\d|[a-z])")  # "1k5" is 1,5k
_DOTTED_DATE = re.compile(r"(3[01]|[12]\d|0[1-9])\.(1[0-2]|0[1-9])")
_DAYS = re.compile(rf"{GAP}(?:dias?|days?)\b")
_HALF_OF = re.compile(rf"(?:meio|medio|half a) ({'|'.join(MULTIPLIERS)})\b")
_AND_A_HALF = re.compile(r" (?:e meio|y medio|and a half)\b")
_REMAINDER = re.compile(rf" {AND} (?:(?P<digits>[1-9]\d\d)(?![.,]?\d|{GAP}(?:mil|k)\b)|(?=[a-z]))")
_SUFFIX = re.compile(
    rf"{GAP}(?:(?P<amount>(?:de )?{MONEY_UNIT}|(?:r\$|€|\$)(?!{GAP}\d))|(?P<cents>{CENT_UNIT})"
    r"|(?P<percent>%|por ?cento\b|por ciento\b|percent\b)|(?P<count>[x×](?![a-z])|vezes\b|veces\b))"
    r"|(?P<ordinal>\.?[ºª°]|(?:st|nd|rd|th)\b)"
)
_ID = re.compile(rf"(?:#|id\b{GAP}[:#]?|n\.?[º°]){GAP}(\d+)(?![.,]?\d)")
_MAY_BE_ID = re.compile(
    r"\b(?:lancamento|transacao|registro|numero|codigo|item|transaction|entry|number|transaccion) {1,3}$"
)
_DAY_CUE = re.compile(r"(?<!bom )(?<!por )\b(?:dia|day) $")
_NEXT_WORD = re.compile(r"[ -]?([a-z]{1,20})\b")
_CONNECTIVES = ("e", "and", "y")
_MAX_WORDS = 24
# text2num knows these only with their accents.
_ACCENTED = {
    "milhao": "milhão",
    "milhoes": "milhões",
    "bilhao": "bilhão",
    "bilhoes": "bilhões",
    "millon": "millón",
    "veintidos": "veintidós",
    "veintitres": "veintitrés",
    "veintiseis": "veintiséis",
}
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


def read_quantity(text: str, at: int, language: Language) -> Number | None:
    if match := _ID.match(text, at):
        return Number("id", Decimal(match[1]), match.span())
    prefix = _PREFIX.match(text, at)
    assert prefix  # all of it is optional
    if digits := _DIGITS.match(text, prefix.end()):
        values, end = _values(digits[0], language), digits.end()
        is_money = bool(re.search(r"[.,]\d\d$", digits[0][-3:]))
        if digits[0].isdigit() and (decimals := _K_AS_MARK.match(text, end)):
            values, end, is_money = [Decimal(f"{digits[0]}.{decimals[1]}") * 1_000], decimals.end(), True
        elif multiplier := _MULTIPLIER.match(text, end):
            remainder, end = _remainder(text, multiplier.end(), language)
            values, is_money = [values[0] * MULTIPLIERS[multiplier[1]] + remainder], True
    elif half := _HALF_OF.match(text, prefix.end()):
        values, end, is_money = [Decimal(MULTIPLIERS[half[1]]) / 2], half.end(), True
    elif not prefix["minus"] and (words := _spelled(text, prefix.end(), language)):
        values, end, is_money = [Decimal(words[0])], words[1], False
    else:
        return None
    if half := _AND_A_HALF.match(text, end):
        scale = MULTIPLIERS.get(text[at:end].split()[-1])
        values, end, is_money = [values[0] + Decimal(scale or 1) / 2], half.end(), is_money or bool(scale)

    suffix = _SUFFIX.match(text, end)
    unit = suffix.lastgroup if suffix else None
    if prefix["currency"] and unit != "amount":
        unit = None  # the x of "R$ 50 x 3" belongs to the 3
    if suffix and unit:
        end = suffix.end()
    elif text[at:end] in language.articles and not _follows(_DAY_CUE, text, at):
        return None
    if unit == "cents" and not is_money:
        values = [value / 100 for value in values]
    kind = _kind(unit, is_money or bool(prefix["currency"]))
    if kind in ("amount", "plain") and (prefix["minus"] or prefix["inner_minus"]):
        values = [value.copy_negate() for value in values]
    also: list[Reading] = [(kind, value) for value in values[1:]]
    if not language.month_first and (dotted := _DOTTED_DATE.fullmatch(text, at, end)):
        day = DateParts(None, int(dotted[2]), int(dotted[1]))
        if _follows(_DAY_CUE, text, at):
            return Number("date", day, (at, end))
        also.append(("date", day))
    if kind == "plain" or unit == "ordinal":
        if not digits and 1 <= values[0] <= 31 and _follows(_DAY_CUE, text, at):
            return Number("date", DateParts(day=int(values[0])), (at, end), spelled=True)
        also += _other_readings(text, at, end, values[0])
    return Number(kind, values[0], (at, end), tuple(also), spelled=not digits)


def _kind(unit: str | None, is_money: bool) -> Kind:
    if unit == "percent":
        return "percent"
    if is_money or unit in ("amount", "cents"):
        return "amount"
    return "count" if unit else "plain"


def _other_readings(text: str, at: int, end: int, value: Decimal) -> list[Reading]:
    written = text[at:end]
    if _DAYS.match(text, end):
        return [("days", value)]
    if re.fullmatch(r"(?:19|20)\d\d", written):
        return [("date", DateParts(year=int(written)))]
    if re.fullmatch(r"\d\d?(?:st|nd|rd|th)", written):
        return [("date", DateParts(day=int(value)))]
    return [("id", value)] if _follows(_MAY_BE_ID, text, at) else []


def _follows(cue: re.Pattern[str], text: str, at: int) -> bool:
    return bool(cue.search(text, max(0, at - 16), at))


def _values(digits: str, language: Language) -> list[Decimal]:
    """What the digits may mean, likeliest first. The locale settles a lone mark before three digits."""
    *groups, last = re.split(r"[.,]", re.sub(r"\s", "", digits))
    whole = Decimal("".join(groups) + last)
    if not groups:
        return [whole]
    fraction = Decimal(f"{''.join(groups)}.{last}")
    marks = set(digits) & {".", ","}
    if len(last) != 3 or len(marks) == 2 or len(groups[0]) > 3 or groups[0].startswith("0"):
        return [fraction]
    return [fraction, whole] if len(groups) == 1 and language.decimal_mark in marks else [whole]


def _remainder(text: str, at: int, language: Language) -> tuple[int, int]:
    """The hundreds after "2 mil", and where they end."""
    if match := _REMAINDER.match(text, at):
        if match["digits"]:
            return int(match["digits"]), match.end()
        if (words := _spelled(text, match.end(), language)) and 10 <= words[0] < 1_000:
            return words
    return 0, at


def _spelled(text: str, at: int, language: Language) -> tuple[int, int] | None:
    """The longest run of words that is one number: its value and where it ends."""
    words: list[str] = []
    found = None
    while len(words) < _MAX_WORDS and (match := _NEXT_WORD.match(text, at)):
        words.append(_ACCENTED.get(match[1], match[1]))
        at = match.end()
        if found and match[1] in _CONNECTIVES:
            continue
        if (value := _value_of(" ".join(words), language.code)) is None:
            break
        found = value, at
    return found


@lru_cache(maxsize=4_096)
def _value_of(words: str, code: str) -> int | None:
    with suppress(ValueError):
        return int(text2num(words, code))
    return None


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
