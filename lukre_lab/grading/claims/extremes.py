"""Claims of the biggest and the smallest."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, product

from lukre_lab.grading.claims.entries import MEMBER, Entry
from lukre_lab.grading.claims.facts import total
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, STATE, SUBJECT, Label, select
from lukre_lab.grading.claims.outcomes import Span, confirmed, contradicted, unchecked
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence
from lukre_lab.results.trial import Claim

MAX_NARROWINGS = 12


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
