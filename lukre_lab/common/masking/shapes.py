"""These rules tell a number's kind by its shape. Every repeat is bounded, which keeps time linear."""

import re
from collections.abc import Callable
from operator import mul

from lukre_lab.common.masking.members import Members, national_number
from lukre_lab.common.masking.page import Page

_VALUES = bytes((code - ord("0")) % 256 for code in bytes(range(256)).upper())
_DOUBLED = bytes.maketrans(bytes(range(10)), bytes((0, 2, 4, 6, 8, 1, 3, 5, 7, 9)))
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
_GAP = r"[ .-]{0,3}+"
_AREA = r"(?:1[1-9]|2[12478]|3[1-578]|4[1-9]|5[1345]|6[1-9]|7[134579]|8[1-9]|9[1-9])"
_EIGHT = rf"(?:\d{{4}}{_GAP}\d\d[ -]?\d\d|\d\d[ -]\d{{3}}[ -]\d{{3}})"
_PHONE = (
    rf"(?:(?:\(?(?:\+ ?|00)?55\)?{_GAP})?(?:\( ?(?:0|0?xx)?{_AREA} ?\)|(?<!dia )(?:0(?:xx|\d\d)? ?)?{_AREA}){_GAP}"
    rf"(?:9{_GAP}{_EIGHT}|[2-9]\d{{3}}{_GAP}\d{{4}})"
    rf"|\+[1-9](?:[ ().-]{{0,2}}\d){{9,13}}?"
    rf"|9[ .-]?\d{{4}}{_GAP}\d{{4}}"
    rf"|(?!20\d\d-20\d\d|\d\d[05]0-\d\d[05]0)[2-9]\d{{3}}-\d{{4}})"
)
_WHOLE_PHONE = re.compile(rf"(?:55|0)?{_AREA}(?:9\d|[2-9])\d{{7}}")
_NOT_ALPHANUMERIC = re.compile(r"[^0-9a-z]+")
_NEXT = r"(?:[\s.-]{0,3}+\d)"
_ALONE = r"(?![-./]\d{3}|-\d\b)"  # not the head of a longer number
# Eight digits close together, or the end of an alphanumeric CNPJ.
_LONG_NUMBER = re.compile(r"[0-9](?:(?:[\s().,x/-]{0,4}+[0-9]){7}|(?<=[a-z0-9]{12}\d)\d|(?<=[a-z0-9]{4}-\d)\d)")

_Rule = tuple[str, re.Pattern[str], Callable[[str], bool] | None]


def _modulo_11(*weights: int) -> Callable[[str], bool]:
    """A character counts as its code less that of "0"."""
    shorter = weights[1:]

    def is_valid(number: str) -> bool:
        if len(number) != len(weights) + 1:
            return False
        codes = number.encode().translate(_VALUES)
        return (
            sum(map(mul, codes, shorter)) * 10 % 11 % 10 == codes[-2]
            and sum(map(mul, codes, weights)) * 10 % 11 % 10 == codes[-1]
            and len(set(codes)) > 1
        )

    return is_valid


is_cpf = _modulo_11(11, 10, 9, 8, 7, 6, 5, 4, 3, 2)
is_cnpj = _modulo_11(6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)


def is_card(digits: str) -> bool:
    if not (14 <= len(digits) <= 19 and digits[0] in "23456") and not (len(digits) == 13 and digits[0] == "4"):
        return False
    values = digits.encode().translate(_VALUES)
    return sum(values[-1::-2] + values[-2::-2].translate(_DOUBLED)) % 10 == 0 and len(set(values)) > 1


def is_round(digits: str) -> bool:
    return digits[0] != "0" and digits.endswith("00")


def is_marked_amount(folded: str, start: int, end: int) -> bool:
    """Whether cents, a currency or a unit leave no doubt."""
    return bool(
        _CENTS.fullmatch(folded, start, end)
        or (
            _PLAIN.fullmatch(folded, start, end)
            and (
                _CURRENCY.search(folded, max(start - 6, 0), start)
                or (end - start < 11 and _HAS_UNIT.match(folded, end))
            )
        )
    )


def is_quantity(folded: str, start: int, end: int) -> bool:
    if _QUANTITIES.fullmatch(folded, start, end) or is_marked_amount(folded, start, end):
        return True
    run = folded[start:end].replace(".", "")
    return (
        len(run) <= 7
        and run.isdigit()
        and run[0] != "0"
        and bool(_MONEY_WORD.search(folded, max(start - 24, 0), start))
    )


def _rule(kind: str, pattern: str, is_valid: Callable[[str], bool] | None = None) -> _Rule:
    return kind, re.compile(pattern), is_valid


