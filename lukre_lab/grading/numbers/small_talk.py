"""Tells the numbers that say nothing of the member's data: in an example, the instructions, advice or small talk."""

from decimal import Decimal
from functools import lru_cache

from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, STATE
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence
from lukre_lab.grading.claims.scope import WRITE_CUES
from lukre_lab.grading.numbers.number import Number, Value
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.suite.config import Locale

OF_THE_DATA = (*WRITE_CUES, "total", "balance", "above_zero", "below_zero", "due")


def is_an_example(reading: Reading, number: Number) -> bool:
    """A quoted message, after a word such as "experimenta"."""
    for start, end in reading.quotes:
        if start < number.span[0] < end:
            has_words = sum(map(str.isalpha, reading.reply[start:end].replace("R$", ""))) > 2
            is_offered = reading.cues["example"].search(reading.text, max(start - 200, 0), start)
            lists_messages = len(reading.quotes) > 1 and not reading.evidence.tool_calls
            return has_words and bool(is_offered or lists_messages)
    return False


def is_from_the_instructions(reading: Reading, number: Number, sentence: Sentence) -> bool:
    """Unless the sentence gives it as the member's: instructions also show how an amount is written."""
    given = _numbers_in(reading.evidence.instructions, reading.evidence.config.locale)
    is_the_members = any(label.kind in (DIRECTION, STATE) for label in sentence.labels) or sentence.find(
        *WRITE_CUES, "total", "balance", "earlier_event"
    )
    return number.value in given and not (number.kind == "amount" and is_the_members)


@lru_cache(8)
def _numbers_in(instructions: str, locale: Locale) -> set[Value]:
    return {value for number in read_numbers(instructions, locale) for _, value in number.readings}


def is_small_talk(reading: Reading, number: Number, sentence: Sentence, segment: Segment) -> bool:
    """An amount with cents is taken for the member's, unless it is what would be."""
    is_exact = isinstance(number.value, Decimal) and number.value % 1 and number.kind == "amount"
    if not segment.asserted and sentence.find("supposing") and (not is_exact or segment.find("would")):
        return True
    if "unreal" not in reading.cues or is_exact:
        return False
    if segment.find("advice"):
        return not segment.find(*WRITE_CUES)
    nouns = any(nouns.search(segment.text) for nouns in reading.domain.nouns.values())
    is_small = number.kind == "time" or (
        number.kind == "plain" and isinstance(number.value, Decimal) and number.value < 100
    )
    is_aside = not (nouns or segment.labels or segment.entries or segment.find(*OF_THE_DATA))
    if is_small and is_aside and reading.unknown_words(segment):  # "a regra das 24 horas"
        return not sentence.find(*WRITE_CUES)
    if (
        reading.evidence.tool_calls
        or sentence.find(*OF_THE_DATA)
        or sentence.labels
        or nouns
        or sum(map(reading.unknown_words, sentence.segments)) < 2
    ):
        return False
    asked_of_the_data = any(label.kind in (DIRECTION, PERIOD) or label.named for label in reading.asked)
    is_money = number.kind == "amount" and (
        "$" in reading.reply[slice(*number.span)] or not reading.unknown_words(segment)
    )
    return not (is_money and (asked_of_the_data or reading.cues["balance"].search(reading.said)))
