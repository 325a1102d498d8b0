"""This module cuts a reply into sentences and segments, and finds which rows each of them is about."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from lukre_lab.common.amounts import format_amount
from lukre_lab.grading.cells import one_line
from lukre_lab.grading.claims.facts import WORD, Entry, Ledger
from lukre_lab.grading.claims.labels import STATE, Label, Labeller
from lukre_lab.grading.claims.words import EMOJI, Cues, cues_of, domain_of, plain
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.numbers.language import CURRENCY_SIGNS, LANGUAGES, DateParts, Number
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.grading.reply import MAX_REPLY_CHARACTERS
from lukre_lab.results.trial import Claim

Span = tuple[int, int]
MAX_CHARACTERS, MAX_NUMBERS = 8192, 200  # of a reply; what comes after either makes no claim
LONGEST_MONTH, SMALLEST_BARE_AMOUNT = 31, 12
MAX_SEGMENTS = 60  # of a sentence; a longer one is read as several
_QUOTED = re.compile(r'"[^"\n]{1,160}"')
_SENTENCE_END = re.compile(rf"[!?]+|\.+(?=\s|$)|\n|{EMOJI}")
_SEPARATOR = r"[,;:()|=→•]|(?<= )[-/+·](?= )"
_ITEM = re.compile(rf"[ {EMOJI}]*\n\s*(?:[-•]|0+[.)])")
_NEW_CLAUSE = (";", "but")
WRITE_CUES = ("recorded", "corrected", "deleted", "recorded_state", "corrected_state", "deleted_state")


def confirmed(kind: str, span: Span, source: str) -> Claim:
    return Claim(kind=kind, status="confirmed", span=span, reason=source)


def contradicted(kind: str, span: Span, reason: str) -> Claim:
    return Claim(kind=kind, status="contradicted", span=span, reason=reason)


def unchecked(kind: str, span: Span) -> Claim:
    return Claim(kind=kind, status="unchecked", span=span)


@dataclass(eq=False)
class Segment:
    """A segment is the part of a sentence between two commas, brackets or conjunctions."""

    start: int
    end: int
    text: str
    opener: str  # the sign before it, "and", "but", or nothing
    cues: Cues
    numbers: list[Number] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    asserted: bool = True
    entries: list[Entry] = field(default_factory=list)  # the rows that it names, narrowed by its amounts

    def find(self, *cues: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
        """The first of the cues that is there, between two places in the reply."""
        bounds = (max(start - self.start, 0), len(self.text) if end is None else max(end - self.start, 0))
        return next(filter(None, (self.cues[cue].search(self.text, *bounds) for cue in cues)), None)

    def span_of(self, match: re.Match[str]) -> tuple[int, int]:
        return self.start + match.start(), self.start + match.end()

    @cached_property
    def amounts(self) -> list[Number]:
        return [number for number in self.numbers if number.kind == "amount"]

    @property
    def starts_a_clause(self) -> bool:
        return self.opener in _NEW_CLAUSE

    def of_kind(self, kind: str) -> list[Label]:
        return [label for label in self.labels if label.kind == kind]


@dataclass(eq=False)
class Sentence:
    """This is one sentence of a reply, split into segments."""

    segments: list[Segment]
    heading: "Sentence | None" = None  # the line that ends in a colon, above a list

    def find(self, *cues: str) -> re.Match[str] | None:
        return next(filter(None, (segment.find(*cues) for segment in self.segments)), None)

    @cached_property
    def labels(self) -> list[Label]:
        return [label for segment in self.segments for label in segment.labels]

    @cached_property
    def amounts(self) -> list[Number]:
        return [number for segment in self.segments for number in segment.amounts]

    def around(self, segment: Segment) -> tuple[list[Segment], list[Segment]]:
        """The segments before it and after it, the nearest first."""
        at = self.segments.index(segment)
        return self.segments[:at][::-1], self.segments[at + 1 :]


class Reading:
    """A reading is one turn's reply, split into sentences and linked to the ledger's rows."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.ledger, locale = evidence, evidence.once(Ledger), evidence.config.locale
        self.cues, self.domain = cues_of(locale), domain_of(evidence.config.claims)
        self.reply = evidence.reply[:MAX_REPLY_CHARACTERS]
        self.text, self.said = plain(self.reply), plain(evidence.said)
        self._weekdays = LANGUAGES[locale].weekdays
        self.numbers = [self._typed(number) for number in read_numbers(self.reply, locale)]
        labeller = Labeller(self.ledger)
        self.asked = labeller.labels(self.said)
        self.asked_before = (
            labeller.labels(plain(evidence.transcript.turns[evidence.turn - 1].said)) if evidence.turn else []
        )
        self.quotes = [quote.span() for quote in _QUOTED.finditer(self.text) if " " in quote[0] or "$" in quote[0]]
        end = min([MAX_CHARACTERS, *(number.span[0] for number in self.numbers[MAX_NUMBERS:][:1])])
        self.text = _blanked(self.text, [*self.quotes, (end, len(self.text))])
        self.sentences = list(self._sentences())
        self._segments = [(sentence, segment) for sentence in self.sentences for segment in sentence.segments]
        self._starts = [segment.start for _, segment in self._segments]
        for number in self.numbers:
            if self.text[number.span[0] : number.span[1]].strip() and (place := self.place_of(number.span[0])):
                place[1].numbers.append(number)
        for label in labeller.labels(self.text):
            if place := self.place_of(label.start):
                place[1].labels.append(label)
                is_a_group = label.values and self.cues["the_group"].search(
                    self.text, max(label.start - 16, 0), label.start
                )
                place[1].entries += [] if is_a_group else label.named
        nameless = [entry for entry in self.ledger.entries if entry.day and not entry.name]
        for _, segment in self._segments if nameless else ():
            segment.entries += self._named_by_their_day(segment, nameless)

    def _named_by_their_day(self, segment: Segment, entries: list[Entry]) -> list[Entry]:
        """A row with no name, such as a booking, is "June 12" or "Friday"."""
        dates = [parts for number in segment.numbers for _, parts in number.readings if isinstance(parts, DateParts)]

        def is_named(day: date) -> bool:
            if dates:
                return any(parts.day == day.day and parts.month in (None, day.month) for parts in dates)
            return self._weekdays[day.weekday()] in segment.text

        return [entry for entry in entries if any(is_named(row.day) for row in (entry, entry.was) if row and row.day)]

    def focus(self, sentence: Sentence, segment: Segment) -> list[Entry]:
        """The rows that a segment is about: its own, or the nearest in its sentence, or those of this turn."""
        before, after = sentence.around(segment)
        nearest = next((other.entries for other in (segment, *before, *after) if other.entries), None)
        return nearest or self.ledger.written or self.ledger.last_returned

    @cached_property
    def said_numbers(self) -> list[Number]:
        turns = self.evidence.transcript.turns[: self.evidence.turn + 1]
        return [n for turn in reversed(turns) for n in read_numbers(turn.said, self.evidence.config.locale)]

    @cached_property
    def stated(self) -> set[Decimal]:
        return {abs(number.value) for number in self.numbers if isinstance(number.value, Decimal)}

    def assertions(self) -> Iterator[tuple[Sentence, Segment]]:
        return (place for place in self._segments if place[1].asserted)

    def topic(self) -> list[Entry]:
        """The rows that the whole reply is about, or else the member's message, if they have one name."""
        named = [entry for _, segment in self._segments for entry in segment.entries]
        rows = list(dict.fromkeys(named or [entry for label in self.asked for entry in label.named]))
        return rows if rows and frozenset.intersection(*(entry.stems for entry in rows)) else []

    def place_of(self, at: int) -> tuple[Sentence, Segment] | None:
        place = self._segments[bisect_right(self._starts, at) - 1] if self._segments else None
        return place if place and place[1].start <= at < place[1].end else None

    def unknown_words(self, segment: Segment, *known_cues: str) -> int:
        """A segment with none only continues its neighbour, as an item of a list does."""
        known = [*(number.span for number in segment.numbers), *((one.start, one.end) for one in segment.labels)]
        text = _blanked(segment.text, [(start - segment.start, end - segment.start) for start, end in known])
        for words in (*(self.cues[cue] for cue in (*known_cues, "filler")), *self.domain.nouns.values()):
            text = words.sub(" ", text)
        return len(WORD.findall(text))

    def tables_in(self, text: str) -> set[str]:
        """Those whose rows the text has a noun for."""
        return {
            name for name, nouns in self.domain.nouns.items() if nouns.search(text)
        } & self.evidence.config.tables.keys()

    def quote(self, start: int, end: int) -> str:
        return one_line(self.reply[start:end].replace("*", ""))

    def money(self, amount: Decimal) -> str:
        locale = self.evidence.config.locale
        return "-" * (amount < 0) + CURRENCY_SIGNS[locale] + format_amount(abs(amount), locale)

    def _typed(self, number: Number) -> Number:
        """An amount may come with no currency, as in "a pizza de 86", and a day with no word, as in "sábado (25)"."""
        if number.kind != "plain" or number.spelled or number.also or not isinstance(number.value, Decimal):
            return number
        before = self.text[max(number.span[0] - 16, 0) : number.span[0]].replace("-feira", "")
        if (
            before.rstrip(" ").endswith(("(", ","))
            and not self.text[number.span[1] :][:2].strip().isalpha()
            and before.rstrip(" (,").endswith(tuple(self._weekdays))
            and number.value <= LONGEST_MONTH
        ):
            return replace(number, kind="date", value=DateParts(day=int(number.value)))
        facts = self.ledger.about(number.value)
        if number.value <= LONGEST_MONTH:  # it may be a day or a count
            counts = re.match(r" *\w{3,}s\b", self.text[number.span[1] :][:30])
            facts = [
                fact for fact in facts if fact.entries[0].change and number.value > SMALLEST_BARE_AMOUNT and not counts
            ]
        return replace(number, kind="amount") if facts else number

    def _sentences(self) -> Iterator[Sentence]:
        text = _blanked(self.text, [number.span for number in self.numbers], "0")
        separator = re.compile(rf"{_SEPARATOR}|(?P<and>{self.cues['and'].pattern})|(?P<but>{self.cues['but'].pattern})")
        start = 0
        heading = previous = None
        for ending in [*filter(self._ends_a_sentence, _SENTENCE_END.finditer(text)), None]:
            end = ending.start() if ending else len(text)
            segments, at, opener = [], start, ""
            for gap in [*separator.finditer(text, start, end), None]:
                if re.search(r"\w", words := self.text[at : gap.start() if gap else end]):
                    segments.append(Segment(at, at + len(words), words, opener, self.cues))
                    opener = ""
                if gap:
                    at, opener = gap.end(), opener if opener in _NEW_CLAUSE else gap.lastgroup or gap[0]
            _mark_what_is_not_asserted(segments, asks=bool(ending and "?" in ending[0]))
            if segments:
                is_item = re.match(rf"\s*(?:[-•{EMOJI}]|0+[.)])", text[text.rfind("\n", 0, start) + 1 : end])
                heading = heading if is_item or heading is previous else None
                for first in range(0, len(segments), MAX_SEGMENTS):
                    yield (sentence := Sentence(segments[first : first + MAX_SEGMENTS], heading))
                previous = sentence
                heads_a_list = not is_item and _ITEM.match(text, end)
                heading = sentence if heads_a_list or text[start:end].rstrip(f" {EMOJI}").endswith(":") else heading
            start = ending.end() if ending else end

    def _ends_a_sentence(self, mark: re.Match[str]) -> bool:
        if mark[0] == ".":
            return not self.cues["abbreviation"].fullmatch(
                self.text[max(mark.start() - 8, 0) : mark.start()].rpartition(" ")[2]
            )
        following = self.reply[mark.end() : mark.end() + 8].lstrip(" *_\ufe0f")
        return mark[0] != EMOJI or (following[:1].isupper() and not following.startswith("R$"))


