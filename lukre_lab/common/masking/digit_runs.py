"""These rules mask a long run of digits that is no amount, date or time, and a short one after a label."""

import re

from lukre_lab.common.masking.members import Members, national_number
from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.shapes import END, START, identify, is_marked_amount, is_quantity, is_round
from lukre_lab.common.masking.vocabulary import is_ordinary

_RUN = re.compile(r"\d(?=(?:[-./,:]?\d){4}|\d{3}-x)\d*+(?:[-./,:]\d++)*+(?:-?x\b)?")
# No amount starts with a zero, so four digits are enough, unless they are an hour or a day.
_PADDED = re.compile(rf"0(?<![^\s(]0)(?<!\bas 0)(?<!dia 0)(?!800)\d{{3}}\b{END}(?![-.]\d)")
_ACCOUNT = re.compile(r"(?:\d{4}(?:-[\dx])?/)?\d{4,12}-[\dx]")
_BRANCH = re.compile(rf"{START}(?!\d\d00)\d{{4}}(?:-[\dx])?(?: | ?/ ?)\Z")
_CENTS_AFTER = re.compile(r"(.{9,}),\d\d?")
_GROUP = rf"\(?\d{{1,6}}+(?:[-.]\d{{2,6}}+(?<![.]\d\d))?\)?{END}(?![-.,]\d|[a-z])"
_SPACED = re.compile(rf"(?=[(\d][\d ().-]{{8}}){START}{_GROUP}(?: {{1,2}}(?:- )?{_GROUP})++")
_STAR = "[*•●x#]"
_STARRED = re.compile(
    rf"(?<![\d*•●x#])(?:\(\d\d\) ?)?[\d*•●x#]++"
    rf"(?:(?:[./-]|(?<={_STAR}{{3}}) (?={_STAR}{{2}}|\d{{3,4}}{END})| (?={_STAR}{{4}}))[\d*•●x#]++)*+"
)
_HIDDEN = re.compile(r"\*\*\*|••|●●|xxx|####|\d[.-]?\*\*[.-]?\d")
_EMPHASIS = re.compile(r"(\*{1,3})[\d./-]++\1")
_DIGIT_WORDS = ("zero", "um", "dois", "tres", "quatro", "cinco", "seis", "sete", "oito", "nove")
_DIGIT_WORD = rf"(?:{'|'.join(_DIGIT_WORDS)}|meia|onze)\b"
_SPOKEN = re.compile(rf"\b{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}){{3,}}+")
_CODE_BEFORE = re.compile(r"(?<![a-z0-9])(?:[a-z0-9]{0,30}\d[a-z]{1,8}|[a-z]{1,2}-?)\Z")
_CODE_AFTER = re.compile(r"[a-z]{1,12}+\d[a-z0-9]*+|[a-z]{1,2}\b|-[a-z]\b")
_GROUPS_BEFORE = re.compile(r"(?<!\S)(?<!dia )0\d{0,4} (?:\d{1,5} ){0,3}\Z")
_GROUPS_AFTER = re.compile(rf"(?: 0\d{{0,4}}\b{END}(?! de )){{1,3}}")
_CHECK_DIGIT = re.compile(rf" \d\b{END}")
_SHORTEST = 6
_MARKS = r"""[\s:=#"'.°*_(-]{0,6}+"""
_FILLER_WORD = r"(?:n[or]?|num|numero|number|e|eh|d[aeo] [a-z]++(?= eh?\b|:)|del[ae]|nov[ao]|em|com)(?![a-z])"
_NEAR = rf"(?:{_MARKS}{_FILLER_WORD}){{0,3}}{_MARKS}"
_FAR = rf"(?:{_MARKS}[a-z/]{{1,15}}+){{0,4}}?{_MARKS}"
_PART_OF = rf"{_FAR}(?:final|termina[a-z]*+|acaba|comeca[a-z]*+|inicio|digitos)(?: (?:em|com|sao|eh?)\b)?{_MARKS}"
_CHECK = r"(?: ?- ?[\dx]\b|,? (?:digito|dig|dv)\W{0,2}[\dx]\b)"
_LABELLED_ACCOUNT = rf"\d[\d.]{{1,14}}\d(?:{_CHECK}|[x]\b)?"
_EXPIRY = r"(?:0[1-9]|1[0-2]) ?[/-] ?(?:20)?[23]\d(?![\d/-])"
_DOCUMENT = r"(?:\d{2,4}(?: \d{3,4}\b){2,3}|(?:[a-z]{1,3}-?)?\d(?:[./-]?[\da-z]){4,40}+)"

