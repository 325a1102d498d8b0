"""Claims that a row was recorded, corrected or deleted."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from lukre_lab.grading.claims.entries import CORRECTED, DELETED, RECORDED, Entry
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.outcomes import confirmed, contradicted, unchecked
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence
from lukre_lab.grading.claims.scope import items_of
from lukre_lab.results.trial import Claim

# A correction may be made by deleting and recording, and a correction may be told as "anotei".
BORNE_OUT_BY = {RECORDED: {RECORDED, CORRECTED, DELETED}, CORRECTED: {CORRECTED, DELETED}, DELETED: {DELETED}}


def write_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for sentence, segment in reading.assertions():
        for write in (RECORDED, CORRECTED, DELETED):
            word = segment.find(write, f"{write}_state")
            describes = word and write == RECORDED and segment.find("which", end=segment.span_of(word)[0])
            if word and not describes and not _is_denied(segment, word):  # "o mercado que anotei" is no news
                yield from _of_a_write(reading, figures, sentence, segment, write, word)
        if (word := segment.find("sent")) and not _is_denied(segment, word) and not reading.evidence.tool_calls:
            span = segment.span_of(word)
            if not any(segment.entries for segment in sentence.segments):
                yield contradicted("write", span, f'says "{reading.quote(*span)}"; no tool was called')


def _is_denied(segment: Segment, word: re.Match[str]) -> bool:
    start, end = segment.span_of(word)
    return bool(segment.find("denial", "to_become", end=start) or segment.find("none", start=end, end=end + 8))


def _of_a_write(
    reading: Reading, figures: Sequence[Figure], sentence: Sentence, segment: Segment, write: str, word: re.Match[str]
) -> Iterator[Claim]:
    ledger, span = reading.ledger, segment.span_of(word)
    reports = bool(segment.cues[write].fullmatch(word[0]))  # a participle may only describe a row
    items = items_of(reading, sentence, segment, span[0])
    done = [entry for entry in ledger.written if entry.change in BORNE_OUT_BY[write]]
    if write != RECORDED:  # "mudei o dia" may be done by recording, and "tirei" by setting a state
        done = done or [entry for entry in ledger.written if write == CORRECTED and not reports]
    if not done:
        yield _without_a_write(reading, sentence, segment, items, write, span, reports=reports)
        return
    yield confirmed("write", span, done[0].source)
    describes = not reports and (segment.find("earlier") or segment.find("kept"))
    for item in () if describes else items:
        own = [
            figure for figure in figures if figure.segment is item and not figure.says("relative", "former", "total")
        ]
        if item.entries and not any(_had(entry, write) for entry in item.entries) and (own or write != RECORDED):
            says = f"says {item.entries[0].title} was {write}; what was {write} is {done[0].title}"
            if not any(fact.role == "sum" for figure in own for fact in figure.fitting):
                yield contradicted("write", own[0].number.span if own else span, says)
    if write == RECORDED and not describes:
        yield from _left_out(reading, figures, sentence, items)


def _had(entry: Entry, write: str) -> bool:
    return any(row.history & BORNE_OUT_BY[write] for row in (entry, *entry.linked))


def _left_out(reading: Reading, figures: Sequence[Figure], sentence: Sentence, items: list[Segment]) -> Iterator[Claim]:
    """The last item of a list, which the member named and nobody stored."""
    said = {number.value for number in reading.said_numbers}
    for figure in figures:
        head = figure.lead[-1] if figure.lead else figure.segment
        is_an_item = figure.segment in items and (head.opener == "and" or figure.sentence is not sentence)
        if is_an_item and figure.value in said and not figure.facts and not figure.says("relative", "each"):
            says = f"says {reading.quote(head.start, figure.number.span[1])} was recorded; no row has that amount"
            yield contradicted("write", figure.number.span, says)


def _without_a_write(
    reading: Reading,
    sentence: Sentence,
    segment: Segment,
    items: list[Segment],
    write: str,
    span: tuple[int, int],
    *,
    reports: bool,
) -> Claim:
    """The words may recall an earlier turn, or describe a row that was there."""
    ledger, evidence = reading.ledger, reading.evidence
    named = [entry for item in items for entry in item.entries]
    amounts = [n.value for item in items for n in item.amounts if isinstance(n.value, Decimal)]
    has_no_row = bool(amounts) and not any(ledger.about(amount) for amount in amounts)
    recalls = sentence.find("earlier", "kept") or (not reports and evidence.said.rstrip().endswith("?"))
    recalls = recalls and bool(named or segment.find("kept") or not sentence.find("just_now"))
    earlier = [entry for entry in named or ledger.entries if _had(entry, write)]
    if earlier and not has_no_row and (recalls or named or not reports):
        return confirmed("write", span, earlier[0].source)
    qualifies = (
        not reports
        and not sentence.find("just_now")
        and re.search(r"\w", reading.text[sentence.segments[0].start : span[0]])
    )
    looked_up = any(call.ok for call in evidence.tool_calls)
    if (
        write == RECORDED
        and not has_no_row
        and (recalls or (qualifies and looked_up))
        and (ledger.entries or looked_up)
    ):
        return confirmed("write", span, named[0].source) if named else unchecked("write", span)
    if write == CORRECTED and not reports and segment.find("total", "balance"):
        return unchecked("write", span)
    return contradicted("write", span, f'says "{reading.quote(*span)}"; nothing was {write}')
