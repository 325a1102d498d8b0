"""The second layer: identifiers with a shape. Every repeat is bounded or possessive, which keeps time linear."""

import re
from collections.abc import Callable, Iterator
from operator import mul

from lukre_lab.common.masking.members import NOT_DIGITS, Members, national_number
from lukre_lab.common.masking.shadow import CLAIMED, FILLER, Span

# A number that continues an amount, a date or a longer token is none of ours.
_FRESH = r"(?<![a-z0-9$])"  # comes before any lookahead: in a text of numbers it rules out most places at once
_START = r"(?<!\$ )(?<!\d\.)(?>(?<!\d[,/:-])|(?!\d\d?\D))"
_END = r"(?![a-z0-9]|[.,]\d\d?(?!\d)|/\d\d?(?!\d)| ?(?:reais|real|contos?|pilas?|mil)\b)"
_GAP = r"[ .-]{0,3}+"
_AREA = r"(?:1[1-9]|2[12478]|3[1-578]|4[1-9]|5[1345]|6[1-9]|7[134579]|8[1-9]|9[1-9])"
_EIGHT = rf"(?:\d{{4}}{_GAP}\d\d[ -]?\d\d|\d\d[ -]\d{{3}}[ -]\d{{3}})"
_PHONE = (
    rf"{_FRESH}(?=[+(\d][\d +().x-]{{7}}){_START}(?:"
    rf"(?:\(?(?:\+ ?|00)?55\)?{_GAP})?(?:\( ?(?:0|0?xx)?{_AREA} ?\)|(?<!dia )(?:0(?:xx|\d\d)? ?)?{_AREA}){_GAP}"
    rf"(?:9{_GAP}{_EIGHT}|[2-9]\d{{3}}{_GAP}\d{{4}})"
    rf"|\+[1-9](?:[ ()-]{{0,2}}\d){{9,13}}?"
    rf"|9[ .-]?\d{{4}}{_GAP}\d{{4}}"
    rf"|(?!20\d\d-20\d\d|\d\d00-\d\d00)[2-9]\d{{3}}-\d{{4}}"
    rf"){_END}"
)
_CPF = rf"{_START}\d{{3}}[. ]?\d{{3}}[. ]?\d{{3}}[-./ ]?\d\d{_END}"
_CUE_GAP = r"[^\d\n$\x00]{0,12}?"
_STREET = r"\b(?:rua|r\.|avenida|av\b\.?|alameda|al\.|travessa|tv\.|praca|rodovia|rod\.|estrada|largo|viela|beco)"
_NOT_A_STREET = (
    r"(?:hoje|hj|ontem|agora|por|pra|para|foi|deu|e|eh|a|o|com|no|na|em|dia|mais|uns|que|r|gastei|paguei|comprei"
    r"|custou|saiu|ficou|alimentacao|pedagio|cima|baixo|casa|manha|tarde|noite)\b"
)
_ADDRESS = (
    rf"{_STREET} ?(?<=[ .])(?:\d\d? (?=de ))?(?:(?!{_NOT_A_STREET})[a-z'{FILLER}]{{1,40}}+\.?[ ,-]{{1,3}}+){{1,6}}"
    rf"(?:(?:n[o°]?\.?|numero) ?)?(?:\d\.\d{{3}}|\d{{1,5}}+(?![.]\d|x)[a-d]?|s/n){_END}"
    r"(?:[ ,-]{1,3}(?:apto?|ap|apartamento|bloco|bl|casa|sala|lote)\b\.? ?(?:\d{1,4}[a-d]?|[a-h])"
    rf"{_END}){{0,3}}"
)
_NAMED_STREET = re.compile(
    r"\b(?:[Rr]ua|[Aa]venida|[Aa]v\.|[Aa]lameda|[Tt]ravessa)(?: (?:d[aeo]s? )?[A-ZÀ-Ú][a-zà-ú]{1,30}\b){1,5}"
)
_NOT_ALPHANUMERIC = bytes(code for code in range(256) if code not in b"0123456789abcdefghijklmnopqrstuvwxyz")
_VALUES = bytes((code - ord("0")) % 256 for code in bytes(range(256)).upper())
_DOUBLED = bytes.maketrans(bytes(range(10)), bytes((0, 2, 4, 6, 8, 1, 3, 5, 7, 9)))
# Eight digits close together, or the end of an alphanumeric CNPJ.
_LONG_NUMBER = re.compile(r"[0-9](?:(?:[ ().x/\x01-]{0,4}+[0-9]){7}|(?<=[a-z0-9]{12}\d)\d|(?<=[a-z0-9]{4}-\d)\d)")
_STREET_WORD = re.compile(_STREET.removeprefix(r"\b"))


