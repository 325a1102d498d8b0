"""These rules check claims of a day or a time: that a weekday goes with a date, and that a row has that date."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal

from lukre_lab.grading.claims.facts import CORRECTED, RECORDED, Entry
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import PERIOD, SUBJECT
from lukre_lab.grading.claims.reading import WRITE_CUES, Reading, Segment, Sentence, confirmed, contradicted, unchecked
from lukre_lab.grading.claims.words import stem
from lukre_lab.grading.numbers.language import LANGUAGES, DateParts, Number
from lukre_lab.results.trial import Claim


@dataclass(frozen=True)
class Mark:
    """A mark is a phrase that refers to a day, such as a date or a weekday."""

    kind: str  # "date", "weekday", "offset" or "today"
    span: tuple[int, int]
    fits: Callable[[date], bool]
    day: date | None = None  # where it names only one


def moment_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for sentence in reading.sentences:
        marks = sorted((m for s in sentence.segments if s.asserted for m in _marks(reading, s)), key=lambda m: m.span)
        for moment in _moments(reading, marks):
            segment = next(s for s in sentence.segments if s.start <= moment[0].span[0] < s.end)
            if not segment.find("denial", end=moment[0].span[0]):
                clash = _against_the_calendar(reading, sentence, moment)
                yield clash or _against_the_rows(reading, figures, sentence, segment, moment)
        yield from _times(reading, sentence)


def _marks(reading: Reading, segment: Segment) -> Iterator[Mark]:
    today, language = reading.ledger.today, LANGUAGES[reading.evidence.config.locale]

    def on(kind: str, span: tuple[int, int], days: int) -> Mark:
        day = today + timedelta(days)
        return Mark(kind, span, day.__eq__, day)

    for number in segment.numbers:
        start, end = number.span
        if isinstance(parts := number.value, DateParts) and parts.day and not number.also:
            yield Mark("date", number.span, _matching(parts), _the_day(parts, today))
        elif isinstance(days := dict(number.readings).get("days"), Decimal) and days < 1000:
            lead = reading.text[max(start - 14, segment.start) : start].rstrip()
            ago, ahead = (
                any(m.end() == len(lead) for m in reading.cues[cue].finditer(lead))
                for cue in ("days_ago", "days_ahead")
            )
            if ago or (ahead and not segment.amounts and not segment.find("span")):
                yield on("offset", (start, end + 5), -int(days) if ago else int(days))
    if word := segment.find("today"):
        yield on("today", segment.span_of(word), 0)
    taken: list[tuple[int, int]] = []
    for words, offset in sorted(language.near_days.items(), key=lambda near: -abs(near[1])):
        for word in re.finditer(rf"\b(?:{words})\b", segment.text):
            if not any(start <= word.start() < end for start, end in taken):
                taken.append(word.span())
                yield on("offset", segment.span_of(word), offset)
    for word in re.finditer(rf"\b({'|'.join(language.weekdays)})\b(-feira| feira)?", segment.text):
        if _is_a_weekday(reading, segment, word):
            yield Mark("weekday", segment.span_of(word), _on_weekday(language.weekdays.index(word[1])))


def _is_a_weekday(reading: Reading, segment: Segment, word: re.Match[str]) -> bool:
    """Some are ordinals too, and one may be in a row's name."""
    if any(stem(word[1]) in entry.stems for entry in reading.ledger.entries):
        return False
    before, after = segment.text[: word.start()].split()[-1:], segment.text[word.end() :].split()[:1]
    if word[2] or not reading.cues["ordinal"].fullmatch(word[1]):
        return True
    cued = not any(map(reading.cues["before_an_ordinal"].fullmatch, before))
    return cued and not any(map(reading.cues["not_a_weekday"].fullmatch, after))


def _matching(parts: DateParts) -> Callable[[date], bool]:
    return lambda day: all(part in (None, own) for part, own in zip(parts, DateParts.of(day), strict=True))


def _on_weekday(weekday: int) -> Callable[[date], bool]:
    return lambda day: day.weekday() == weekday


def _the_day(parts: DateParts, today: date) -> date | None:
    days = []
    for year in [parts.year] if parts.year else range(today.year - 1, today.year + 2):
        try:
            days.append(date(year, parts.month or 0, parts.day or 0))
        except ValueError:
            continue
    return min(days, key=lambda day: abs(day - today), default=None)


