"""What reads as an amount, a date or a time: the only long runs of digits that leave."""

import re

_UNIT = (
    r" ?(?:reais|real|contos?|pilas?|paus|mil|k|brl|usd|euros?|dolares|centavos"
    r"|tokens|characters|caracteres|bytes|ms|km|kwh|pontos|milhas)\b"
)
# Goes after a pattern, so that it does not end in the first digits of an amount, a date or a time.
END = rf"(?!\d|[.,/:]\d\d?(?!\d)|{_UNIT})"
# Goes before one, so that it does not begin in the last digits of those.
START = r"(?<![\d$])(?<!\$ )(?<!\d\.)(?>(?<!\d[,/:-])|(?!\d\d?\D))"

_DAY, _MONTH, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:19|20)\d\d"
_CLOCK = r"(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?"
_MONEY = r"(?:[1-9]\d{0,2}(?:(?:\.\d{3}){1,2},|,\d{3}\.|\.\d{3}\.|,\d{3},\d{3}\.)|[1-9]\d{0,6}[.,]|0[.,])\d\d?"
_PARTS = (
    rf"{_YEAR}[-/.]{_MONTH}(?:[-/.]{_DAY}(?:-{_CLOCK})?)?",
    rf"20[0-3]\d(?:0[1-9]|1[0-2])(?=\d\d){_DAY}(?:-?{_CLOCK})?",
    rf"(?:{_DAY}[-/.]{_MONTH}[-/.]|{_MONTH}/{_DAY}/)(?:{_YEAR}|\d\d)",
    rf"(?=\d{{8}}){_DAY}{_MONTH}20[23]\d",
    rf"(?:{_DAY}-)?{_DAY}/{_MONTH}",
    rf"{_MONTH}[-/.]{_YEAR}",
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?(?:-\d{4})?)?",
    r"1[6-9]\d{8}\.\d{3,9}",  # seconds since 1970
    _MONEY,
    r"[1-9]\d{0,2}[.,]\d{3}(?:[.,]000)?|[1-9]\.\d{3}\.\d00",
    # Round numbers and years, as in the ranges 2500-3200 and 2025-2026.
    rf"[1-9]\d{{0,2}}[05]|[1-9]\d{{2,3}}00|[1-9]\d{{3}}0{{3}}|[1-9]\d\d0{{5,6}}|{_YEAR}",
)
_QUANTITIES = re.compile(rf"(?:(?>(?:{'|'.join(_PARTS)})(?![\d.:]))[-/,]?)++|[1-9]\d{{0,4}}|\d{{1,3}}\.\d++")
_PLAIN = re.compile(r"[1-9][\d.,]*+")
_CURRENCY = re.compile(r"(?:[$€£]|\b(?:rs|brl|usd|eur))[ *-]{0,3}\Z")
_MONEY_WORD = re.compile(
    r"(?<![a-z])(?:valor|total|saldo|preco|amount|tokens|gastei|paguei|recebi|custa|custou|deu|ficou|saiu|vale|por"
    r"|entrada|financi[a-z]+|divida|devo|devedor|emprestimo|investi|apliquei|vendi|comprei|salario|lanca|anota)"
    r"(?: (?:de|e|eh|foi|em|uns))?[ :=\"']{1,4}\Z"
)
_HAS_UNIT = re.compile(_UNIT)
_CENTS = re.compile(rf"{_MONEY}|[1-9]\d?\.\d00")


def is_round(digits: str) -> bool:
    return digits[0] != "0" and digits.endswith("00")


def is_marked_amount(shadow: str, start: int, end: int) -> bool:
    """Whether cents, a currency or a unit leave no doubt."""
    return bool(
        _CENTS.fullmatch(shadow, start, end)
        or (
            _PLAIN.fullmatch(shadow, start, end)
            and (
                _CURRENCY.search(shadow, max(start - 6, 0), start)
                or (end - start < 11 and _HAS_UNIT.match(shadow, end))
            )
        )
    )


def is_quantity(shadow: str, start: int, end: int) -> bool:
    if _QUANTITIES.fullmatch(shadow, start, end) or is_marked_amount(shadow, start, end):
        return True
    run = shadow[start:end].replace(".", "")
    return (
        len(run) <= 7
        and run.isdigit()
        and run[0] != "0"
        and bool(_MONEY_WORD.search(shadow, max(start - 24, 0), start))
    )
