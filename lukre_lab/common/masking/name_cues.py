"""The places where a sentence or a receipt expects a person, so that a word outside the lists is a name."""

import re

from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.vocabulary import word_list

_SPACE = r"""[ :*"'.=-]{1,5}+"""
_TO = r"(?: [^\s\x00]{1,20}+){0,4}? (?:pr[ao]|para|p/?|ao|com|c/|(?<=\d )a)(?: [ao])? (?=[a-z])"
_FROM = r"(?: (?:um|o|pix|de|r\$|reais|hoje|ontem|emprestados?|(?:r\$)?[\d.,]++)){0,5}? d[aeo] (?=[a-z])"
_RECEIPTS = "recebi recebido recebida recebeu peguei ganhei cobrar cobrei emprestado"
_FIELDS = (
    "nome destino origem favorecido favorecida pagador recebedor beneficiario beneficiaria titular remetente"
    " destinatario cliente sacado paciente aluno aluna responsavel apelido transf"
)
_TRANSFERS = (
    "transferi transfere mandei manda enviei enviado enviada enviou devo devendo emprestei"
    " devolvi passei paguei pagar dei depositei rachei dividi acertei"
    " reembolsei mesada presente falei"
)
_DEEDS = (
    "devolveu emprestou pagou mandou enviou transferiu cobrou depositou deve devem recebeu gastou dividiu pediu"
    " passou fez"
)
_AFTER = {
    **dict.fromkeys(_TRANSFERS.split(), re.compile(_TO)),
    **dict.fromkeys(_RECEIPTS.split(), re.compile(_FROM)),
    **dict.fromkeys(("pix", "ted", "transferencia"), re.compile(f"{_TO}|{_FROM}")),
    **dict.fromkeys(
        _FIELDS.split(), re.compile(rf"(?: (?:completo|del[ae]|d[ao] [a-z]++))?(?: eh?\b)?(?:{_SPACE}\n?|\n)")
    ),
    **dict.fromkeys(("de", "para", "quem"), re.compile(r"(?: pagou| recebeu)?(?::[ *\n]{0,3}|\n)")),
}
_STATEMENT = re.compile(r" (?:enviad[ao]|recebid[ao]|qrs)[ :-]{1,3}")
_AFTER_AMOUNT = re.compile(r"(?:(?<=\d )|(?<=reais )|(?<=conto ))(?:pr[ao]|ao|para [ao]) ")
_TITLED = re.compile(r"\.? |\.")
_DOER = re.compile(r"\b([a-z]{2,20}+)(?: ([a-z]{2,20}+))??(?: (?:me|te|nos|ja|lhe|n|nao|ainda|so|tb|que|q)){0,3} \Z")


def expected_names(page: Page) -> set[int]:
    """The positions at which a name may start."""
    shadow = page.shadow
    places = {match.end() for cue, _, end in page.places_of(_AFTER.keys()) if (match := _AFTER[cue].match(shadow, end))}
    for _, _, end in page.places_of({"pix", "ted"}):
        if match := _STATEMENT.match(shadow, end):
            places.add(match.end())
    for _, start, _ in page.places_of({"pra", "pro", "ao", "para"}):
        if match := _AFTER_AMOUNT.match(shadow, start):
            places.add(match.end())
    for cue, start, end in page.places_of(word_list("people_words")):
        # "pro seu Nicanor", but not "seu lançamento"
        if (cue != "seu" or shadow.endswith("o ", 0, start) or page.text[end + 1 : end + 2].isupper()) and (
            match := _TITLED.match(shadow, end)
        ):
            places.update([match.end()] if len(cue) < 5 or match[0] == " " else [])
    for _, start, _ in page.places_of(set(_DEEDS.split())):
        if match := _DOER.search(shadow, max(start - 48, 0), start):
            places.update((match.start(1), match.start(2)))
    return places
