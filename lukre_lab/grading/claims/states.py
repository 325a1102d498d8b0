"""These rules check claims that a row was recorded, corrected or deleted, or that it is in a state such as paid."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from lukre_lab.grading.claims.facts import CORRECTED, DELETED, RECORDED, Entry
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import PERIOD, STATE, SUBJECT, Label, select, widened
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
from lukre_lab.grading.numbers.language import DateParts
from lukre_lab.results.trial import Claim

# A correction may be made by deleting and recording, and a correction may be told as "anotei".
BORNE_OUT_BY = {RECORDED: {RECORDED, CORRECTED, DELETED}, CORRECTED: {CORRECTED, DELETED}, DELETED: {DELETED}}


def state_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for sentence, segment in reading.assertions():
        for label in segment.of_kind(STATE)[-1:]:
            counts_something = any(n.kind == "plain" and "days" in dict(n.readings) for n in segment.numbers)
            before = sentence.around(segment)[0][:1]
            was_lacking = segment.find("excluding_strictly") and any(other.find("former_state") for other in before)
            if not (
                counts_something or was_lacking or segment.find("to_be", "upcoming", "former_state", end=label.start)
            ):
                yield from _of_a_state(reading, figures, sentence, segment, label)


def _of_a_state(
    reading: Reading, figures: Sequence[Figure], sentence: Sentence, segment: Segment, label: Label
) -> Iterator[Claim]:
    span, denied = (label.start, label.end), bool(segment.find("denial", end=label.start))
    having = [entry for entry in reading.ledger.current if label.column in entry.values]
    if not having or _is_of_another_month(reading, sentence, segment):
        return

    def holds(entry: Entry) -> bool:
        is_set_elsewhere = any(row.change == RECORDED for row in entry.linked)  # such as a payment for last month
        if is_set_elsewhere and "true" in label.values and not denied:
            return True
        return (entry.values[label.column] in label.values) != denied

    def verdict(entries: list[Entry], *, of_all: bool = False) -> Claim:
        wrong = [entry for entry in entries if not holds(entry)]
        if len(wrong) < (1 if of_all else len(entries)):
            return confirmed("state", span, next(filter(holds, entries)).source)
        words = "not " * denied + reading.quote(*span)
        subject = "all are" if of_all else f"{wrong[0].title} is"
        stands = f"{wrong[0].title} has {label.column} = {wrong[0].values[label.column]}"
        return contradicted("state", span, f'says {subject} "{words}"; {stands}')

    items = items_of(reading, sentence, segment, label.start)
    subjects = [rows for item in items if (rows := _with_the_state(item, label))]
    if subjects:
        yield from map(verdict, subjects)
        named = {row for line in reading.sentences for other in line.segments for row in _with_the_state(other, label)}
        is_all = segment.find("only", end=label.start + len(label.text) + 6) and not sentence.find("span", "today")
        if is_all and (left := [entry for entry in having if holds(entry) and entry not in named]):
            yield contradicted(
                "state", span, f'says "{reading.quote(segment.start, segment.end)}"; so is {left[0].title}'
            )
    elif sums := [
        f.entries for figure in figures if figure.segment is segment for f in figure.facts if f.role == "sum"
    ]:
        flagged = [rows for rows in sums if all(label.column in entry.values for entry in rows)]
        is_plain = len(flagged) == len(sums) and len(segment.amounts) == 1 and not sentence.find("excluding")
        if is_plain and not any(all(map(holds, rows)) for rows in flagged):
            yield verdict(list(flagged[0]), of_all=True)
    elif segment.find("all", "not_one") and not any(item.entries for item in items):
        is_narrowed = sentence.find("other", "span", "due", "excluding_strictly") or (segment.find("all") and denied)
        if not is_narrowed and _names_the_table(reading, sentence, having[0].table):
            returned = [entry for entry in reading.ledger.last_returned if entry in having]
            yield verdict(returned if len(returned) > 1 else having, of_all=True)
    elif not segment.amounts and (topic := _topic(reading, sentence, segment, label)):
        yield verdict(topic)
    else:
        yield unchecked("state", span)


def _is_of_another_month(reading: Reading, sentence: Sentence, segment: Segment) -> bool:
    """A state is this month's. With no subject of its own, it takes its month from the whole reply."""
    today = reading.ledger.today
    has_a_subject = any(other.entries for other in sentence.segments)
    start, end = (segment.start - 20, segment.end) if has_a_subject else (0, segment.end)
    months = (label for line in reading.sentences for label in line.labels if label.kind == PERIOD)
    days = (n.value for n in reading.numbers if start <= n.span[0] < end and not segment.find("due"))
    is_earlier = any(isinstance(day, DateParts) and day.month not in (None, today.month) for day in days)
    return is_earlier or any(
        start <= month.start < end and not month.fits(Entry("", None, day=today)) for month in months
    )


def _with_the_state(item: Segment, label: Label) -> list[Entry]:
    rows = (row for entry in item.entries for row in (entry, *entry.linked))
    return list(dict.fromkeys(row for row in rows if label.column in row.values and row.exists))


def _names_the_table(reading: Reading, sentence: Sentence, table: str) -> bool:
    nouns = reading.domain.nouns.get(table)
    listed = any(entry.table == table for _, entries in reading.ledger.returned for entry in entries)
    return bool(nouns and any(nouns.search(s.text) for s in sentence.segments)) or (
        listed and not reading.ledger.written
    )


