"""This module ties each amount in a reply to the words that say what it is for, and to the facts that fit them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile

from lukre_lab.grading.claims.facts import MEMBER, RECORDED, Entry, Fact, total, within
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, STATE, SUBJECT, Label, select
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence
from lukre_lab.grading.claims.words import stem
from lukre_lab.grading.numbers.language import Number


@dataclass(eq=False)
class Figure:
    """A figure is an amount in a reply, with its labels and the facts that may back it."""

    number: Number
    value: Decimal
    sentence: Sentence
    segment: Segment
    start: int  # of its share of the segment
    end: int
    labels: list[Label] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)  # those with the same value
    fitting: list[Fact] = field(default_factory=list)  # those of `facts` that also fit its labels
    lead: list[Segment] = field(default_factory=list)  # the segments without an amount that lead up to it

    def says(self, *cues: str) -> bool:
        """In its own words, or in a lead such as "Saldo:"."""
        introduced = self.segment.opener in (":", "(", "-", "=", "|") or not self.segment.labels
        own = self.segment.find(*cues, start=self.start, end=self.end)
        return bool(own or (introduced and self.lead and self.lead[0].find(*cues)))

    def follows(self, *cues: str) -> bool:
        return bool(self.segment.find(*cues, start=self.start, end=self.number.span[0]))

    def is_of_several(self, labels: list[Label]) -> bool:
        """As in "ida e volta deram", where one of the two may be a word that is not known."""
        before, after = self.sentence.around(self.segment)
        joins_the_last = self.segment.opener == "and" and before and not before[0].amounts
        joins_the_next = after and after[0].opener == "and" and not after[0].amounts
        return bool((len(labels) > 1 and labels[0].kind == SUBJECT) or joins_the_last or joins_the_next)

    @property
    def entries(self) -> list[Entry]:
        """The rows whose own amount it may be."""
        return [entry for fact in self.fitting if fact.role in ("row", "former", "series") for entry in fact.entries]


def figures_of(reading: Reading) -> list[Figure]:
    figures = [figure for sentence in reading.sentences for figure in _in_sentence(reading, sentence)]
    for figure in figures:
        figure.facts = reading.ledger.about(figure.value)
        if (
            figure.sentence.find("earlier_event")
            and not figure.sentence.find("due")
            and any(e.day for f in figure.facts for e in f.entries)
        ):
            is_of_a_payment = any(label.kind == MEMBER for label in figure.labels)  # a bill itself is nobody's
            figure.facts = [fact for fact in figure.facts if fact.entries[0].day or not is_of_a_payment]
        figure.fitting = [fact for fact in figure.facts if not misfits(reading, figure, fact)]
        figure.fitting = figure.fitting or [
            f for f in totals_for(reading, figure.labels) if f.value == abs(figure.value)
        ]
        if figure.entries and not figure.says("relative"):
            for segment in (figure.segment, *figure.lead[:1]):
                narrowed = [entry for entry in figure.entries if entry in segment.entries]
                if segment is figure.segment:
                    segment.entries = segment.entries + figure.entries if len(segment.amounts) > 1 else figure.entries
                elif narrowed:
                    segment.entries = narrowed
    return figures


def totals_for(reading: Reading, labels: list[Label]) -> Iterator[Fact]:
    """What the rows with these labels add up to, in each period that may be meant."""
    ledger = reading.ledger
    chosen = select(ledger.current, labels) if labels else []
    for table, inflow in dict.fromkeys((entry.table, ledger.flows_in(entry)) for entry in chosen):
        alike = [entry for entry in chosen if (entry.table, ledger.flows_in(entry)) == (table, inflow)]
        for period in ledger.periods:
            if entries := [entry for entry in alike if entry.amounts and within(entry, period)]:
                yield Fact(total(entries), "sum" if len(entries) > 1 else "row", entries)


def misfits(reading: Reading, figure: Figure, fact: Fact) -> list[Label]:
    """The labels of the first kind in which the fact is not what the reply says."""
    for kind in (SUBJECT, MEMBER, PERIOD, DIRECTION):
        if not (labels := [label for label in figure.labels if label.kind == kind]):
            continue
        entries = [entry for entry in fact.entries if kind != DIRECTION or labels[0].column in entry.values]
        some_will_do = fact.role == "series" or (kind in (SUBJECT, MEMBER, PERIOD) and figure.is_of_several(labels))
        fit = (
            any(label.fits(entry) or _is_the_members_word(reading, label, entry) for label in labels)
            for entry in entries
        )
        if entries and not (any(fit) if some_will_do else all(fit)):
            return labels
    return []


def _is_the_members_word(reading: Reading, label: Label, entry: Entry) -> bool:
    """The member said "farmácia", or "do Bruno", and the agent stored the row under another word."""
    if label.kind in (DIRECTION, PERIOD) and stem(label.text) in entry.stems:
        return True
    if entry.change and reading.cues["also_means_stored"].fullmatch(label.text):  # "a gasolina entrou ontem"
        place = reading.place_of(label.start)
        return place is not None and any(other.named and other.start < label.start for other in place[1].labels)
    if RECORDED not in entry.history or label.kind == DIRECTION:
        return False
    has_its_own_row = label.kind == SUBJECT and any(o.change or (o.history and not entry.change) for o in label.named)
    was_said = label.text in reading.said and (bool(entry.change) or label.text in entry.asked_with)
    return was_said and not has_its_own_row and (label.kind != SUBJECT or bool(label.named))


def _in_sentence(reading: Reading, sentence: Sentence) -> Iterator[Figure]:
    for segment in sentence.segments:
        cuts = [segment.start]
        for number, following in zip(segment.amounts, segment.amounts[1:], strict=False):
            between = reading.text[number.span[1] : following.span[0]]
            cuts.append(following.span[0] if _is_attached(reading, between) else number.span[1])
        for number, start, end in zip(segment.amounts, cuts, [*cuts[1:], segment.end], strict=False):
            assert isinstance(number.value, Decimal)
            figure = Figure(number, number.value, sentence, segment, start, end)
            figure.labels = [label for label in segment.labels if start <= label.start < end]
            if denial := segment.find("denial", start=number.span[1]):
                figure.labels = [label for label in figure.labels if label.start < segment.span_of(denial)[0]]
            _borrow_labels(reading, figure)
            yield figure


def _is_attached(reading: Reading, words: str) -> bool:
    """As "de mercado" is to the amount before it. A bare "para" belongs to the one after."""
    return len(words.split()) > 1 and bool(reading.cues["link"].match(words.strip()))


def _may_hold_an_amount(segment: Segment) -> bool:
    """A bare number after a name does: "coxinha 9"."""
    bare = (number for number in segment.numbers if number.kind == "plain" and not number.also)
    return bool(segment.amounts) or any(label.named and label.end < n.span[0] for n in bare for label in segment.labels)


def _borrow_labels(reading: Reading, figure: Figure) -> None:
    """From the neighbours that have no amount of their own, for the kinds that its own words leave open."""
    segment, sentence = figure.segment, figure.sentence
    before, after = sentence.around(segment)
    is_first = figure.number is sentence.amounts[0]
    if figure.start == segment.start and not segment.starts_a_clause:
        for neighbour in takewhile(lambda other: not _may_hold_an_amount(other), before):
            if segment.opener == "and" and (not is_first or segment.of_kind(SUBJECT)):
                break
            if not is_first and ")" in reading.text[neighbour.end : segment.start]:
                break  # what stands in brackets is about the amount before it
            figure.lead.append(neighbour)
            if neighbour.starts_a_clause or (not is_first and (neighbour.labels or neighbour.opener == "and")):
                break
    lenders = [neighbour.labels for neighbour in figure.lead if not neighbour.find("denial", "excluding", "relative")]
    if segment.opener == "(" and not figure.lead and before and before[0].amounts:
        return
    for at, neighbour in enumerate(after if figure.end == segment.end else ()):
        next_one = after[at + 1] if at + 1 < len(after) else None
        introduces = next_one and any(s.amounts for s in after) and next_one.opener not in ("and", ";", ")")
        if (
            neighbour.amounts
            or introduces
            or neighbour.opener in ("and", ";", "but")
            or reading.unknown_words(neighbour)
        ):
            break
        lenders.append([label for label in neighbour.labels if label.kind != STATE])
    if sentence.heading and not sentence.heading.amounts:
        lenders.append([label for label in sentence.heading.labels if label.kind in (PERIOD, MEMBER, DIRECTION)])
    opening = sentence.segments[0]
    if (
        sentence.segments[1:]
        and sentence.segments[1].opener == ":"
        and not opening.amounts
        and segment.of_kind(SUBJECT)
    ):
        lenders.append(opening.of_kind(DIRECTION))  # "Entradas: a bicicleta, ..."
    if (
        not is_first
        and segment.opener in (",", "and")
        and not segment.find("copula", "kept")
        and reading.unknown_words(segment) < 2
    ):
        verbs = [
            label for other in before for label in other.of_kind(DIRECTION) if label.start < sentence.amounts[0].span[0]
        ]
        others = [label for label in sentence.labels if label.kind == DIRECTION and label not in verbs]
        lenders.append(verbs if not others and segment.of_kind(SUBJECT) else [])  # "gastou X no bar e Y na feira"
    periods = [label for line in reading.sentences for label in line.labels if label.kind == PERIOD]
    is_a_sum = all(fact.role == "sum" for fact in reading.ledger.about(figure.value))
    if len(periods) == 1 and periods[0].end < segment.start and is_a_sum and not sentence.find("now", "span"):
        lenders.append(periods)  # the only month that the reply names
    own = {label.kind for label in figure.labels}
    for labels in lenders:
        figure.labels += [label for label in labels if label.kind not in own]
        own |= {label.kind for label in labels if label.kind != SUBJECT}
    figure.labels = [label for label in figure.labels if label.kind != STATE]