def _mark_what_is_not_asserted(segments: list[Segment], *, asks: bool) -> None:
    """A question, an offer or a hypothesis runs to the end of its clause."""
    last = segments[-1] if segments else None
    is_a_word = last and last.opener == "," and last.text.strip().isalpha()  # "Anotei o Uber, firmeza?"
    is_a_tag = last and (
        last.cues["tag"].fullmatch(last.text.strip()) or (is_a_word and any(s.find("recorded") for s in segments))
    )
    if asks and not is_a_tag:
        first = next((at for at, segment in enumerate(segments) if segment.find("question")), 0)
        for segment in segments[first:]:
            segment.asserted = False
    unreal = False
    for segment in segments:
        unreal = (unreal and segment.opener != ";") or bool(segment.find("unreal"))
        segment.asserted = segment.asserted and not unreal


def _blanked(text: str, spans: list[tuple[int, int]], blank: str = " ") -> str:
    characters = list(text)
    for start, end in spans:
        start, end = max(start, 0), min(end, len(text))
        characters[start:end] = blank * (end - start)
    return "".join(characters)


def has_a_predicate(segment: Segment) -> bool:
    cues = (*WRITE_CUES, "kept", "due", "total", "denial", "relative", "excluding_strictly")
    return bool(segment.of_kind(STATE) or segment.find(*cues))


