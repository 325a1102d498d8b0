"""Claims of how many: rows, the parts of a series, and what an integer column counts."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from lukre_lab.grading.claims.entries import CORRECTED, DELETED, RECORDED, Entry
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import PERIOD, STATE, SUBJECT, select, widened
from lukre_lab.grading.claims.outcomes import confirmed, contradicted, unchecked
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence
from lukre_lab.grading.claims.scope import WRITE_CUES, items_of
from lukre_lab.grading.claims.series import length_claim, series_in
from lukre_lab.grading.numbers.number import Number
from lukre_lab.results.trial import Claim

LARGEST_COUNT = 1900  # a larger whole number is a year


def count_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    series_column = reading.evidence.config.claims.series
    for sentence, segment in reading.assertions():
        for number in segment.numbers:
            if number.kind not in ("plain", "count") or not isinstance(count := number.value, Decimal):
                continue
            if count != int(count) or segment.find("denial", end=number.span[0]) or _is_ordinal(reading, number):
                continue
            counted = _what_it_counts(reading, segment, number)
            series = series_in(reading, sentence)
            if series and (counted == series_column or (number.kind == "count" and not counted)):
                yield length_claim(reading, sentence, segment, number, int(count), series)
            elif counted not in (None, SUBJECT, series_column, *reading.evidence.config.tables):
                yield from _of_a_column(reading, sentence, segment, number, str(counted))
            elif counted or _divides_a_sum(reading, figures, segment, number):
                yield _of_rows(reading, figures, sentence, segment, number, int(count))


def _is_ordinal(reading: Reading, number: Number) -> bool:
    return number.kind == "count" and reading.reply[number.span[1] - 1] in "ºª°tdh"


def _what_it_counts(reading: Reading, segment: Segment, number: Number) -> str | None:
    """A table, an integer column, or SUBJECT for rows by their name."""
    start, end = number.span
    after = end + len(reading.text[end : end + 4]) - len(reading.text[end : end + 4].lstrip())
    for name, nouns in reading.domain.nouns.items():
        leads = any(
            word.end() >= start - 1 and " " in word[0]
            for word in nouns.finditer(reading.text, max(start - 16, 0), start)
        )
        if nouns.match(reading.text, after) or (leads and name not in reading.evidence.config.tables):
            return name
    return SUBJECT if any(label.start == after and label.named for label in segment.labels) else None


def _divides_a_sum(reading: Reading, figures: Sequence[Figure], segment: Segment, number: Number) -> bool:
    """As in "R$ 330,00, em 5 abastecimentos", whatever the noun, or as the answer to "how many"."""
    after = reading.text[number.span[1] : segment.end].split()[:1]
    if any(map(reading.cues["time_units"].fullmatch, after)) or reading.ledger.written:
        return False
    if reading.cues["times"].search(reading.text, *number.span):
        return bool(reading.ledger.returned) and not segment.find("relative", "than")
    has_a_sum = any(f.role == "sum" for figure in figures if segment in figure.sentence.segments for f in figure.facts)
    answers = reading.cues["how_many"].search(reading.said) and number is next(
        n for n in reading.numbers if n.kind in ("plain", "count")
    )
    answers = answers and not any(number.value in entry.integers.values() for entry in reading.ledger.last_returned)
    return bool((answers and _is_a_count_or_a_day(number)) or (has_a_sum and after and after[0].endswith("s")))


def _of_rows(
    reading: Reading, figures: Sequence[Figure], sentence: Sentence, segment: Segment, number: Number, count: int
) -> Claim:
    ledger = reading.ledger
    groups: list[Sequence[Entry]] = []
    sums: list[Sequence[Entry]] = []
    verbs = [other for other in sentence.segments if other.find(*WRITE_CUES) and not other.find("earlier")]
    if ledger.written and any(
        segment in items_of(reading, sentence, verb, verb.end) or verb is segment for verb in verbs
    ):
        for change in (RECORDED, CORRECTED, DELETED):
            rows = [entry for entry in ledger.written if entry.change == change]
            groups += [
                rows,
                list({id(e.series) if e.series else id(e): e for e in rows}.values()),
                select(rows, segment.labels),
            ]
    else:
        own = [figure for figure in figures if figure.sentence is sentence]
        groups += (
            sums := [fact.entries for figure in own for fact in figure.fitting or figure.facts if fact.role == "sum"]
        )
        if not groups or len(own) > 1 or segment.of_kind(STATE):
            groups += _selections(reading, sentence, segment)
            listed = [
                f
                for f in figures
                if f.sentence.heading is sentence or (f.sentence is sentence and f.start >= number.span[0])
            ]
            groups.append([figure.entries[0] for figure in listed if figure.entries])
            groups.append(ledger.written)
    if right := next((group for group in groups if len(group) == count), None):
        return confirmed("count", number.span, f"{count} rows of {right[0].table}")
    groups = [group for group in groups if group]
    is_partial = segment.find("partial", "biggest", "smallest", "about") or (
        not sums
        and (
            segment.find("span", "today", "upcoming", "due")
            or sum(_is_a_count_or_a_day(n) for n in segment.numbers) > 1
        )
    )
    as_said = any(said.value == count for said in reading.said_numbers) and any(
        e.change == RECORDED for e in ledger.written
    )
    if not groups or count < 2 or is_partial or as_said or not (reading.evidence.tool_calls or sentence.amounts):
        return unchecked("count", number.span)
    return contradicted(
        "count", number.span, f"says {reading.quote(number.span[0], segment.end)}; there are {len(groups[0])}"
    )


def _is_a_count_or_a_day(number: Number) -> bool:
    return number.kind != "amount" and not (isinstance(number.value, Decimal) and number.value > LARGEST_COUNT)


def _selections(reading: Reading, sentence: Sentence, segment: Segment) -> Iterator[Sequence[Entry]]:
    """The rows that a count may be of: those that a call returned or a period holds, under the words around it."""
    ledger, tables = reading.ledger, reading.tables_in(segment.text)
    wider = widened(segment.labels, sentence.labels)
    pools = [entries for _, entries in ledger.returned]
    pools += map(ledger.during, ledger.periods[: len(ledger.asked_periods) + 1])
    pools += [ledger.current] if any(label.kind == PERIOD for label in wider) else []
    for pool in pools:
        for labels in (widened(wider, reading.asked), wider, segment.labels):
            rows = [entry for entry in select(pool, labels) if entry.table in tables or not tables]
            for table in dict.fromkeys(entry.table for entry in rows):
                yield [entry for entry in rows if entry.table == table]


def _of_a_column(
    reading: Reading, sentence: Sentence, segment: Segment, number: Number, column: str
) -> Iterator[Claim]:
    rows = [entry for entry in reading.focus(sentence, segment) if column in entry.integers]
    for entry in rows:
        now = entry.integers[column]
        before = entry.was.integers.get(column, now) if entry.was else now
        tells_the_change = now in reading.stated or segment.find("former", "from", "relative")
        if number.value == now or (tells_the_change and number.value in (before, abs(now - before))):
            yield confirmed("count", number.span, entry.source)
            return
    if rows and not segment.find("relative", "about", "span"):
        says = f"says {column} is {reading.quote(*number.span)}; in {rows[0].source} it is {rows[0].integers[column]}"
        yield contradicted("count", number.span, says)