def _check_digits(*weights: int) -> Callable[[str], bool]:
    """The modulo 11 check of a CPF or CNPJ, where a character counts as its code less that of "0".

    Written here for speed: a text can be all candidates. The tests compare it with validate_docbr.
    """

    shorter = weights[1:]

    def is_valid(number: str) -> bool:
        codes = number.encode().translate(_VALUES)
        return (
            len(codes) == len(weights) + 1
            and sum(map(mul, codes, shorter)) * 10 % 11 % 10 == codes[-2]
            and sum(map(mul, codes, weights)) * 10 % 11 % 10 == codes[-1]
            and len(set(codes)) > 1
        )

    return is_valid


_is_cpf = _check_digits(11, 10, 9, 8, 7, 6, 5, 4, 3, 2)
_is_cnpj = _check_digits(6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)


def _passes_luhn(digits: str) -> bool:
    values = digits.encode().translate(_VALUES)
    return sum(values[-1::-2] + values[-2::-2].translate(_DOUBLED)) % 10 == 0


# Kind, a piece of text without which the search is skipped, pattern, check. The group `it`, if any, is what is masked.
_Rule = tuple[str, str, re.Pattern[str], Callable[[str], bool] | None]
_MAILBOX = rf"[\w.+%{FILLER}-]"
_KEY_RULES: list[_Rule] = [
    ("PHONE", "@", re.compile(r"(?<![\d+])\+?\d[\d:-]{7,40}+@\x01*+(?:s\.whatsapp\.net|[cg]\.us|lid)\b"), None),
    (
        "EMAIL",
        "@",
        re.compile(rf"{_MAILBOX}(?<!{_MAILBOX}.){_MAILBOX}*+@[\w{FILLER}-]++(?:\.[a-z][a-z0-9-]*+)++"),
        None,
    ),
    ("PIX", "-", re.compile(r"[0-9a-f](?<![a-z0-9].)[0-9a-f]{7}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?![a-z0-9])"), None),
    ("PIX", "pix", re.compile(r"pix[^\n]{0,20}?\b(?P<it>[0-9a-f]{32})\b"), None),
]
_NUMBER_RULES: list[_Rule] = [
    # One mobile number in a hundred passes the CPF check, so the word "CPF" settles which it is.
    ("CPF", "cpf", re.compile(rf"cpf{_CUE_GAP}(?P<it>\d{{3}}[. ]?\d{{3}}[. ]?\d{{3}}[-./ ]?\d\d)(?!\d)"), _is_cpf),
    (
        "CNPJ",
        "",
        re.compile(
            rf"\b(?=\w\w(?:\.|\w{{6}}|\b(?<=\d\d) \d)){_FRESH}{_START}"
            rf"[a-z0-9]{{2}}[. ]?[a-z0-9]{{3}}[. ]?[a-z0-9]{{3}}[/. ]?\x01*[a-z0-9]{{4}}[-. ]?\d\d{_END}"
        ),
        _is_cnpj,
    ),
    (
        "CARD",
        "",
        re.compile(
            rf"{_FRESH}(?=[2-6]\d{{3}}){_START}\d{{4}}"
            rf"(?:(?:[ .-]\d{{4}}){{3}}|[ .-]\d{{6}}[ .-]\d{{4,5}}|\d{{10,15}}){_END}"
        ),
        _passes_luhn,
    ),
    ("CEP", "cep", re.compile(rf"\bcep{_CUE_GAP}(?P<it>\d\d\.?\d{{3}}[ -]?\d{{3}})(?!\d)"), None),
    ("PHONE", "", re.compile(_PHONE), None),
    ("CPF", "", re.compile(rf"{_FRESH}(?=\d{{3}}){_CPF}"), _is_cpf),
    ("CEP", "-", re.compile(rf"{_FRESH}(?=\d\d){_START}\d\d\.?\d{{3}}-\d{{3}}{_END}"), None),
    (
        "PHONE",
        "",
        re.compile(
            rf"\b(?:tel|telefone|fone|cel|celular|zap|whats|whatsapp|fixo|ligar?|contato){_CUE_GAP}"
            rf"(?P<it>(?:{_AREA}9?)?[2-9]\d{{3}}[ .]?\d{{4}}){_END}"
        ),
        None,
    ),
]
_ADDRESS_RULE: _Rule = ("ADDRESS", "", re.compile(_ADDRESS), None)