CPF = rf"(?<!\d)(?=\d{{3}}){START}(?:\d{{3}}[.,\s-]{{0,2}}){{2}}\d{{3}}[.,/\s-]{{0,3}}\d\d(?!\d)"
CNPJ = (
    r"(?:\b|(?<=cnpj)|(?<!\d)(?=\d\d))(?=\w\w(?:\.|\w{6}|(?<=\d\d) \d))(?<![\d$])(?<!\$ )(?<!\d\.)"
    r"[a-z0-9]{2}[. ]?[a-z0-9]{3}[. ]?[a-z0-9]{3}[/. ]?[a-z0-9]{4}[-. ]?\d\d(?!\d|[a-f]++\d)"
)
CARD = (
    rf"(?<!\d)(?=[2-6]\d{{3}}){START}\d{{4}}"
    r"(?:(?:[\s.-]{1,3}\d{4}){3}|[ .-]\d{6}[ .-]\d{4,5}|\d{9,15})(?!\d)"
)
# These come first, since a phone or a card can be found inside them.
_LONGEST = (
    # A boleto's line has 48 digits for a utility and 47 for a bank; its bar code and an invoice's key have 44.
    _rule(
        "NUMBER",
        rf"(?<!\d)(?=\d{{4}}){START}(?:\d{{44,}}+|8\d{{3}}{_NEXT}{{44}}|\d{{5}}{_NEXT}{{42}}|\d{{4}}{_NEXT}{{40}})(?!\d|,\d)",
    ),
    _rule("NUMBER", rf"(?<!\d)\d{{6}}{_NEXT}{{26}}(?!\d|,\d)"),  # a birth or marriage certificate
    # An IBAN in groups. Unbroken, it falls to the general rule.
    _rule("ACCOUNT", rf"\b[a-z]{{2}}\d\d [a-z0-9]{{4}}(?: \d[a-z0-9]{{3}}\b){{2,6}}(?: [a-z]?\d[a-z0-9]?\b{END})?"),
)
_RULES = (
    _rule("CNPJ", CNPJ, is_cnpj),
    _rule("CARD", CARD, is_card),
    _rule("PHONE", rf"(?<!\d)(?=[+(\d][\d +().x-]{{7}}){START}(?<!\d{{3}}-){_PHONE}{END}{_ALONE}(?![a-z]{{1,3}}\d)"),
    _rule("CPF", CPF, is_cpf),
    _rule("CEP", rf"(?<!\d)(?=\d\d){START}(?<!\d-)\d\d\.?\d{{3}}-\d{{3}}{END}{_ALONE}"),
)


def identify(written: str, members: Members, label: str = "NUMBER") -> tuple[str, str | int]:
    """The kind and identity of a folded number, however it is spelled. `label` is what the text calls it."""
    bare = _NOT_ALPHANUMERIC.sub("", written)
    if label in ("NUMBER", "CPF", "CARD", "PHONE") and bare.isdigit() and (label != "CPF" or not is_cpf(bare)):
        phone = national_number(bare)
        if phone in members.phones:
            return "PHONE", members.phones[phone]
        if label == "PHONE" or (label == "NUMBER" and _WHOLE_PHONE.fullmatch(bare) and not is_cpf(bare)):
            return "PHONE", phone
    if label in ("NUMBER", "CPF"):
        # One mobile number in a hundred passes the CPF check, so the label "CPF" settles which it is.
        card = bare.isdigit() and is_card(bare)
        label = "CPF" if is_cpf(bare) else "CNPJ" if is_cnpj(bare) else "CARD" if card else "NUMBER"
    return label, bare


def find_longest(page: Page) -> None:
    _apply(_LONGEST, page, Members(()))


def find_shapes(page: Page, members: Members) -> None:
    _apply(_RULES, page, members)


def _apply(rules: tuple[_Rule, ...], page: Page, members: Members) -> None:
    windows = _windows(page.folded)
    for kind, pattern, is_valid in rules if windows else ():
        folded = page.folded
        for position, limit in windows:
            while match := pattern.search(folded, position, limit):
                bare = _NOT_ALPHANUMERIC.sub("", match[0])
                if is_valid and not is_valid(bare):
                    position = match.start() + 1
                    continue
                position, identity = match.end(), national_number(match[0]) if kind == "PHONE" else bare
                page.take(*match.span(), kind, members.phones.get(identity, identity) if kind == "PHONE" else identity)


def _windows(folded: str, margin: int = 60) -> list[tuple[int, int]]:
    """Returns the spans around long numbers, so that the expensive searches can skip most of the text."""
    windows: list[tuple[int, int]] = []
    position = 0
    while match := _LONG_NUMBER.search(folded, position):
        start = max(match.start() - margin, 0)
        if windows and start <= windows[-1][1]:
            start = windows.pop()[0]
        windows.append((start, match.end() + 2 * margin))
        position = match.end() + margin // 2
    return windows