def items_of(reading: Reading, sentence: Sentence, segment: Segment, at: int) -> list[Segment]:
    """Its own segment, and the bare items of the list that it heads or ends. `at` is where its word is."""
    before, after = sentence.around(segment)
    marks = [label.start for label in segment.labels if label.named] + [number.span[0] for number in segment.amounts]
    if any(mark < at for mark in marks) or (not marks and any(other.entries for other in before)):
        return [segment] if segment.starts_a_clause else [segment, *_items_before(reading, segment, before)]
    run = list(_run(reading, after, backwards=False))
    if not (rest := after[len(run) :]):
        return [segment, *run, *_lines_under(reading, sentence)]
    if has_a_predicate(rest[0]) and not rest[0].entries and rest[0].opener in (")", ","):
        last_item = max((place for place, item in enumerate(run) if item.opener == "and"), default=0)
        return [segment, *run[:last_item]]  # the last is the subject of what follows
    return [segment, *run]


def _items_before(reading: Reading, segment: Segment, before: list[Segment]) -> list[Segment]:
    """After another predicate, only the nearest item is surely this one's."""
    run = list(_run(reading, before, backwards=True))
    if not run or run[-1].starts_a_clause or not any(map(has_a_predicate, before[len(run) :][:1])):
        return run
    return [] if segment.entries else run[: next((n for n, item in enumerate(run, 1) if item.opener != "("), 0)]


def _lines_under(reading: Reading, heading: Sentence) -> Iterator[Segment]:
    for line in reading.sentences:
        if line.heading is heading and not any(map(has_a_predicate, line.segments[: 1 if line.find("due") else None])):
            yield from line.segments


def _run(reading: Reading, segments: list[Segment], *, backwards: bool) -> Iterator[Segment]:
    for segment in segments:
        is_bare = not has_a_predicate(segment) and reading.unknown_words(segment) <= 1 and not segment.find("copula")
        if not is_bare or not segment.asserted or (segment.starts_a_clause and not backwards):
            return
        yield segment
        if segment.starts_a_clause:
            return
