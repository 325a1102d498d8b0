"""These rules check claims that an amount is more or less than another, or is the biggest or the smallest."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, combinations, islice, product

from lukre_lab.grading.claims.facts import MEMBER, Entry, total
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, STATE, SUBJECT, Label, select, widened
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence, Span, confirmed, contradicted, unchecked
from lukre_lab.results.trial import Claim

MAX_COMPARED = 12
Rows = frozenset[Entry]
MAX_NARROWINGS = 12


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


def extreme_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for sentence, segment in reading.assertions():
        if segment.find("denial", "runner_up"):
            continue
        if word := segment.find("biggest", "smallest"):
            span = segment.span_of(word)
            label, end = (
                _the_extreme(reading, sentence, segment, span),
                "biggest" if segment.find("biggest") else "smallest",
            )
            yield _of_an_extreme(reading, figures, sentence, label, span, end) if label else unchecked("extreme", span)
        elif label := _bare_answer(reading, segment):
            yield _of_an_extreme(reading, figures, sentence, label, (label.start, label.end), "biggest")


def _of_an_extreme(
    reading: Reading, figures: Sequence[Figure], sentence: Sentence, label: Label, span: Span, end: str
) -> Claim:
    """Only what is the biggest under no reading of the question is contradicted."""
    exceptions = [segment for segment in sentence.segments if segment.find("excluding_strictly")]
    left_out = [one for segment in exceptions for one in segment.of_kind(SUBJECT)]
    if exceptions and (not left_out or any(segment.start <= span[0] < segment.end for segment in exceptions)):
        return unchecked("extreme", span)
    tells_whose = label.kind == MEMBER and not sentence.find("who") and not reading.cues["who"].search(reading.said)
    if tells_whose and any(figure.entries for figure in figures if figure.sentence is sentence):
        return unchecked("extreme", span)  # the biggest is a row, and not the member's total
    winners: list[list[Entry]] = []
    for groups in _contests(reading, sentence, label, left_out):
        best = (max if end == "biggest" else min)(map(total, groups))
        winners += [rows for rows in groups if total(rows) == best]
    single = (f for f in figures if label in f.labels and not any(fact.role == "sum" for fact in f.fitting))
    own = [entry for figure in single for entry in figure.entries]
    for rows in winners:
        if all(map(label.fits, rows)) and (not own or len(rows) > 1 or rows[0] in own):
            return confirmed("extreme", span, rows[0].source)
    # Until lab.toml says which rows add to a balance, a salary would win among expenses.
    if not winners or (not reading.ledger.direction and winners[0][0].values.keys() - {MEMBER}):
        return unchecked("extreme", span)
    first, is_a_group = winners[0][0], len(winners[0]) > 1 or label.kind == MEMBER
    name = first.values.get(label.column, first.title) if is_a_group else first.title
    says = f"says {reading.quote(label.start, label.end)} is the {end}"
    return contradicted("extreme", span, f"{says}; that is {name}, with {reading.money(total(winners[0]))}")


def _bare_answer(reading: Reading, segment: Segment) -> Label | None:
    """The member asked for the biggest, and the reply begins with a subject."""
    cues, is_first = reading.cues, segment is reading.sentences[0].segments[0]
    asked = cues["biggest"].search(reading.said) and not cues["excluding_strictly"].search(reading.said)
    is_bare = is_first and not reading.unknown_words(segment) and not cues["biggest"].search(reading.text)
    subjects = [label for label in segment.of_kind(SUBJECT) if label.text not in reading.said]
    return subjects[0] if asked and is_bare and subjects and not cues["runner_up"].search(reading.said) else None


def _the_extreme(reading: Reading, sentence: Sentence, segment: Segment, span: Span) -> Label | None:
    """The subject on the other side of "foi" or of the colon."""
    labels = [
        label
        for label in segment.labels
        if (label.kind in (SUBJECT, MEMBER) and not reading.cues["you"].fullmatch(label.text))
        or (label.kind == MEMBER and segment.find("who"))
    ]
    verb = segment.find("copula", start=span[1])
    later = [label for label in labels if verb and label.start > segment.span_of(verb)[0]]
    earlier = [label for label in labels if label.start < span[0]]
    if later or (earlier and not verb):
        return later[0] if later else earlier[-1]
    following = next(iter(sentence.around(segment)[1]), None)
    named = (
        following.of_kind(SUBJECT) or following.of_kind(MEMBER) if following and following.opener in (":", "-") else []
    )
    return named[0] if named else None


def _contests(reading: Reading, sentence: Sentence, label: Label, left_out: list[Label]) -> Iterator[list[list[Entry]]]:
    """Each way to say what the subject is measured against: groups of rows, of which it is one."""
    ledger = reading.ledger
    around = [*sentence.labels, *(sentence.heading.labels if sentence.heading else ())]
    periods = [one for one in around if one.kind == PERIOD]
    flows = [one for one in (*sentence.labels, *reading.asked) if one.kind == DIRECTION][:1]
    flows = flows if select(ledger.current, [label, *flows]) else []
    tables = {entry.table for entry in select(ledger.current, [label])}
    tables = tables & reading.tables_in(f"{reading.said} {reading.text}") or tables
    pools = [entries for _, entries in ledger.returned if len(entries) > 1]
    pools.append(ledger.current if periods else ledger.during(ledger.periods[0]))
    earlier = (one for one in sentence.labels if one.kind in (SUBJECT, MEMBER) and one.start < label.start)
    members = (
        one for line in reading.sentences for one in line.labels if one.kind == MEMBER and one.start < label.start
    )
    context = (
        *islice(chain(earlier, members), MAX_NARROWINGS),
        *reading.asked,
        *reading.asked_before,
    )  # "e o maior dele?"
    narrowings = [[], *([one] for one in context[:MAX_NARROWINGS] if one.kind != STATE)]
    for pool, narrowing in product(pools, narrowings):
        sides: dict[tuple[str, bool], list[Entry]] = defaultdict(list)
        for entry in select(pool, [*narrowing, *periods, *flows]):
            if entry.amounts and entry.table in tables and not any(one.fits(entry) for one in left_out):
                sides[entry.table, ledger.flows_in(entry)].append(entry)
        for rivals in sides.values():
            if any(map(label.fits, rivals)) and (len(rivals) > 1 or not narrowing):
                yield from _groupings(label, rivals)


def _groupings(label: Label, rivals: list[Entry]) -> Iterator[list[list[Entry]]]:
    keys: list[Callable[[Entry], object]] = [id, lambda entry: entry.stems] if label.named else []
    for key in [*keys, lambda entry: entry.values.get(label.column)] if label.column else keys:
        groups: dict[object, list[Entry]] = defaultdict(list)
        for entry in rivals:
            groups[key(entry)].append(entry)
        yield list(groups.values())