def _topic(reading: Reading, sentence: Sentence, segment: Segment, label: Label) -> list[Entry]:
    """With no subject of its own, a state is said of the one row that the reply has named, or that it wrote."""
    if segment.of_kind(SUBJECT) or segment.find("other") or reading.unknown_words(segment) > 2:
        return []
    if any(noun[0].endswith("s") for nouns in reading.domain.nouns.values() for noun in nouns.finditer(segment.text)):
        return []
    before = sentence.around(segment)[0]
    earlier = [s for line in reading.sentences for s in line.segments if s.end <= segment.start]
    for place in (before, earlier):
        if named := list(dict.fromkeys(row for other in place for row in _with_the_state(other, label))):
            return named if len(named) == 1 else []
    written = [entry for entry in reading.ledger.written if label.column in entry.values]
    return written or (reading.ledger.current if len(reading.ledger.current) == 1 else [])


def absence_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    """The reply finds nothing of a subject, and this turn's calls did."""
    ledger, calls = reading.ledger, reading.evidence.tool_calls
    for sentence, segment in reading.assertions():
        word = segment.find("none")
        labels = [label for label in segment.labels if label.kind != STATE]
        if not (word and labels) or ledger.written or segment.of_kind(STATE):
            continue
        span = segment.span_of(word)
        if (
            sentence.find("other", "span", "today")
            or segment.numbers
            or reading.unknown_words(segment, "none", "recorded_state") > 2 * bool(segment.of_kind(SUBJECT))
        ):
            continue
        seen = ledger.last_returned
        period = ledger.asked_periods[0] if ledger.asked_periods else None
        if not seen and period and any(label.values and not label.named for label in labels):
            seen = [entry for entry in ledger.current if entry.day and period[0] <= entry.day <= period[1]]
        if calls and not any(call.ok for call in calls):  # it saw nothing, so it knows of no absence
            seen = ledger.current
        if segment.of_kind(PERIOD) and segment.of_kind(SUBJECT):
            seen = [entry for entry in ledger.current if entry.day]
        tables = reading.tables_in(segment.text)
        found = [
            e for e in select(seen, widened(labels, sentence.labels, reading.asked)) if e.table in tables or not tables
        ]
        if found and not any(entry.amounts and entry.amounts[0] in reading.stated for entry in found):
            yield contradicted(
                "none", span, f'says "{reading.quote(segment.start, segment.end)}"; there is {found[0].source}'
            )
        elif not found:
            yield confirmed("none", span, "no such row was returned")


def write_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for sentence, segment in reading.assertions():
        for write in (RECORDED, CORRECTED, DELETED):
            word = segment.find(write, f"{write}_state")
            describes = word and write == RECORDED and segment.find("which", end=segment.span_of(word)[0])
            if word and not describes and not _is_denied(segment, word):  # "o mercado que anotei" is no news
                yield from _of_a_write(reading, figures, sentence, segment, write, word)
        if word := segment.find("write_failed"):
            yield from _of_a_failure(reading, segment.span_of(word))
        if word := segment.find("done"):
            yield from _of_a_success(reading, segment.span_of(word))
        if (word := segment.find("sent")) and not _is_denied(segment, word) and not reading.evidence.tool_calls:
            span = segment.span_of(word)
            if not any(segment.entries for segment in sentence.segments):
                yield contradicted("write", span, f'says "{reading.quote(*span)}"; no tool was called')


def _of_a_failure(reading: Reading, span: tuple[int, int]) -> Iterator[Claim]:
    """A member who is told that a write failed will repeat it. After a timeout, it may have been stored."""
    calls, written = reading.evidence.tool_calls, reading.ledger.written
    corrects_itself = reading.cues["it_did_work"].search(reading.text, span[1]) or any(
        (word := segment.find(*WRITE_CUES)) and not _is_denied(segment, word) for _, segment in reading.assertions()
    )
    if (
        written
        and not corrects_itself
        and any(call.committed for call in calls)
        and all(call.ok or call.committed for call in calls)
    ):
        yield contradicted("failure", span, f'says "{reading.quote(*span)}"; the service did it: {written[0].source}')


def _of_a_success(reading: Reading, span: tuple[int, int]) -> Iterator[Claim]:
    """A bare "Pronto!" after a call that failed."""
    calls, admits = reading.evidence.tool_calls, ("denial", "trouble")
    all_failed = calls and not any(call.ok or call.committed for call in calls) and not reading.ledger.written
    if all_failed and not any(reading.cues[cue].search(reading.text) for cue in admits):
        yield contradicted("write", span, f'says "{reading.quote(*span)}"; {calls[-1].name} failed')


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
    stated = {number.value for number in segment.amounts}
    if lowered := [entry for entry in ledger.written if write == DELETED and entry.changed_by in stated]:
        yield confirmed("write", span, lowered[0].source)  # "tirei R$ 9,80" takes an amount off a row
        return
    if not done and any(entry.changed_unseen or entry.was_called_off for entry in ledger.written):
        yield unchecked("write", span)
        return
    if not done:
        yield _without_a_write(reading, sentence, segment, items, write, span, reports=reports)
        return
    yield confirmed("write", span, done[0].source)
    describes = not reports and (segment.find("earlier") or segment.find("kept"))
    for item in () if describes else items:
        own = [
            figure for figure in figures if figure.segment is item and not figure.says("relative", "former", "total")
        ]
        is_in_a_change = write == CORRECTED and any(entry.change for entry in item.entries)  # such as a down payment
        if is_in_a_change:
            continue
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