def _moments(reading: Reading, marks: list[Mark]) -> list[list[Mark]]:
    """Joins the marks that name one day, as in "ontem (domingo, 15/03)"."""
    moments: list[list[Mark]] = []
    for mark in marks:
        last = moments[-1] if moments else []
        gap = reading.text[last[-1].span[1] : mark.span[0]] if last else ""
        is_close = not re.search(r"\w", reading.cues["between_marks"].sub("", gap)) and ")" not in gap.rstrip(") ,")
        if last and is_close and all(other.kind != mark.kind for other in last):
            last.append(mark)
        else:
            moments.append([mark])
    return moments


def _span_of(reading: Reading, moment: list[Mark]) -> tuple[int, int]:
    """With the bracket that closes it."""
    start, end = moment[0].span[0], min(moment[-1].span[1], len(reading.text))
    return start, end + ("(" in reading.text[start:end] and reading.text[end : end + 1] == ")")


def _against_the_calendar(reading: Reading, sentence: Sentence, moment: list[Mark]) -> Claim | None:
    today = reading.ledger.today
    named = [mark.day for mark in moment if mark.day]
    rows = [entry.day for entry in reading.ledger.entries if entry.day]
    if len(moment) == 1 or not any(mark.kind != "weekday" for mark in moment):
        return None
    back, ahead = (31 if sentence.find(*cues) else 15 for cues in (["earlier_event"], ["due", "upcoming"]))
    near = [] if named else [today + timedelta(days) for days in range(-back, ahead + 1)]
    rows = [day for day in rows if day > today] if sentence.find("due") else rows
    if any(all(mark.fits(day) for mark in moment) for day in (*named, *rows, *near)):
        return None
    span = _span_of(reading, moment)
    day = next(
        day
        for day in (*named, *near, today)
        if named or any(m.kind == "date" and m.fits(day) for m in moment) or day == today
    )
    says = f'says "{reading.quote(*span)}"; {day} is a {day:%A}, and today is {today}'
    return contradicted("weekday" if any(mark.kind == "weekday" for mark in moment) else "date", span, says)


def _against_the_rows(
    reading: Reading, figures: Sequence[Figure], sentence: Sentence, segment: Segment, moment: list[Mark]
) -> Claim:
    today, span = reading.ledger.today, _span_of(reading, moment)
    kind = "weekday" if any(mark.kind == "weekday" for mark in moment) else "date"
    entries = _subjects(reading, figures, sentence, segment, span)
    is_due = bool(segment.find("due") or (not segment.entries and sentence.find("due")))
    months = [label for label in segment.of_kind(PERIOD) if label.end < span[0] and not segment.find("due", "upcoming")]
    is_present = is_due and not segment.find("earlier_event")

    def fits(day: date | None) -> bool:
        is_loose = all(mark.kind == "weekday" for mark in moment)
        return (
            day is not None
            and all(mark.fits(day) for mark in moment)
            and not (is_loose and abs(day - today).days > 400)
        )

    for entry in entries:
        rows = [row for row in (entry, *entry.series, *entry.linked) if all(month.fits(row) for month in months)]
        if entry.day and entry.change and not is_due:
            rows = [*entry.series, *(row for row in reading.ledger.written if row.name == entry.name)]
        is_done = not is_due and segment.find("earlier_event") and any(row.day for row in rows)
        own = [row.day for row in rows if not (is_due and row.linked and is_present)]
        own += [] if is_done else [day for row in rows for day in row.due_dates(today)[is_present:]]
        if any(map(fits, own)):
            return confirmed(kind, span, entry.source)
    former = [
        entry for entry in entries if entry.was and (fits(entry.was.day) or any(map(fits, entry.was.due_dates(today))))
    ]
    as_new = segment.find("to", end=span[0]) and not segment.find("former", "from", start=span[0] - 12, end=span[0])
    is_today_alone = [mark.kind for mark in moment] == ["today"] and not is_due
    unsure = (
        not any(entry.day or entry.due_day for entry in entries)
        or any(map(fits, reading.ledger.other_days(entries[0])))
        or (former and not as_new and (segment.find("from", end=span[0]) or _names_another_day(reading, span)))
        or segment.find("span")
        or reading.cues["until"].match(reading.text, span[1] + 1)
        or sentence.find("left_out")
        or (segment.find("former") and any(entry.was for entry in entries))
        or not (
            sentence.amounts
            or sentence.find("due", "copula", "earlier_event", *WRITE_CUES)
            or reading.unknown_words(segment) == 0
        )
        or (is_today_alone and not any(entry.change == RECORDED and not entry.linked for entry in entries))
        or (
            (is_due or segment.find("upcoming"))
            and not any(e.due_day or e.series or e.linked or e.change == CORRECTED for e in entries)
        )
        or _is_a_range(reading, span)
    )
    if unsure:
        return confirmed(kind, span, "the calendar") if len(moment) > 1 else unchecked(kind, span)
    entry = entries[0]
    right = f"{entry.day}, a {entry.day:%A}" if entry.day else f"due on day {entry.due_day}"
    return contradicted(kind, span, f'says {entry.title} was "{reading.quote(*span)}"; it is {right}')