# Kind, the labels, what may stand between, the value, and whether it is one even when it could be a round amount.
_TABLE = (
    (
        "ACCOUNT",
        "ag agencia agen agenc agc agency branch",
        _NEAR,
        rf"\d{{3,5}}{_CHECK}?(?: ?/ ?{_LABELLED_ACCOUNT})?",
        True,
    ),
    ("ACCOUNT", "agencia cooperativa coop", f"(?! de ){_FAR}", rf"\d{{4}}{_CHECK}?", False),
    (
        "ACCOUNT",
        "conta cc cta cp c corrente poupanca account acct",
        _FAR,
        rf"(?=[\d.]{{3,16}}{_CHECK}|\d{{5}}|0\d{{3}})(?!\d\d?\.\d{{3}}(?![-.\d])){_LABELLED_ACCOUNT}",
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


def find_starred(page: Page) -> None:
    """Even the few digits that a receipt shows of a CPF, a card or a phone can identify it."""
    folded = page.folded
    for match in _STARRED.finditer(folded) if _HIDDEN.search(folded) else ():
        start, end = match.span()
        if _HIDDEN.search(match[0]) and sum(map(str.isdigit, match[0])) > 1 and not _EMPHASIS.fullmatch(match[0]):
            page.take(start, end, "NUMBER")


def find_digit_runs(page: Page, members: Members) -> None:
    for match in _SPACED.finditer(page.folded):
        if length := _spaced_number(match[0], members):
            page.take(match.start(), match.start() + length, *identify(match[0][:length], members))
    folded = page.folded
    for match in _RUN.finditer(folded):
        start, end = match.span()
        if is_quantity(folded, start, end):
            continue
        if _ACCOUNT.fullmatch(match[0]):
            branch = _BRANCH.search(folded, max(start - 9, 0), start)
            page.take(start, end, *identify(match[0], members, "ACCOUNT"))
            if branch:
                page.take(branch.start(), branch.start() + len(branch[0].rstrip(" /")), "ACCOUNT")
        elif sum(map(str.isdigit, match[0])) >= _SHORTEST or (match[0].isdigit() and match[0][0] == "0"):
            if head := _CENTS_AFTER.fullmatch(match[0]):  # "11987654321,50 reais"
                end = start + len(head[1])
            kind, identity = identify(folded[start:end], members)
            if kind == "NUMBER":
                start, end = _with_groups(folded, *_with_letters(folded, start, end))
                identity = identify(folded[start:end], members)[1]
            page.take(start, end, kind, identity)
            page.take(*match.span(), kind, identity)  # if the letters were taken by the run before
    for match in _PADDED.finditer(page.folded):
        page.take(*match.span(), "NUMBER")
    if len(page.words.intersection(_DIGIT_WORDS)) > 1:
        for match in _SPOKEN.finditer(page.folded):
            page.take(*match.span(), "NUMBER")


def _spaced_number(written: str, members: Members) -> int:
    """How much of a row of groups is one number: none if they are several amounts."""
    groups = re.findall(r"\d+", written)
    digits = "".join(groups)
    if len(digits) >= 8 and national_number(digits) in members.phones:
        return len(written)
    if len(groups) == len(digits):
        return len(written) if len(digits) >= _SHORTEST else 0
    padded = any(group[0] == "0" and len(group) > 2 for group in groups) and not written.endswith("000")
    if len(digits) < (8 if padded else 9):
        return 0
    if not padded and all(group[-1] in "05" or len(group) == 1 or group[:3] == "202" for group in groups):
        return 0
    if len(groups) == 2 and (min(map(len, groups)) < 4 or any(map(is_round, groups))):
        return 0
    if len(groups) > 3 and {len(group) for group in groups[:-1]} == {4} and len(groups[-1]) in (2, 3):
        return len(written.rpartition(" ")[0].rstrip())  # the amount after a number in fours
    return len(written)


def _with_groups(folded: str, start: int, end: int) -> tuple[int, int]:
    """Short groups that start with a zero are no amounts, so they belong to the number beside them."""
    before, after = _GROUPS_BEFORE.search(folded, max(start - 20, 0), start), _GROUPS_AFTER.match(folded, end)
    end = after.end() if after else end
    if (before or after) and (check := _CHECK_DIGIT.match(folded, end)):
        end = check.end()
    return before.start() if before else start, end


def _with_letters(folded: str, start: int, end: int) -> tuple[int, int]:
    """The letters of a code such as FZ123456 go with its digits, and a word that is only glued to them stays."""
    before = _CODE_BEFORE.search(folded, max(start - 40, 0), start)
    after = _CODE_AFTER.match(folded, end)
    if before and (len(before[0]) == 1 or not is_ordinary(before[0])):
        start = before.start()
    return start, after.end() if after and not is_ordinary(after[0]) else end


for _kind, _labels, _gap, _value, _certain in _TABLE:
    _pattern = re.compile(rf"{_gap}({_value}){END}(?![-.]\d)")
    for _label in _labels.split():
        _RULES.setdefault(_label, []).append((_kind, _pattern, _certain))

_FAR_ON = r"(?:[\s,;:|.-]{1,3}(?:val|venc|exp|data|cod|cv|seg|d?e\b|o\b|ate)[a-z]{0,8}+){0,4}?[\s,;:|.-]{1,3}"
# What follows an agência is an account however short, and what follows a card is its expiry and code.
_SEQUELS = {
    "ACCOUNT": re.compile(rf"[\s,;/e-]{{1,4}}(?:conta(?: corrente)?|c[/.]?[cp]?){_NEAR}({_LABELLED_ACCOUNT}){END}"),
    "CARD": re.compile(rf"{_FAR_ON}({_EXPIRY})(?:{_FAR_ON}(\d{{3}}){END})?"),
}
_CODE_OF_A_CARD = re.compile(rf"{_NEAR}(\d{{3}}){END}")
_OF_A_CARD = re.compile(r"cart|card|validade|credito|debito|visa|master|elo\b|cv[vc]")
_NOT_A_LABEL = re.compile(r"\b(?:valor|preco|saldo|total|parcela|no|ao|por) (?:final|fim)\Z")
_PLATE = re.compile(r"(?:(?<![a-z0-9])|(?<=placa))([a-z]{3})([- ]?)(\d[a-z\d]\d\d)(?![a-z\d]|[.,/-]\d)")
_PLATE_END = re.compile(r"\d[a-z\d]\d\d")
_VEHICLE = re.compile(r"carro|moto|veiculo|multa|ipva|licenciamento|detran")


def find_labelled(page: Page, members: Members) -> None:
    folded = page.folded
    for label, label_start, label_end in page.places_of(_RULES.keys()):
        for kind, pattern, certain in _RULES[label]:
            if not (match := pattern.match(folded, label_end)) or is_marked_amount(folded, *match.span(1)):
                continue
            value, earlier = match[1], max(label_start - 60, 0)
            of_a_card = kind in ("CARD", "SECRET") and _OF_A_CARD.search(folded, earlier, match.end() + 12)
            if kind == "CARD" and _NOT_A_LABEL.search(folded, earlier, label_end):
                continue
            if kind == "SECRET" and label.startswith("venc") and not (of_a_card and value[-2:] > "26"):
                continue  # a bill's month
            if label == "c" and not folded.endswith(("c/", "c.", "c "), 0, label_start):
                continue
            if certain or of_a_card or not (value.isdigit() and _could_be_amount(value)):
                page.take(*match.span(1), *identify(value, members, kind))


def find_card_codes(page: Page) -> None:
    """Three digits are too few for a code, unless a card is the subject."""
    folded = page.folded
    for _, start, end in page.places_of({"cod", "codigo", "codiguinho", "digitos", "numeros"}):
        match = _CODE_OF_A_CARD.match(folded, end)
        if match and _OF_A_CARD.search(page.text[max(start - 80, 0) : end + 40].lower()):
            page.take(*match.span(1), "SECRET")


def _could_be_amount(digits: str) -> bool:
    return is_round(digits) or digits[:3] == "202"


def find_sequels(page: Page) -> None:
    folded = page.folded
    for _, end, kind, _, _ in page.spans.copy():
        if kind in _SEQUELS and (match := _SEQUELS[kind].match(folded, end)):
            for group in range(1, (match.lastindex or 0) + 1):
                page.take(*match.span(group), "SECRET" if kind == "CARD" else kind)


def find_plates(page: Page) -> None:
    folded = page.folded
    for match in _PLATE.finditer(folded) if _PLATE_END.search(folded) else ():
        letters, gap, number = match.groups()
        start, end = match.span()
        before = folded[max(start - 40, 0) : start]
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
