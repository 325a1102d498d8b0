"""Numbers too short to mask on sight, which a label names: agência 0912, final 4821, placa FGH 4821."""

import re

from lukre_lab.common.masking.members import Members
from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.quantities import END, is_marked_amount, is_round
from lukre_lab.common.masking.shapes import identify
from lukre_lab.common.masking.vocabulary import is_ordinary

_MARKS = r"""[\s:=#"'.°*_(-]{0,6}+"""
_FILLER_WORD = r"(?:n[or]?|num|numero|number|e|eh|d[aeo] [a-z]++(?= eh?\b|:)|del[ae]|nov[ao]|em|com)(?![a-z])"
_NEAR = rf"(?:{_MARKS}{_FILLER_WORD}){{0,3}}{_MARKS}"
_FAR = rf"(?:{_MARKS}[a-z/]{{1,15}}+){{0,4}}?{_MARKS}"
_PART_OF = rf"{_FAR}(?:final|termina[a-z]*+|acaba|comeca[a-z]*+|inicio|digitos)(?: (?:em|com|sao|eh?)\b)?{_MARKS}"
_CHECK = r"(?: ?- ?[\dx]\b|,? (?:digito|dig|dv)\W{0,2}[\dx]\b)"
_ACCOUNT = rf"\d[\d.]{{1,14}}\d(?:{_CHECK}|[x]\b)?"
_EXPIRY = r"(?:0[1-9]|1[0-2]) ?[/-] ?(?:20)?[23]\d(?![\d/-])"
_DOCUMENT = r"(?:\d{2,4}(?: \d{3,4}\b){2,3}|(?:[a-z]{1,3}-?)?\d(?:[./-]?[\da-z]){4,40}+)"

# Kind, the labels, what may stand between, the value, and whether it is one even when it could be a round amount.
_TABLE = (
    ("ACCOUNT", "ag agencia agen agenc agc agency branch", _NEAR, rf"\d{{3,5}}{_CHECK}?(?: ?/ ?{_ACCOUNT})?", True),
    ("ACCOUNT", "agencia cooperativa coop", f"(?! de ){_FAR}", rf"\d{{4}}{_CHECK}?", False),
    (
        "ACCOUNT",
        "conta cc cta cp c corrente poupanca account acct",
        _FAR,
        rf"(?=[\d.]{{3,16}}{_CHECK}|\d{{5}}|0\d{{3}})(?!\d\d?\.\d{{3}}(?![-.\d])){_ACCOUNT}",
        False,
    ),
    ("ACCOUNT", "iban swift", _NEAR, r"[a-z]{2}\d\d[a-z0-9]{10,30}", True),
    ("CARD", "final fim terminado terminada termina terminando finais digitos ending", _NEAR, r"\d{4}", False),
    ("NUMBER", "cpf cnpj rg telefone celular numero chave conta", _PART_OF, r"\d[\d.-]{0,8}\d", True),
    ("SECRET", "val validade valido venc vencimento vence exp expira expiry thru", _FAR, _EXPIRY, True),
    ("CPF", "cpf", _FAR, r"\d{3}[. ]?\d{3}[. ]?\d{3}[-./ ]?\d\d", True),
    ("NUMBER", "cpf cnpj rg", _FAR, r"\d{3}(?:\.(?!000)\d{3}|-\d\d)", True),
    ("CEP", "cep", _FAR, r"\d\d\.?\d{3}[ -]?\d{3}", True),
    (
        "PHONE",
        "tel telefone fone cel zap whats whatsapp fixo liga ligar contato",
        _FAR,
        r"[2-9]\d{3}[ .]?(?!20[23]\d)\d{4}(?![ -]\d{4})",
        True,
    ),
    (
        "NUMBER",
        "rg identidade cnh passaporte passport pis pasep nis nit titulo eleitor renavam chassi ctps sus cns crm oab"
        " documento doc matricula protocolo inscricao instalacao contrato apolice carteirinha autenticacao",
        _NEAR,
        rf"(?!\d{{1,2}}\.\d{{3}}(?![-./]?\d)|\d\d?/\d\d?/|\d{{4}}-\d\d-|\d\d?/\d\d?\b|\d\d/20\d\d\b|\d++x){_DOCUMENT}",
        False,
    ),
)
_RULES: dict[str, list[tuple[str, re.Pattern[str], bool]]] = {}
for _kind, _labels, _gap, _value, _certain in _TABLE:
    _pattern = re.compile(rf"{_gap}({_value}){END}(?![-.]\d)")
    for _label in _labels.split():
        _RULES.setdefault(_label, []).append((_kind, _pattern, _certain))

