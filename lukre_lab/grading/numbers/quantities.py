"""Reads the amount, count, percentage or id that starts at a place in a folded text."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from text_to_num import text2num  # type: ignore[import-untyped]

from lukre_lab.grading.numbers.language import (
    AND,
    CENT_UNIT,
    CURRENCY,
    GAP,
    MONEY_UNIT,
    MULTIPLIERS,
    Language,
)
from lukre_lab.grading.numbers.number import DateParts, Kind, Number, Reading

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
