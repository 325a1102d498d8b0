"""These rules find addresses: streets with or without a number, Brasília's blocks, flats and coordinates."""

import re

from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.shapes import END
from lukre_lab.common.masking.vocabulary import is_listed_word, is_ordinary, vocabulary, word_list

_STREETS = frozenset(
    {"rua", "r", "avenida", "av", "avda", "alameda", "al", "travessa", "tv", "trav", "praca", "pca", "rodovia", "rod"}
    | {"estrada", "estr", "largo", "viela", "beco", "ladeira", "servidao", "bairro", "edificio", "ed", "residencial"}
    | {"condominio", "cond", "sitio", "chacara"}
)
# These are everyday words or initials too, so it takes a capital or a person's name to make a street of them.
_DOUBTFUL = frozenset({"r", "al", "tv", "ed", "largo", "residencial", "condominio", "cond", "sitio", "chacara"})
_BUILDINGS = frozenset({"bairro", "edificio", "ed", "residencial", "condominio", "cond", "sitio", "chacara"})
_PARTICLES = frozenset({"de", "da", "do", "das", "dos"})
_PART_WORDS = "apto apt ap ape apartamento bloco bl torre casa cs sala lote lt quadra qd conjunto conj cj andar km"
_PART = (
    rf"(?:{'|'.join(_PART_WORDS.split())}|q[il]|rua)(?![a-z])\.? ?(?:n[o°.] ?)?"
    rf"(?:\d{{1,4}}(?:-?[a-z])?|[a-z]\d{{0,2}}(?<! [eo](?= (?!ap|casa|lote))))\b{END}"
)
_PARTS = re.compile(rf"(?:[ ,/-]{{1,3}}(?:n[oa] )?(?:{_PART}|fundos\b|\d\d?[o°] andar)){{1,5}}")
_BLOCK = re.compile(_PART)
_SECTOR = re.compile(r"(?!sho|she|sql)s[qh][a-z]{1,3}|s[cr][lr]?[ns]|cl[ns]w?|q[ns][a-z]?|q[eilr]|sm[pd][wb]|eq[ns]")
_SECTOR_NUMBER = re.compile(rf"(?: q[il])?[ -]?\d{{1,4}}(?:/\d{{3}})?\b{END}")
_NAME_WORD = re.compile(r"(?:\. ?|:? )(\d\d?[o°]?(?= de [a-z])|[a-z][a-z'-]{0,30}+(?![$]))")
_NUMBER = re.compile(
    rf"(?P<mark> ?[,-] ?|,? ?(?:n[or°]?\.?[o°]?|num\.?|numero) ?)?(?(mark)| ?)"
    rf"(?P<digits>\d\.\d{{3}}|\d{{1,5}}+(?![.]\d|x|h\b)(?:-?[a-d]\b)?|s/n[o°]?){END}"
)
_NUMBERED_STREET = re.compile(rf" (?:[a-z]-?)?\d{{1,3}}(?=,? (?:n[o°.]|numero|casa|lote|quadra|qd|lt)|, \d++{END})")
_OTHER_AMOUNT = re.compile(r"(?<![\d/:\w])(?<!dia )(?<!as )(?!99\b)\d++(?![\d/:hx])")
_VERB = re.compile(r"(?:ndo|ei|ou|amos)\Z")
_HIGHWAY = re.compile(r"(?:\b(?:rodovia|rod\.?) )?\b[a-z]{2}[- ]?\d{3},? (?:n?o )?km ?\d{1,4}(?:,\d\b)?")
_COORDINATES = re.compile(r"-?\b\d\d?\.\d{4,15}+, ?-\d\d\.\d{4,15}")
_MAX_WORDS = 6
_MAX_FARE = 300


