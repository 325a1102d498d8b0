"""These rules find people's names: the members', common ones, and unknown words where a name is expected."""

import re
from functools import cache

from lukre_lab.common.masking.members import PARTICLES, Members, is_pet_name
from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.vocabulary import Reading, is_listed_word, is_ordinary, lines_of, vocabulary, word_list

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
# Letters that are not in the middle of an id such as "3fada9c".
_LETTER = "a-zß-ɏͰ-ӿ"
_WORD = re.compile(rf"[{_LETTER}](?<![{_LETTER}].)(?:(?<!\d.)[{_LETTER}]*+(?!\d++[a-f]++\d)|[{_LETTER}]{{2,}}+(?!\d))")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})")
_CALENDAR = (
    r"(?:em|ate|desde|mes de|\d\d? de|fim de|final de|inicio de) marco|marco(?= de 20\d\d|/\d)"
    r"|(?:\d++|dois|tres|uns|os|alguns|ultimos|proximos|esses|quantos) dias"
)
_TITLES = frozenset(
    {"dona", "sr", "sra", "dr", "dra", "doutor", "doutora", "senhor", "senhora", "tia", "tio", "prof", "chamo", "chama"}
)
_CUES = frozenset({"pra", "pro", "para", "a", "o", "ao", "da", "do", "pela", "pelo", "sou", "oi", "ola", "p"})


def expected_names(page: Page) -> set[int]:
    """The positions at which a name may start."""
    folded = page.folded
    places = {match.end() for cue, _, end in page.places_of(_AFTER.keys()) if (match := _AFTER[cue].match(folded, end))}
    for _, _, end in page.places_of({"pix", "ted"}):
        if match := _STATEMENT.match(folded, end):
            places.add(match.end())
    for _, start, _ in page.places_of({"pra", "pro", "ao", "para"}):
        if match := _AFTER_AMOUNT.match(folded, start):
            places.add(match.end())
    for cue, start, end in page.places_of(word_list("people_words")):
        # "pro seu Nicanor", but not "seu lançamento"
        if (cue != "seu" or folded.endswith("o ", 0, start) or page.text[end + 1 : end + 2].isupper()) and (
            match := _TITLED.match(folded, end)
        ):
            places.update([match.end()] if len(cue) < 5 or match[0] == " " else [])
    for _, start, _ in page.places_of(set(_DEEDS.split())):
        if match := _DOER.search(folded, max(start - 48, 0), start):
            places.update((match.start(1), match.start(2)))
    return places


_CUES |= {"reembolsar", "reembolsei", "pagar", "paguei", "cobrar", "pix"}
_JOINS = frozenset({" ", "  ", "-", "_", "'"})
_MAX_WORDS = 8


@cache
def _not_people() -> re.Pattern[str]:
    return re.compile(rf"\b(?=[a-z0-9]++[ ./_])(?:{'|'.join(lines_of('not_people'))}|{_CALENDAR})\b")


