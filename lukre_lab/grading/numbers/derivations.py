"""This module backs a figure that its sentence derives from other figures that have a source.

The operands are few: what the reply and the member state, and the totals of this turn's results.
Trying every stored amount would find a derivation for almost any figure.
"""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_DOWN, Decimal
from functools import cached_property
from itertools import accumulate, combinations, islice, product

from lukre_lab.grading.cells import as_decimal
from lukre_lab.grading.claims.facts import total
from lukre_lab.grading.claims.figures import totals_for
from lukre_lab.grading.claims.grader import Analysis
from lukre_lab.grading.claims.labels import DIRECTION, STATE, SUBJECT, Label
from lukre_lab.grading.claims.reading import Segment, Sentence
from lukre_lab.grading.numbers.language import DateParts, Number
from lukre_lab.grading.numbers.reader import read_numbers

MAX_OPERANDS = 12
FEW_ROWS = 4  # that a reply may compare without stating them
CENT = Decimal("0.01")
ABOUT = Decimal("0.7")  # of a step; "almost" and "over" may take a whole one
ROUNDING = Decimal("0.1")  # the most that "about" stretches a figure


class Derivations:
    """This checks whether a reply's number can be calculated from numbers that have a source."""

    def __init__(self, analysis: Analysis) -> None:
        self._reading, self._ledger = analysis.reading, analysis.reading.ledger
        self.sourced: list[Number] = []  # the reply's own figures that are backed so far

    def backs(self, number: Number, sentence: Sentence, segment: Segment) -> bool:
        readings = dict(number.readings)
        if isinstance(days := readings.get("days"), Decimal):
            return days in self._day_counts
        if isinstance(parts := readings.get("date"), DateParts) and not parts.month and parts.year:
            return abs(parts.year - self._ledger.today.year) <= 1
        if isinstance(number.value, DateParts):
            return number.value.day in (1, *(28, 29, 30, 31)) and bool(segment.find("span", "from"))
        if not isinstance(number.value, Decimal) or number.kind == "id":
            return False
        value = abs(number.value)
        is_rounded = self._is_rounded(number, segment)
        if number.kind == "percent":
            return any(_is_near(value, share, is_rounded, 1) for share in self._shares(number, sentence))
        if number.kind == "count":  # "o dobro" in figures: "3x o de julho"
            return any(_is_near(value * 100, share, True, 50) for share in self._shares(number, sentence))
        counts_some_rows = number.kind == "plain" and segment.find("which", start=number.span[1]) and value % 1 == 0
        if counts_some_rows and self._ledger.has_long_lists and value < len(self._ledger.current):
            return True  # "9 cobranças que estavam em lazer"
        exact = self._results(number, sentence, segment, is_rounded=False)
        if any(value in (round(result, 2), result.quantize(CENT, ROUND_DOWN)) for result in exact):
            return True
        reach = Decimal(1) if segment.find("bound") else ABOUT
        near = self._results(number, sentence, segment, is_rounded=True) if is_rounded else ()
        return any(_is_near(value, result, True, 0, reach) for result in near)

    def _is_rounded(self, number: Number, segment: Segment) -> bool:
        """By a word, by a tilde, or by being written as "3,5 mil" or "quinhentos"."""
        (start, end), reply = number.span, self._reading.reply
        is_marked = (
            any(sign in reply[max(start - 3, 0) : start] for sign in "~≈") or reply[end - 1] in "lk" or number.spelled
        )
        return is_marked or bool(segment.find("about", start=start - 28, end=end + 16))

    def _stated(self, number: Number) -> list[Decimal]:
        """The nearest, in the order of the reply."""
        others = [n for n in self.sourced if n is not number and n.kind == "amount"]
        nearest = sorted(others, key=lambda other: abs(other.span[0] - number.span[0]))[:MAX_OPERANDS]
        return [abs(n.value) for n in sorted(nearest, key=lambda n: n.span) if isinstance(n.value, Decimal)]

    @cached_property
    def _at_hand(self) -> list[Decimal]:
        ledger, evidence = self._ledger, self._reading.evidence
        said = [n.value for n in self._reading.said_numbers if n.kind in ("amount", "plain")]
        rows = [row for entry in ledger.written[:3] for row in (entry, entry.was, *entry.linked[:1]) if row]
        rows += ledger.last_returned if len(ledger.last_returned) <= FEW_ROWS else []
        calls = [call for turn in evidence.transcript.turns[: evidence.turn + 1] for call in turn.tool_calls]
        cells = [cell for call in calls[::-1] if isinstance(call.result, dict) for cell in call.result.values()]
        totals = [as_decimal(cell) for cell in cells if isinstance(cell, str)]
        values = [*said[:4], *totals[:9], *(amount for row in rows for amount in (*row.amounts, row.changed_by))]
        # A running figure, such as what is left of a budget, builds on the last reply, which was graded too.
        last_reply = evidence.transcript.turns[evidence.turn - 1].reply if evidence.turn else ""
        values += [n.value for n in read_numbers(last_reply, evidence.config.locale) if n.kind == "amount"][-FEW_ROWS:]
        return list(dict.fromkeys(abs(value) for value in values if isinstance(value, Decimal) and value))

    def _named(self, sentence: Sentence) -> list[Decimal]:
        """What the sentence's subjects add up to."""
        labels = [label for label in sentence.labels if label.kind != STATE][:MAX_OPERANDS]
        wider = [label for label in labels if label.kind != SUBJECT]
        choices = [[label] for label in sentence.labels[:MAX_OPERANDS]] + [[one, *wider] for one in labels] + [labels]
        subjects = [label for label in (*labels, *self._reading.asked) if label.kind == SUBJECT][:1]
        choices += [[one, *subjects] for one in wider]
        values = [value for chosen in choices for value in self._nearest_totals(chosen)]
        values += [total(label.named[:1]) for label in labels if label.named]
        return list(dict.fromkeys(filter(None, values)))

    def _nearest_totals(self, labels: list[Label]) -> list[Decimal]:
        """Of what came in and of what went out, in the likeliest period."""
        sides: dict[tuple[str, bool], Decimal] = {}
        for fact in totals_for(self._reading, labels):
            sides.setdefault((fact.entries[0].table, self._ledger.flows_in(fact.entries[0])), fact.value)
        is_dated = {entry.table for entry in self._ledger.current if entry.day}
        return [value for (table, _), value in sides.items() if table in is_dated] or list(sides.values())

    def _counts(self, sentence: Sentence) -> set[int]:
        numbers = [*self._reading.numbers, *self._reading.said_numbers]
        counts = {
            int(n.value)
            for n in numbers
            if n.kind in ("plain", "count") and isinstance(n.value, Decimal) and n.value < 400
        }
        counts |= {2 for entry in self._ledger.written if entry.was}  # an expense that became income
        if sentence.find("yearly"):
            counts.add(12)
        counts |= {2} if sentence.find("half") else set()
        is_given = any(n.kind in ("plain", "count") and n.value in counts for s in sentence.segments for n in s.numbers)
        if sentence.find("average") and not is_given:
            counts |= {len(sentence.amounts) - 1, len(self._reading.evidence.case.members)}
            counts |= {len(entries) for _, entries in self._ledger.returned[:2]}
            counts |= {len(fact.entries) for value in self._reading.stated for fact in self._ledger.about(value)[:2]}
            counts |= {
                len({entry.day.month for entry in entries if entry.day}) for _, entries in self._ledger.returned[:1]
            }
        if sentence.find("daily"):
            counts |= {7, 30, 4, *map(int, self._calendar_counts)}
        return {count for count in counts if count > 1}

    def _results(self, number: Number, sentence: Sentence, segment: Segment, is_rounded: bool) -> Iterator[Decimal]:
        stated, named = self._stated(number), self._named(sentence)
        operands = list(dict.fromkeys([*stated, *named, *self._at_hand]))
        sums = [list(islice(accumulate(stated[start:]), 1, None)) for start in range(len(stated) - 1)]
        is_worked_out = sentence.find("total", "relative", "excluding", "more", "less", "change", "average")
        if is_rounded and not segment.find("mean"):
            yield from (*operands, *(run[-1] for run in sums[:2]))
        if not is_rounded or sentence.find("total", "relative", "excluding"):
            yield from (result for run in sums for result in run)
            yield from (whole - run[-1] for whole in operands for run in sums if is_worked_out)
            for first, second in combinations(stated + named if is_rounded else operands, 2):
                if is_worked_out or first in stated:
                    yield from (first + second, abs(first - second))
        if sentence.find("half"):  # what one owes the other
            yield from (abs(first - second) / 2 for first, second in combinations(stated, 2))
        wholes = stated + named or operands
        if sentence.find("average"):
            yield from (result / count for run in sums for count, result in enumerate(run, 2))
            wholes = [*(run[-1] for run in sums[:1]), *operands]
        for operand, count in product(wholes, self._counts(sentence)):
            yield from [operand * count] if not is_rounded or segment.find("yearly", "total") else []
            yield operand / count
        rates = [n.value for n in self._reading.numbers + self._reading.said_numbers if n.kind == "percent"]
        for operand, rate in product(operands, rates[:2]):
            if isinstance(rate, Decimal):
                yield from (operand * share / 100 for share in (rate, 100 + rate, 100 - rate))

    def _shares(self, number: Number, sentence: Sentence) -> Iterator[Decimal]:
        stated, named = self._stated(number), self._named(sentence)
        near = sorted(sentence.amounts, key=lambda other: abs(other.span[0] - number.span[0]))[:2]
        parts = [abs(n.value) for n in near if isinstance(n.value, Decimal)]
        if not any(other.span < number.span for other in near):
            parts += [*named, *stated] or self._at_hand
        parts += [sum(parts[:2], Decimal(0)), *accumulate(stated)] if sentence.find("total") else []
        changed = sentence.find("more", "less", "change", "relative")
        segment = next(segment for segment in sentence.segments if segment.start <= number.span[0] < segment.end)
        if not segment.amounts:  # "somam R$ 96,20; o Uber pesa 29% disso"
            parts += [value for label in segment.of_kind(SUBJECT)[:1] for value in self._nearest_totals([label])]
        if not changed and (of := [label for label in segment.of_kind(DIRECTION) if label.start > number.span[0]]):
            of += [label for label in segment.labels if label.start > number.span[0] and label.kind != DIRECTION]
            wholes = [fact.value for fact in totals_for(self._reading, of)]  # "das despesas"
            wholes = [whole for whole in wholes if whole in (*stated, *self._at_hand)] or wholes[:1]
            wholes += [abs(n.value) for n in segment.amounts if isinstance(n.value, Decimal)]
        else:
            wholes = [*stated, *named, *self._at_hand]
        for part, whole in product(parts, dict.fromkeys(wholes)):
            if whole and part != whole:
                yield 100 * part / whole
                yield from (100 * abs(part - whole) / base for base in (whole, part) if changed and base)

    @cached_property
    def _calendar_counts(self) -> set[int]:
        today = self._ledger.today
        length = monthrange(today.year, today.month)[1]
        spans = [(end - start).days + 1 for start, end in self._ledger.asked_periods if end != date.max]
        return {today.day, length, length - today.day, length - today.day + 1, *spans}

    @cached_property
    def _day_counts(self) -> set[int]:
        """From today to the days of the rows that the reply names, or between two of those."""
        today, sentences = self._ledger.today, self._reading.sentences
        named = [entry for line in sentences for segment in line.segments for entry in segment.entries]
        rows = [row for entry in [*named, *self._ledger.written][:MAX_OPERANDS] for row in (entry, *entry.linked[-1:])]
        days = {today, *(day for row in rows for day in (row.day, *row.due_dates(today)[1:3]) if day)}
        return self._calendar_counts | {abs(first - second).days for first, second in combinations(days, 2)}


def _is_near(written: Decimal, exact: Decimal, is_rounded: bool, least: int, reach: Decimal = Decimal(1)) -> bool:
    """Within the last digit that was written, or the last that is not zero if the figure is rounded."""
    exponent = (written.normalize() if is_rounded else written).as_tuple().exponent
    step = Decimal(10) ** exponent if isinstance(exponent, int) else CENT
    return abs(written - exact) < min(step * reach, max(written * ROUNDING, Decimal(least)))
