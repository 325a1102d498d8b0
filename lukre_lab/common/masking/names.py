"""Finds people's names: the members' and, as the third layer, common ones."""

import re

from lukre_lab.common.masking.members import PARTICLES, Members
from lukre_lab.common.masking.shadow import FILLER, Span, claim
from lukre_lab.common.masking.vocabulary import Reading, vocabulary

# Letters that are not in the middle of an id such as "3fada9c".
_LETTER = "a-zß-ɏͰ-ӿ"
_WORD = re.compile(rf"[{_LETTER}](?<![{_LETTER}0-9].)[{_LETTER}{FILLER}]*+(?!\d++[a-z])")
_NOT_PEOPLE = re.compile(
    r"\b(?=[a-z0-9]++[ ./])"
    r"(?:(?:conta|fatura|boleto|falta)s? d[ae] luz"
    r"|casas bahia|magazine luiza|(?:lojas?|na) marisa|valeria a pena|ricardo eletro"
    r"|(?:sao|sto\.?|santo|santa|sta\.?) (?:paulo|jose|joao|luis|bernardo|caetano|goncalo|vicente|carlos|francisco"
    r"|pedro|andre|amaro|antonio|catarina|maria|cruz|casa)|(?:drogarias?|farmacias?) (?:araujo|pacheco|venancio|nissei)"
    r"|(?:mix|grupo|supermercados?) mateus|joao pessoa|porto (?:alegre|seguro|velho)|belo horizonte|leroy merlin"
    r"|banco do brasil|ze delivery|oscar calcados|tok stok|gracas a deus|(?:meu|por|com) deus"
    r"|(?:em|ate|desde|mes de|\d\d? de|fim de|final de|inicio de) marco|marco(?= de 20\d\d|/\d)"
    r"|(?:\d++|dois|tres|uns|os|alguns|ultimos|proximos|esses|quantos) dias)\b"
)
_TITLES = frozenset(
    {"dona", "sr", "sra", "dr", "dra", "doutor", "doutora", "senhor", "senhora", "tia", "tio", "prof", "chamo", "chama"}
)
_CUES = frozenset(
    {"pra", "pro", "para", "a", "o", "ao", "da", "do", "pela", "pelo", "seu", "sou", "oi", "ola", "vo"}
    | {"filha", "filho", "irma", "irmao", "prima", "primo", "amiga", "amigo", "esposa", "marido", "vizinha", "vizinho"}
    | {"diarista", "faxineira", "baba", "pedreiro", "sogra", "sogro", "mae", "pai"}
)
_BRANDS_AND_PLACES = frozenset(
    {
        "luz",
        "natal",
        "claro",
        "bahia",
        "brasil",
        "franca",
        "holanda",
        "maranhao",
        "portugal",
        "lisboa",
        "salvador",
        "belem",
        "porto",
        "colombo",
        "alexa",
        "hermes",
        "estacio",
        "paulista",
        "kaiser",
        "cruzeiro",
        "folha",
        "deus",
        "jardim",
        "vila",
        "praia",
        "barra",
        "banco",
    }
)
_JOINS = frozenset({" ", "  ", "-", "_", "'"})
_MAX_WORDS = 8
_NAME = Reading.NAME  # looked up once: the loop meets it on every name


class NameFinder:
    def __init__(self, members: Members) -> None:
        self._members = members
        self._full_names: dict[str, str] = {}

    def find(self, text: str, shadow: str, is_person: bool, spans: list[Span]) -> None:
        """Adds one span for each run of words that names someone. `is_person` says that a name is expected here."""
        if not _WORD.search(shadow):
            return
        words, members = vocabulary(), self._members
        readings, member_words = words.readings, members.words
        shadow = _NOT_PEOPLE.sub(claim, shadow)
        run: list[str] = []
        run_start = run_end = 0
        last: re.Match[str] | None = None
        previous = ""
        for match in _WORD.finditer(shadow):
            word = match[0]
            if FILLER in word:
                word = word.replace(FILLER, "")
            if run or word in readings or word in member_words or previous in _TITLES or is_person:
                start, end = match.span()
                previous_start, previous_end = last.span() if last else (0, 0)
                adjacent = shadow[previous_end:start] in _JOINS
                follows = bool(run) and adjacent and previous_end == run_end
                linked = bool(run) and adjacent and not follows and previous != "e" and self._links(run[0], word)
                if word in PARTICLES and follows:
                    pass
                elif self._is_name(word, text, start, end, previous, previous_end, follows or linked, is_person):
                    if (follows or linked) and not self._starts_another(run, word):
                        run.append(word)
                    else:
                        leads = not run and adjacent and self._may_lead(previous, text[previous_start:previous_end])
                        self._close(run, run_start, run_end, spans)
                        run, run_start = ([previous, word], previous_start) if leads else ([word], start)
                    run_end = end
                elif run:
                    self._close(run, run_start, run_end, spans)
                    run = []
            previous, last = word, match
        self._close(run, run_start, run_end, spans)

    def _is_name(
        self, word: str, text: str, start: int, end: int, previous: str, previous_end: int, joined: bool, expected: bool
    ) -> bool:
        if word == "marco" and text[start:end].lower() != "marco":
            return False  # março
        reading = vocabulary().readings.get(word)
        if reading is _NAME or word in self._members.first_names:
            return True
        capitalised = text[start:end].istitle()
        if word in self._members.words and (reading in (None, Reading.EITHER) or joined or capitalised):
            return True
        if reading is Reading.NEVER:
            return False
        gap = text[previous_end:start]
        titled = previous in _TITLES and gap in (" ", ". ", ".")
        if reading is None:
            return capitalised and (titled or expected or (joined and text[previous_end - 1].islower()))
        if joined or titled or expected:
            return True
        cued = previous in _CUES and gap == " "
        if reading is Reading.EITHER:
            return cued or (capitalised and bool(previous) and gap in (" ", ", "))
        return cued and capitalised and word not in _BRANDS_AND_PLACES

    def _links(self, first: str, word: str) -> bool:
        """ "Ana da Silva" is one person and "a Ana do Bruno" two."""
        return word in vocabulary().surnames or self._members.share(first, word)

    def _starts_another(self, run: list[str], word: str) -> bool:
        first_names = self._members.first_names
        if len(run) >= _MAX_WORDS:
            return True
        return word in first_names and run[0] in first_names and not self._members.share(run[0], word)

    @staticmethod
    def _may_lead(word: str, written: str) -> bool:
        """Whether a word that was no name by itself begins the name after it, as in "rosa ferreira"."""
        words = vocabulary()
        return words.readings.get(word) is Reading.EITHER and word in words.first_names and "ç" not in written[3:4]

    def _close(self, run: list[str], start: int, end: int, spans: list[Span]) -> None:
        if not run:
            return
        identity: str | int | None = self._members.named(run)
        if identity is None:
            # A first name alone, and the first full name that begins with it, are taken for one person.
            identity = run[0]
            if len(run) > 1 and self._full_names.setdefault(run[0], full := " ".join(run)) != full:
                identity = full
        spans.append((start, end, "NAME", identity))
