"""These rules check claims of how many, and claims about a series of rows such as instalments."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from lukre_lab.grading.claims.facts import CORRECTED, DELETED, RECORDED, Entry, total
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, STATE, SUBJECT, select, widened
from lukre_lab.grading.claims.reading import (
    WRITE_CUES,
    Reading,
    Segment,
    Sentence,
    confirmed,
    contradicted,
    items_of,
    unchecked,
)
from lukre_lab.grading.claims.words import NEVER, plain
from lukre_lab.grading.numbers.language import Number
from lukre_lab.results.trial import Claim

PART_OF_A_SERIES = ("relative", "other", "earlier", "kept", "span", "upcoming")
LARGEST_COUNT = 1900  # a larger whole number is a year


def series_in(reading: Reading, sentence: Sentence) -> list[list[Entry]]:
    named = [entry for segment in sentence.segments for entry in segment.entries]
    entries = named or reading.ledger.written or reading.ledger.last_returned
    return list({id(entry.series): entry.series for entry in entries if entry.series}.values())


def length_claim(
    reading: Reading, sentence: Sentence, segment: Segment, number: Number, count: int, series: list[list[Entry]]
) -> Claim:
    today, column = reading.ledger.today, reading.evidence.config.claims.series or ""
    is_whole = number.kind == "count" or not (sentence.find(*PART_OF_A_SERIES) or segment.labels)
    for rows in series:
        length = rows[0].integers[column]
        past = {
            sum(bool(row.day and row.day <= day) for row in rows)
            for day in (today, today.replace(day=28), today.replace(day=1))
        }
        deleted = sum(row.change == DELETED for row in rows)
        alike = {sum(row.amounts == other.amounts for other in rows) for row in rows}
        if deleted and segment.find(DELETED, "deleted_state"):
            counts = {deleted}
        else:
            counts = {
                length,
                *alike,
                *(() if is_whole else (*past, *(length - n for n in (1, deleted, *past)), len(rows))),
            }
        if count in counts:
            return confirmed("instalments", number.span, rows[0].source)
    if len(series[0]) < series[0][0].integers[column] and not is_whole:
        return unchecked("instalments", number.span)
    says = f"says {reading.quote(*number.span)}; {series[0][0].title} has {series[0][0].integers[column]} parts"
    if deleted := sum(row.change == DELETED for row in series[0]):
        says += f", of which {deleted} {'was' if deleted == 1 else 'were'} deleted"
    return contradicted("instalments", number.span, says)


def part_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for figure in figures:
        series = series_in(reading, figure.sentence)
        if len(series) != 1 or len(rows := series[0]) < 2 or not rows[0].amounts:
            continue
        if not figure.segment.asserted or figure.says("relative", "former") or figure.follows("denial"):
            continue
        whole, said = total(rows), reading.money(figure.value)
        is_a_part = any(abs(total([row]) - figure.value) < 1 for row in rows)
        if any(row.was and figure.value in (total([row.was]), row.changed_by) for row in rows):
            continue  # what a part was, or by how much it changed
        truth = f"{rows[0].title} is {len(rows)} of {reading.money(rows[0].amounts[0])}, {reading.money(whole)} in all"
        if _is_said_of_each(reading, figure, rows):
            if not (is_a_part or figure.says("total")):
                yield contradicted("instalments", figure.number.span, f"says each is {said}; {truth}")
        elif _is_said_of_all(figure) and figure.value != whole and (is_a_part or (rows[0].change and not figure.facts)):
            yield contradicted("instalments", figure.number.span, f"says {said} in all; {truth}")


def _is_said_of_each(reading: Reading, figure: Figure, rows: list[Entry]) -> bool:
    """After "3x de" or "parcelas de", beside "cada", or as one month's amount."""
    sentence, (start, _) = figure.sentence, figure.number.span
    nouns = reading.domain.nouns.get(reading.evidence.config.claims.series or "", NEVER)
    lead = re.findall(r"[a-z]+", reading.text[max(start - 22, sentence.segments[0].start) : start])
    if len(lead) > 1 and reading.cues["from"].fullmatch(lead[-1]):
        return (
            lead[-2] == "x"
            or any(words.fullmatch(lead[-2]) for words in (reading.cues["times"], nouns))
            or figure.says("each")
        )
    is_last = not any(number.span[0] > start for segment in sentence.segments for number in segment.numbers)
    in_a_month = is_last and len(figure.segment.numbers) == 1 and any(label.kind == PERIOD for label in figure.labels)
    stands_alone = figure.value == total(rows) and rows[0].amounts[0] not in reading.stated
    return figure.says("each") or (in_a_month and stands_alone and not sentence.find("span", "yearly"))


def _is_said_of_all(figure: Figure) -> bool:
    """Beside "total", or before "em 3x"."""
    counts = (number for number in figure.segment.numbers if number.kind == "count")
    is_divided = any(0 < count.span[0] - figure.number.span[1] < 8 for count in counts)
    return (figure.says("total") or is_divided) and all(label.kind in (SUBJECT, DIRECTION) for label in figure.labels)


def count_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    series_column = reading.evidence.config.claims.series
    for sentence, segment in reading.assertions():
        for number in segment.numbers:
            if number.kind not in ("plain", "count") or not isinstance(count := number.value, Decimal):
                continue
            if count != int(count) or segment.find("denial", end=number.span[0]) or _is_ordinal(reading, number):
                continue
            if _is_in_a_name(reading, number):
                continue
            counted = _what_it_counts(reading, segment, number)
            series = series_in(reading, sentence)
            if series and (counted == series_column or (number.kind == "count" and not counted)):
                yield length_claim(reading, sentence, segment, number, int(count), series)
            elif counted not in (None, SUBJECT, series_column, *reading.evidence.config.tables):
                yield from _of_a_column(reading, sentence, segment, number, str(counted))
            elif counted or _divides_a_sum(reading, figures, segment, number):
                yield _of_rows(reading, figures, sentence, segment, number, int(count))


def _is_in_a_name(reading: Reading, number: Number) -> bool:
    """As in "99 Pop", "A-1001" and "#12"."""
    if re.search(r"(?:\b[a-z]{1,4}-|#)$", reading.text[max(number.span[0] - 6, 0) : number.span[0]]):
        return True
    words = reading.text[number.span[0] : number.span[1] + 30].replace(".", " ").replace(",", " ").split()[:2]
    return len(words) == 2 and any(" ".join(words) in plain(entry.name) for entry in reading.ledger.entries)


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
    own = [figure for figure in figures if figure.sentence is sentence]
    is_partial_sum = ledger.has_long_lists and own and not any(figure.facts for figure in own)  # of rows that it chose
    if (
        not groups
        or count < 2
        or is_partial
        or is_partial_sum
        or as_said
        or not (reading.evidence.tool_calls or sentence.amounts)
    ):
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
