"""Claims that one amount is more or less than another."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, islice

from lukre_lab.grading.claims.entries import MEMBER, Entry
from lukre_lab.grading.claims.facts import total
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, SUBJECT, Label, select, widened
from lukre_lab.grading.claims.outcomes import Span, confirmed, contradicted
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence
from lukre_lab.results.trial import Claim

MAX_COMPARED = 12
Rows = frozenset[Entry]


def more_or_less_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for sentence, segment in reading.assertions():
        more, less = segment.find("more"), segment.find("less")
        if (word := less or more) and not (more and less) and not segment.find("denial"):
            span = segment.span_of(word)
            if sides := _sides(reading, figures, sentence, segment, span):
                subject, other = sides
                shown = f"{reading.money(subject)} against {reading.money(other)}"
                if (subject > other) == bool(more):
                    yield confirmed("comparison", span, shown)
                else:
                    yield contradicted("comparison", span, f'says "{reading.quote(*span)}"; it is {shown}')


def _sides(
    reading: Reading, figures: Sequence[Figure], sentence: Sentence, segment: Segment, span: Span
) -> tuple[Decimal, Decimal] | None:
    """What is said to be more or less, and than what."""
    gaps = {abs(figure.value) for figure in figures if figure.segment is segment}
    for entry in reading.ledger.written:
        usual = entry.was or next((row for row in entry.linked if row.due_day), None)
        if usual and entry.amounts and usual.amounts and abs(entry.amounts[0] - usual.amounts[0]) in gaps:
            return None if sentence.find("balance", "above_zero") else (entry.amounts[0], usual.amounts[0])
    for kind in (PERIOD, MEMBER, SUBJECT):
        valued = _valued(reading, figures, sentence, kind)
        pairs = [(one, other) for one, other in combinations(valued, 2) if abs(valued[one] - valued[other]) in gaps]
        if not pairs and len(valued) == 2 and (not gaps or gaps & set(valued.values())):
            pairs = list(combinations(valued, 2))
        for pair in pairs[:1]:
            amounts = [valued[rows] for rows in pair]
            subject = _subject(
                reading, sentence, segment, span, kind, pair, has_a_gap=bool(gaps) and gaps.isdisjoint(amounts)
            )
            return None if subject is None or amounts[0] == amounts[1] else (amounts[subject], amounts[1 - subject])
    return None


def _subject(
    reading: Reading,
    sentence: Sentence,
    segment: Segment,
    span: Span,
    kind: str,
    pair: tuple[Rows, Rows],
    *,
    has_a_gap: bool,
) -> int | None:
    """Which of the pair the words are about. None where they could be about either."""
    named = [(label, _rows_of(reading, label)) for label in sentence.labels if label.kind == kind]
    places = [(label, pair.index(rows)) for label, rows in named if rows in pair]
    before = [(label, place) for label, place in places if label.start < span[0]]
    after = [place for label, place in places if span[1] <= label.start < segment.end]
    if after and [place for _, place in before] != after[:1]:
        gap_end = max([span[1], *(gap.span[1] for gap in segment.amounts[:1] if gap.span[0] - span[1] < 6)])
        is_the_object = segment.find("compared_with", start=gap_end) or segment.find("exceeds")
        return 1 - after[0] if is_the_object else after[0]
    if before and (before[-1][0] in segment.labels or len(before) == 1) and (has_a_gap or not segment.amounts):
        return before[-1][1]
    if kind != PERIOD or not has_a_gap:
        return None
    first, second = (max(entry.day for entry in rows if entry.day) for rows in pair)
    later = int(second > first)  # "janeiro deu X e fevereiro Y, ou seja, Z a mais"
    return later if not places or (len(before) == 2 and before[-1][1] == later) else None


def _rows_of(reading: Reading, label: Label) -> Rows:
    return frozenset(select(reading.ledger.entries, [label]))


def _valued(reading: Reading, figures: Sequence[Figure], sentence: Sentence, kind: str) -> dict[Rows, Decimal]:
    """The things of one kind that the reply names, each with the amount that it gives them or that they add up to."""
    ledger = reading.ledger
    plain = (f for f in figures if f.fitting and not f.says("more", "less", "balance", "above_zero", "difference"))
    given = [(label, f.value) for f in islice(plain, MAX_COMPARED) for label in f.labels if label.kind == kind]
    stated = {_rows_of(reading, label): value for label, value in reversed(given)}
    labels = [label for label in sentence.labels if label.kind == kind] + [label for label, _ in given]
    context = [label for label in widened([], sentence.labels, reading.asked) if label.kind != kind]
    kinds = {label.kind for label in (*context, *labels)}
    pool = ledger.current if PERIOD in kinds else ledger.during(ledger.periods[0])
    pool = [entry for entry in pool if entry.day and (DIRECTION in kinds or not ledger.flows_in(entry))]
    valued: dict[Rows, Decimal] = {}
    for label in labels[:MAX_COMPARED]:
        rows = _rows_of(reading, label)
        if any(entry.day or kind != PERIOD for entry in rows) and (rows in stated or ledger.direction):
            valued.setdefault(rows, stated[rows] if rows in stated else total(select(pool, [label, *context])))
    return valued