_FAR_ON = r"(?:[\s,;:|.-]{1,3}(?:val|venc|exp|data|cod|cv|seg|d?e\b|o\b|ate)[a-z]{0,8}+){0,4}?[\s,;:|.-]{1,3}"
# What follows an agência is an account however short, and what follows a card is its expiry and code.
_SEQUELS = {
    "ACCOUNT": re.compile(rf"[\s,;/e-]{{1,4}}(?:conta(?: corrente)?|c[/.]?[cp]?){_NEAR}({_ACCOUNT}){END}"),
    "CARD": re.compile(rf"{_FAR_ON}({_EXPIRY})(?:{_FAR_ON}(\d{{3}}){END})?"),
}
_CODE_OF_A_CARD = re.compile(rf"{_NEAR}(\d{{3}}){END}")
_OF_A_CARD = re.compile(r"cart|card|validade|credito|debito|visa|master|elo\b|cv[vc]")
_NOT_A_LABEL = re.compile(r"\b(?:valor|preco|saldo|total|parcela|no|ao|por) (?:final|fim)\Z")
_PLATE = re.compile(r"(?:(?<![a-z0-9])|(?<=placa))([a-z]{3})([- ]?)(\d[a-z\d]\d\d)(?![a-z\d]|[.,/-]\d)")
_PLATE_END = re.compile(r"\d[a-z\d]\d\d")
_VEHICLE = re.compile(r"carro|moto|veiculo|multa|ipva|licenciamento|detran")


def find_labelled(page: Page, members: Members) -> None:
    shadow = page.shadow
    for label, label_start, label_end in page.places_of(_RULES.keys()):
        for kind, pattern, certain in _RULES[label]:
            if not (match := pattern.match(shadow, label_end)) or is_marked_amount(shadow, *match.span(1)):
                continue
            value, earlier = match[1], max(label_start - 60, 0)
            of_a_card = kind in ("CARD", "SECRET") and _OF_A_CARD.search(shadow, earlier, match.end() + 12)
            if kind == "CARD" and _NOT_A_LABEL.search(shadow, earlier, label_end):
                continue
            if kind == "SECRET" and label.startswith("venc") and not (of_a_card and value[-2:] > "26"):
                continue  # a bill's month
            if label == "c" and not shadow.endswith(("c/", "c.", "c "), 0, label_start):
                continue
            if certain or of_a_card or not (value.isdigit() and _could_be_amount(value)):
                page.take(*match.span(1), *identify(value, members, kind))


def find_card_codes(page: Page) -> None:
    """Three digits are too few for a code, unless a card is the subject."""
    shadow = page.shadow
    for _, start, end in page.places_of({"cod", "codigo", "codiguinho", "digitos", "numeros"}):
        match = _CODE_OF_A_CARD.match(shadow, end)
        if match and _OF_A_CARD.search(page.text[max(start - 80, 0) : end + 40].lower()):
            page.take(*match.span(1), "SECRET")


def _could_be_amount(digits: str) -> bool:
    return is_round(digits) or digits[:3] == "202"


def find_sequels(page: Page) -> None:
    shadow = page.shadow
    for _, end, kind, _, _ in page.spans.copy():
        if kind in _SEQUELS and (match := _SEQUELS[kind].match(shadow, end)):
            for group in range(1, (match.lastindex or 0) + 1):
                page.take(*match.span(group), "SECRET" if kind == "CARD" else kind)


def find_plates(page: Page) -> None:
    shadow = page.shadow
    for match in _PLATE.finditer(shadow) if _PLATE_END.search(shadow) else ():
        letters, gap, number = match.groups()
        start, end = match.span()
        before = shadow[max(start - 40, 0) : start]
        labelled = "placa" in before or "plate" in before
        if not number.isdigit():
            is_plate = labelled or not (is_ordinary(letters) and (gap or number[1] in "xhk"))
        elif is_ordinary(letters):
            is_plate = labelled and page.text[start : start + 3].isupper() and gap != " "
        elif gap == " ":
            is_plate = labelled or (page.text[start : start + 3].isupper() and bool(_VEHICLE.search(before)))
        else:
            is_plate = labelled or not number.startswith("202")
        if is_plate:
            page.take(start, end, "PLATE", letters + number)
