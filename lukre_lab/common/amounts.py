"""This module parses amounts of money as people type them, and formats them for each locale."""

import re
from decimal import Decimal

MAX_DIGITS = 18  # before the cents; well inside Decimal's 28 digits, so sums stay exact

_AMOUNT = re.compile(
    r"(?P<sign>[-+−])?\s*(?:(?P<currency>R\$|US\$|\$|€)\s*(?(sign)|(?P<late_sign>[-−])?))?"
    r"(?P<number>[0-9]+(?:[., ][0-9]+)*)",
    re.IGNORECASE,
)
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[., ])[0-9]{3}(?:(?P=mark)[0-9]{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<cents>[0-9]+))?"
)
_UNGROUPED = re.compile(r"(?P<whole>[0-9]+)(?:[.,](?P<cents>[0-9]+))?")
_THOUSANDS_OR_DECIMALS = re.compile(r"([1-9][0-9]{0,2})([.,])([0-9]{3})")
_THOUSANDS_MARK = {"R$": ".", "US$": ","}  # `$` and `€` are written both ways


class AmountError(ValueError):
    """The text is not one unambiguous amount. The message gives the cause."""


def parse_amount(text: str) -> Decimal:
    """Reads `45,90`, `45.90`, `R$ 1.234,56` or `1,234.56`. The result has two decimal places."""
    typed = " ".join(text.split())
    if len(typed) > 3 * MAX_DIGITS:
        raise AmountError(f"{typed[:20]!r}... is too long for an amount")
    outer = _AMOUNT.fullmatch(typed)
    parts = outer and (_GROUPED.fullmatch(outer["number"]) or _UNGROUPED.fullmatch(outer["number"]))
    if not outer or not parts:
        raise AmountError(f"{typed!r} is not an amount; write it like 45,90 or 1234.56")
    doubtful = _THOUSANDS_OR_DECIMALS.fullmatch(outer["number"])
    if doubtful and doubtful[2] != _THOUSANDS_MARK.get((outer["currency"] or "").upper()):
        raise AmountError(
            f"{typed!r} is ambiguous: {doubtful[2]!r} may mark thousands or decimals; "
            f"write {doubtful[1]}{doubtful[3]}, or give two decimal places"
        )
    whole, cents = re.sub("[., ]", "", parts["whole"]), (parts["cents"] or "").rstrip("0")
    if len(cents) > 2:
        raise AmountError(f"{typed!r} has more than two decimal places")
    if len(whole) > MAX_DIGITS:
        raise AmountError(f"{typed!r} has more than {MAX_DIGITS} digits")
    value = Decimal(f"{whole}.{cents:0<2}")
    return -value if (outer["sign"] or outer["late_sign"]) in ("-", "−") else value


def format_amount(value: Decimal, locale: str) -> str:
    """`4,590.00` for en-US; `4.590,00` for pt-BR and es."""
    english = f"{value:,.2f}"
    return english if locale == "en-US" else english.translate(str.maketrans(",.", ".,"))