def _member_rules(shadow: str, members: Members) -> Iterator[_Rule]:
    """For spellings that only a known number gives away. Compiled only when its digits are in the text."""
    digits = NOT_DIGITS.sub("", shadow) if members.phones else ""
    for phone in members.phones:
        if len(phone) >= 8 and phone[-8:] in digits:
            area, line = ("[ ().-]{0,3}".join(part) for part in (phone[:-8], phone[-8:]))
            prefix = rf"(?:\+?\d\d{_GAP})?\(?{area}[ ().-]{{0,3}}" if area else ""
            yield "PHONE", "", re.compile(rf"(?<![\d$])(?<!\$ ){prefix}(?:9{_GAP})?{line}(?!\d|,\d\d\b)"), None


def _windows(trigger: re.Pattern[str], shadow: str, margin: int) -> list[tuple[int, int]]:
    """The stretches around each trigger. A cheap search for these spares the costly ones most of the text."""
    windows: list[tuple[int, int]] = []
    position = 0
    while match := trigger.search(shadow, position):
        start = max(match.start() - margin, 0)
        if windows and start <= windows[-1][1]:
            start = windows.pop()[0]
        windows.append((start, match.end() + 2 * margin))
        position = match.end() + margin // 2
    return windows


def _apply(rule: _Rule, shadow: str, windows: list[tuple[int, int]], members: Members, spans: list[Span]) -> str:
    kind, _, pattern, is_valid = rule
    group = pattern.groupindex.get("it", 0)
    pieces: list[str] = []
    identity: str | int
    done = 0
    for position, limit in windows:
        while match := pattern.search(shadow, position, limit):
            start, end = match.span(group)
            if kind == "PHONE":
                identity = national_number(match[group]) or match[group]
                identity = members.phones.get(identity, identity)
            elif kind == "EMAIL":
                identity = match[group].replace(FILLER, "")
            else:
                identity = match[group].encode("ascii", "ignore").translate(None, _NOT_ALPHANUMERIC).decode()
                if is_valid and not is_valid(identity):
                    position = match.start() + 1
                    continue
            spans.append((start, end, kind, identity))
            pieces += shadow[done:start], CLAIMED * (end - start)
            position = done = end
    return "".join([*pieces, shadow[done:]]) if pieces else shadow


def find_patterns(text: str, shadow: str, members: Members, spans: list[Span]) -> str:
    """Adds what it finds to `spans` and returns the shadow with those places claimed."""
    everywhere = [(0, len(shadow))]
    for rule in _KEY_RULES:
        if rule[1] in shadow:
            shadow = _apply(rule, shadow, everywhere, members, spans)
    if windows := _windows(_LONG_NUMBER, shadow, 60):
        for rule in (*_NUMBER_RULES, *_member_rules(shadow, members)):
            if rule[1] in shadow:
                shadow = _apply(rule, shadow, windows, members, spans)
    if not _STREET_WORD.search(shadow):
        return shadow
    shadow = _apply(_ADDRESS_RULE, shadow, everywhere, members, spans)
    # Without a house number, only capitals tell a street's name from the rest of the sentence.
    pieces: list[str] = []
    done = 0
    for match in _NAMED_STREET.finditer(text):
        start, end = match.span()
        if CLAIMED not in shadow[start:end]:
            spans.append((start, end, "ADDRESS", shadow[start:end]))
            pieces += shadow[done:start], CLAIMED * (end - start)
            done = end
    return "".join([*pieces, shadow[done:]])