def find_addresses(page: Page) -> None:
    for match in _HIGHWAY.finditer(page.folded) if "km" in page.words else ():
        page.take(*match.span(), "ADDRESS")
    folded = page.folded
    found = [(start, end, cue) for cue, start, end in page.places_of(_STREETS)]
    found += [(start, end, "") for _, start, end in page.places_of(set(filter(_SECTOR.fullmatch, page.words)))]
    done = 0
    for start, end, cue in sorted(found):
        if start < done:
            continue
        sector = None if cue else _SECTOR_NUMBER.match(folded, end)
        if last := sector.end() if sector else _street_end(page, folded, cue, start, end) if cue else 0:
            done = parts.end() if (parts := _PARTS.match(folded, last)) else last
            page.take(start, done, "ADDRESS", re.sub(r"\W", "", folded[start:done]))
    folded = page.folded
    for start, cue in sorted((start, cue) for cue, start, _ in page.places_of(set(_PART_WORDS.split()))):
        if block := _BLOCK.match(folded, start):
            parts = _PARTS.match(folded, block.end())
            # By itself, "apto 1500" can be the rent.
            is_flat = cue.startswith("ap") and not block[0].endswith("00") and _has_other_amount(folded, *block.span())
            if parts or is_flat:
                page.take(start, (parts or block).end(), "ADDRESS")
    if ",-" in folded or ", -" in folded:
        for match in _COORDINATES.finditer(folded):
            page.take(*match.span(), "ADDRESS")


def _street_end(page: Page, folded: str, cue: str, start: int, position: int) -> int:
    """Where the street's name and number end, or 0 if this is no street."""
    if folded.endswith(" de ", 0, start) and cue == "rua" and page.text[start] == "r":
        return 0  # "comida de rua"
    if cue not in _DOUBTFUL and (numbered := _NUMBERED_STREET.match(folded, position)):
        return (_NUMBER.match(folded, numbered.end()) or numbered).end()
    sure = end = 0
    previous, doubted = "", False
    for _ in range(_MAX_WORDS):
        match = _NAME_WORD.match(folded, position)
        if not match or (match[0][0] == "." and len(previous or cue) > 4) or _BLOCK.match(folded, match.start(1)):
            break
        word, position = match[1], match.end()
        if _SECTOR.fullmatch(word) and _SECTOR_NUMBER.match(folded, position):
            break
        capitalised = page.text[match.start(1)].isupper()
        if word not in _PARTICLES:
            if word in word_list("function_words") or (word in word_list("not_streets") and not (end and capitalised)):
                break
            is_name = word in vocabulary().first_names or word in vocabulary().surnames
            if (
                not end
                and cue in _DOUBTFUL
                and not _names_a_place(page, folded, cue, start, word, is_name, capitalised)
            ):
                return 0
            end = position
            doubted |= not (
                capitalised or is_name or previous in _PARTICLES or not (is_listed_word(word) or _VERB.search(word))
            )
            sure = sure if doubted else end
        previous = word
    number = _NUMBER.match(folded, end) if end else None
    if number and cue in _BUILDINGS and not (number["mark"] and _has_other_amount(folded, start, number.end())):
        return sure
    if (
        number
        and not _is_amount(folded, start, number)
        and (sure or number["mark"] or cue != "rua" or _is_home(folded, start, number))
    ):
        return number.end()
    return sure


def _names_a_place(page: Page, folded: str, cue: str, start: int, word: str, is_name: bool, capitalised: bool) -> bool:
    if cue in _BUILDINGS:
        return capitalised and (is_name or not is_ordinary(word))
    abbreviated = folded.startswith(".", start + len(cue))
    if is_name or (cue == "r" and (abbreviated or word in word_list("people_words"))):
        return True
    return cue != "tv" and (capitalised or abbreviated or cue == "r") and not is_ordinary(word)


def _is_home(folded: str, start: int, number: re.Match[str]) -> bool:
    before = re.findall("[a-z]+", folded[max(start - 60, 0) : start])
    return (
        bool(_PARTS.match(folded, number.end()))
        or _has_other_amount(folded, start, number.end())
        or not word_list("home_words").isdisjoint(before)
    )


def _is_amount(folded: str, start: int, number: re.Match[str]) -> bool:
    """In "uber pra av paulista 23", something was bought and no other number can be its price."""
    if "n" in number[0] or not number["digits"].isdigit() or int(number["digits"]) > _MAX_FARE:
        return False
    around = re.findall("[a-z]+|99", f"{folded[max(start - 60, 0) : start]} {folded[number.end() : number.end() + 20]}")
    bought = not word_list("spending_words").isdisjoint(around)
    return bought and not number["mark"] and not _is_home(folded, start, number)


def _has_other_amount(folded: str, start: int, end: int) -> bool:
    before, after = folded[max(start - 80, 0) : start], folded[end : end + 80]
    return bool(_OTHER_AMOUNT.search(before.rpartition("\n")[2] + " " + after.partition("\n")[0]))