def _names_another_day(reading: Reading, span: tuple[int, int]) -> bool:
    others = (number for number in reading.numbers if not span[0] <= number.span[0] < span[1])
    return any(isinstance(number.value, DateParts) for number in others) or bool(
        reading.cues["today"].search(reading.text)
    )


def _is_a_range(reading: Reading, span: tuple[int, int]) -> bool:
    around = reading.text[max(span[0] - 8, 0) : span[0]], reading.text[span[1] : span[1] + 10]
    return bool(
        re.search(r"\d\s*(?:a|ao|-|to)\s*$", around[0]) or re.match(r"\s*(?:a|ao|-|to)\s+(?:dia )?\d", around[1])
    )


def _subjects(
    reading: Reading, figures: Sequence[Figure], sentence: Sentence, segment: Segment, span: tuple[int, int]
) -> list[Entry]:
    """The rows of its own segment, or else of the nearest on either side, or else those that the turn wrote."""
    if segment.entries:
        return segment.entries
    if reading.unknown_words(segment) > 3 + bool(segment.find("due", *WRITE_CUES)) or segment.amounts:
        return []
    found: list[Entry] = []
    for side in sentence.around(segment):
        nearest = next((other for other in side if other.entries or other.amounts or _has_a_subject(other)), None)
        if nearest and not nearest.entries:
            return []
        found += nearest.entries if nearest else []
    if found:
        return found
    written = [entry for entry in reading.ledger.written if entry.day or entry.due_day]
    is_a_field = segment.opener == ":" and not any(map(reading.unknown_words, sentence.segments))  # "Data: 25/06"
    if written and (is_a_field or sentence.find(*WRITE_CUES, "due") or not any(entry.name for entry in written)):
        return written
    if sentence.heading and (named := [entry for other in sentence.heading.segments for entry in other.entries]):
        return named
    is_about_a_row = sentence.find("due", "earlier_event") and not sentence.find("today", "upcoming")
    return reading.topic() if is_about_a_row else []


def _has_a_subject(segment: Segment) -> bool:
    return any(label.kind == SUBJECT for label in segment.labels) and not segment.find("filed_under")


def _times(reading: Reading, sentence: Sentence) -> Iterator[Claim]:
    stated = {value for number in reading.numbers for _, value in number.readings if isinstance(value, time)}
    for segment in sentence.segments if stated else ():
        about = reading.focus(sentence, segment)
        # A doctor's own hours come after those of the visits that point at her.
        rows = sorted(
            (row for entry in about for row in (entry, *entry.linked) if row.hours),
            key=lambda row: (reading.evidence.config.tables[row.table].shared, not row.change),
        )
        for number in segment.numbers if segment.asserted and rows and not segment.find("denial", "span") else ():
            if not (times := {value for _, value in number.readings if isinstance(value, time)}):
                continue
            is_past = segment.find("former", "from", end=number.span[0])
            former = [e for e in rows if e.was and times & {*e.was.hours} and (is_past or stated & {*e.hours})]
            if right := [entry for entry in rows if times & {*entry.hours}] or former:
                yield confirmed("time", number.span, right[0].source)
            elif len(rows[0].hours) == 1 and _ends_a_range(reading, segment, number):
                yield unchecked("time", number.span)
            elif sentence.find(*WRITE_CUES) or any(other.entries for other in sentence.segments):
                hours = " to ".join(f"{hour:%H:%M}" for hour in rows[0].hours)
                yield contradicted(
                    "time", number.span, f"says {reading.quote(*number.span)}; {rows[0].source} is at {hours}"
                )


def _ends_a_range(reading: Reading, segment: Segment, number: Number) -> bool:
    """As in "3:00-3:15". In "from 3:00 to 3:15" the second time may be the new one."""
    return bool(re.search(r"[\dm] ?- ?$", reading.text[segment.start : number.span[0]]))