class NameFinder:
    """This finds people's names in a page, and marks them for masking."""

    def __init__(self, members: Members) -> None:
        self._members = members
        self._full_names: dict[str, str] = {}
        self._known: dict[str, tuple[str, Reading | None]] = {}

    def find(self, page: Page, is_person: bool) -> None:
        """Takes each run of words that names someone. `is_person` says that the whole text should be a name."""
        if page.text.isascii() and not page.words:
            return
        for match in _not_people().finditer(page.folded):
            page.leave(*match.span())
        text, folded, expected, known = page.text, page.folded, expected_names(page), self._known
        run: list[str] = []
        run_start = run_end = previous_start = previous_end = 0
        previous, announced = "", False
        for word, start, end in self._words(text, folded):
            word, reading = known.get(word) or self._look_up(word)
            if run or reading or is_person or start in expected:
                gap = folded[previous_end:start]
                adjacent = gap in _JOINS or not gap
                follows = bool(run) and adjacent and previous_end == run_end
                linked = bool(run) and adjacent and not follows and previous != "e"
                linked = linked and (
                    self._links(run[0], word) or (announced and reading is None and text[start].isupper())
                )
                written, wanted = text[start:end], is_person or start in expected
                if reading is None:
                    earlier = text[run_start:run_end] if follows or linked else ""
                    is_name = self._is_unlisted_name(
                        word, written, earlier, wanted and not is_person, is_person, announced
                    )
                else:
                    is_name = self._is_name(word, reading, written, previous, gap, follows or linked, is_person, wanted)
                if word in PARTICLES and follows:
                    pass
                elif is_name:
                    if (follows or linked) and not self._starts_another(run, word):
                        run.append(word)
                    else:
                        leads = (
                            not run
                            and gap in _JOINS
                            and self._may_lead(previous, text[previous_start:previous_end], word, written)
                        )
                        self._close(page, run, run_start, run_end)
                        run, run_start = ([previous, word], previous_start) if leads else ([word], start)
                        announced = wanted and word not in self._members.words
                    run_end = end
                elif run:
                    self._close(page, run, run_start, run_end)
                    run = []
            previous, previous_start, previous_end = word, start, end
        self._close(page, run, run_start, run_end)

    def _words(self, text: str, folded: str) -> list[tuple[str, int, int]]:
        """Words written as "pixMarcelo" count as two."""
        words = [(match[0], *match.span()) for match in _WORD.finditer(folded)]
        if not _CAMEL_CASE.search(text):
            return words
        parts = []
        for word, start, end in words:
            cuts = [] if is_listed_word(word) else [cut.start() for cut in _CAMEL_CASE.finditer(text, start + 1, end)]
            parts += [(folded[a:b], a, b) for a, b in zip([start, *cuts], [*cuts, end], strict=True)]
        return parts

    def _look_up(self, word: str) -> tuple[str, Reading | None]:
        """The word, or the member's name that it stands for, and how readily it is a name."""
        members, reading = self._members, vocabulary().readings.get(word)
        found: tuple[str, Reading | None] = word, reading
        if word in members.words:
            is_sure = word in members.first_names or reading in (None, Reading.EITHER, Reading.NAME)
            found = word, Reading.NAME if is_sure else Reading.WORD
        elif len(word) < 40 and reading is not Reading.NEVER and (meant := members.meant_by(word)):
            found = meant, Reading.NAME if len(word) > 2 else Reading.EITHER
        elif reading is None and is_listed_word(word):
            found = word, Reading.NEVER
        elif reading is None and len(word) < 40 and is_pet_name(word):
            found = word, Reading.NAME
        self._known[word] = found
        return found

    def _is_name(
        self,
        word: str,
        reading: Reading,
        written: str,
        previous: str,
        gap: str,
        joined: bool,
        is_person: bool,
        wanted: bool,
    ) -> bool:
        if reading is Reading.NEVER or (word == "marco" and "ç" in written.lower()):
            return False
        if reading is Reading.NAME or joined or is_person or (previous in _TITLES and gap in (" ", ". ", ".")):
            return True
        capitalised = written.istitle()
        if capitalised and word in self._members.words:
            return True
        cued = wanted or (gap == " " and (previous in _CUES or previous in word_list("people_words")))
        if reading is Reading.EITHER:
            return cued or (capitalised and bool(previous) and gap in (" ", ", "))
        return cued and written[0].isupper() and not is_listed_word(word)

    @staticmethod
    def _is_unlisted_name(
        word: str, written: str, earlier: str, wanted: bool, is_person: bool, announced: bool
    ) -> bool:
        """`earlier` is the name that this word would continue, and `announced` says that a cue came before that."""
        if len(word) > 1 and written.istitle() and (wanted or is_person or earlier[-1:].islower()):
            return True
        if len(word) == 1:
            return bool(earlier) and written.isupper() and word != "r"  # an initial, but not of "R$"
        if len(word) < 3 or is_ordinary(word):
            return False
        if earlier:
            return (written.isupper() and earlier.isupper()) or (
                announced and len(word) > 3 and written.islower() and earlier.islower()
            )
        return wanted or (is_person and written.isupper())

    def _links(self, first: str, word: str) -> bool:
        """ "Ana da Silva" is one person and "a Ana do Bruno" two."""
        return word in vocabulary().surnames or self._members.share(first, word)

    def _starts_another(self, run: list[str], word: str) -> bool:
        first_names = self._members.first_names
        if len(run) >= _MAX_WORDS:
            return True
        return word in first_names and run[0] in first_names and not self._members.share(run[0], word)

    @staticmethod
    def _may_lead(word: str, written: str, following: str, following_written: str) -> bool:
        """Whether a word that was no name by itself begins the name after it: "rosa ferreira", "Mitiko Santos"."""
        words = vocabulary()
        if word not in words.readings:
            same_style = written[:1].isupper() and following_written[0].isupper()
            is_surname = following in words.surnames and following not in words.first_names
            return same_style and is_surname and len(word) > 3 and not is_ordinary(word)
        return words.readings[word] is Reading.EITHER and word in words.first_names and "ç" not in written[3:4]

    def _close(self, page: Page, run: list[str], start: int, end: int) -> None:
        if not run:
            return
        identity: str | int | None = self._members.named(run)
        if identity is None:
            # A first name alone, and the first full name that begins with it, are taken for one person.
            identity = run[0]
            if len(run) > 1 and self._full_names.setdefault(run[0], full := " ".join(run)) != full:
                identity = full
        page.take(start, end, "NAME", identity)
