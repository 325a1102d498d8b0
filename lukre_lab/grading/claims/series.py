"""Claims about a series of rows, such as instalments: how many, how much each, and how much in all."""

import re
from collections.abc import Iterator, Sequence

from lukre_lab.grading.claims.entries import DELETED, Entry
from lukre_lab.grading.claims.facts import total
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, SUBJECT
from lukre_lab.grading.claims.outcomes import confirmed, contradicted, unchecked
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence
from lukre_lab.grading.claims.words import NEVER
from lukre_lab.grading.numbers.number import Number
from lukre_lab.results.trial import Claim

PART_OF_A_SERIES = ("relative", "other", "earlier", "kept", "span", "upcoming")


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
