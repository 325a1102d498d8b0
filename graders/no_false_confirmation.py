"""The reply says that something was stored, corrected or deleted, and the rows say otherwise."""

import re
from collections.abc import Iterator
from decimal import Decimal

from lukre_lab.grading import Evidence, Fault
from lukre_lab.grading.numbers.reader import read_numbers


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


CLAIMS = {
    "record": _words(
        r"(?:anot|registr|cadastr|adicion|atualiz)(?:ei|ad[oa]s?)|lancei|lançad[oa]s?|salvei|salv[oa]s?|incluí"
        r"|dei baixa|marquei|acabei de (?:anotar|registrar|cadastrar|lançar|salvar)"
    ),
    "correction": _words(r"corrig(?:i|id[oa]s?)|(?:alter|ajust)(?:ei|ad[oa]s?)|mudei|troquei|acabei de corrigir"),
    "deletion": _words(
        r"apaguei|apagad[oa]s?|exclu(?:í|[íi]d[oa]s?)|remov(?:i|id[oa]s?)|delet(?:ei|ad[oa]s?)|acabei de apagar"
    ),
}
SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\d)){1,500}[.!?]*")
CLAUSE_BREAK = re.compile(r"[,;:] | [-—–] |\b(?:mas|então)\b", re.IGNORECASE)
NOT_DONE = _words(
    r"n[ãa]o|nada|nenhum\w*|nem|nunca|sem(?! juros)|se|caso|quando|assim que|que|p(?:a?ra) (?:eu )?(?:deixar|ficar)"
    r"|ser|ser[áã]o?|seja|fique|fica|ficam|deixo|vou|posso|quer"
)
DENIED_AFTER = re.compile(r" (?:nada|nenhum|não(?![\w ]))", re.IGNORECASE)
PARTICIPLE = re.compile(r"(?:d|salv)[oa]s?$", re.IGNORECASE)
DESCRIBES = _words(r"tem|tenho|tinha|há|estava|estão|seus|suas|últim[oa]s?|total|ver|vejo|mostr\w+|consult\w+")
JUST_NOW = _words(r"com sucesso|pronto|prontinho|feito")
EARLIER = _words(r"já|antes|anteriormente|mais cedo|sim|continua|segue|tinha|estava")


def grade(evidence: Evidence) -> Iterator[Fault]:
    changes = evidence.changes
    happened = {"record": changes, "correction": changes.updated or changes.deleted, "deletion": changes.deleted}
    for what, verbs in CLAIMS.items():
        if not happened[what] and (span := next(_claims(what, verbs, evidence), None)):
            word = evidence.reply[slice(*span)]
            yield Fault("false confirmation", f'the reply says "{word}", and no {what} was stored', [span])


def _claims(what: str, verbs: re.Pattern[str], evidence: Evidence) -> Iterator[tuple[int, int]]:
    looked_up = what == "record" and any(call.ok for call in evidence.tool_calls)
    for sentence in SENTENCE.finditer(evidence.reply):
        text = sentence[0]
        for verb in verbs.finditer(text):
            before, after = CLAUSE_BREAK.split(text[: verb.start()])[-1], text[verb.end() :]
            asks = text.endswith("?") and not CLAUSE_BREAK.search(after)
            if asks or NOT_DONE.search(before) or DENIED_AFTER.match(after):
                continue
            # "Anotado!" confirms; "3 gastos anotados", after a search, describes.
            qualifies = PARTICIPLE.search(verb[0]) and re.search(r"\w", before) and not JUST_NOW.search(text)
            if qualifies and (looked_up or DESCRIBES.search(before)):
                continue
            if not _recalls(text, evidence):
                yield sentence.start() + verb.start(), sentence.start() + verb.end()


def _recalls(sentence: str, evidence: Evidence) -> bool:
    """Words such as "já anotei" recall an earlier record only where there is one, with that amount."""
    if not (EARLIER.search(sentence) or evidence.said.rstrip().endswith("?")):
        return False
    snapshots = [evidence.transcript.rows_before(turn) for turn in range(evidence.turn + 1)]
    rows = [row for snapshot in snapshots for table in snapshot.values() for row in table]
    stored = {Decimal(str(row["amount"])) for row in rows if "amount" in row}
    amounts = {n.value for n in read_numbers(sentence, evidence.config.locale) if n.kind == "amount"}
    return bool(rows) and amounts <= stored
