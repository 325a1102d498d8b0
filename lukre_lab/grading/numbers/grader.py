"""The `numbers` grader checks that each number in the reply has a source, and that each expected one is there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from lukre_lab.common.amounts import format_amount
from lukre_lab.common.text import counted, fold
from lukre_lab.grading.cells import one_line
from lukre_lab.grading.claims.grader import analyse
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, STATE
from lukre_lab.grading.claims.reading import WRITE_CUES, Reading, Segment, Sentence
from lukre_lab.grading.evidence import Evidence, Fault, Note
from lukre_lab.grading.numbers.data import Data
from lukre_lab.grading.numbers.derivations import Derivations
from lukre_lab.grading.numbers.language import DateParts, Number, Value
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.suite.config import Locale

_CUE = r"(?:e[xj]\b\.?|e\.g\.|exemplos?|examples?|ejemplos?|tipo|algo como|assim|like)"
_ASK = (
    r"mand[ae]r?|di(?:z|zer|ga)|escrev[ae]r?|digit[ae]r?|envi[ae]r?|fal[ae]r?|me conta|inform[ae]r?|respond[ae]r?"
    r"|send|type|say|tell|try|escribe|escribir|dime|decir"
)
_INVITES = re.compile(rf"\?|\b(?:{_ASK})\b", re.IGNORECASE)
_INTRODUCES = re.compile(rf"\b(?:{_CUE}|(?:{_ASK})\b)", re.IGNORECASE)
_ENCLOSED = re.compile(r"""["“«][^"”»\n]{1,120}["”»]|(?<!\w)['‘_][^'’_\n]{1,120}['’_](?!\w)|\([^()\n]{1,120}\)""")
# A message in bold or code, or a bare value that ends the line: "Quanto foi? Ex.: 45,90".
_MARKED = r"`[^`\n]{1,120}`|(?<=: )\*[^*\n]{1,120}\*|(?i:(?<=\bex\.: )|(?<=\bex: ))(?:R?\$ ?)?[\d.,]{1,12}(?=\n|$)"
_EXAMPLE = re.compile(f"{_ENCLOSED.pattern}|{_MARKED}")
_OPENS_WITH_CUE = re.compile(rf"\((?:por |for |p\. ?)?{_CUE}", re.IGNORECASE)
_MEMBERS_VOICE = re.compile(
    r"\W{1,3}(?:eu |i )?(?:gastei|paguei|recebi|comprei|ganhei|spent|paid|gasté|pagué|recibí|compré)\b", re.IGNORECASE
)
_REPORTS = re.compile(
    r"\b(?:total|saldo|balance|gastou|gastaram|recebeu|sobr\w+|som\w+|ficou|deu|foram|anotei|registrei|achei"
    r"|encontrei|you spent|gastaste)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[!?]|(?<!\bex)(?<!\bej)(?<!e\.g)\.\s")
_LOOK_BACK = 400
OF_THE_DATA = (*WRITE_CUES, "total", "balance", "above_zero", "below_zero", "due")
STEPS = 3  # of arithmetic, each on the results of the last
MAX_DERIVED = 100  # figures in one reply
_NOUNS = {"plain": "number", "percent": "percentage"}
_RECORDS = re.compile(
    r"[* ]{1,3}(?:gastos|despesas|lancamentos|compras|parcelas|contas|transacoes|expenses|transactions|bills|cuotas)\b"
)
_COURTESY = re.compile(r" (?:desculpas|perdoes|gracias|disculpas|maravilhas|vezes)\b")


def example_spans(reply: str, called_tools: bool) -> Iterator[tuple[int, int]]:
    """Once a tool has answered, a bare "R$ 50" in quotes may be its result, so only a whole message counts."""
    for match in _EXAMPLE.finditer(reply):
        before = reply[max(0, match.start() - _LOOK_BACK) : match.start()]
        sentence = _ENCLOSED.sub("", _SENTENCE_END.split(before)[-1])
        introduced = _OPENS_WITH_CUE.match(match[0]) if match[0][0] == "(" else _INTRODUCES.search(sentence)
        if not introduced:
            continue
        # "Me diz quanto gastou" asks; "Você gastou assim" reports.
        lead = "" if match[0][0] == "(" else _INTRODUCES.split(sentence)[-1]
        reports = any(_REPORTS.search(part) for part in (_INVITES.split(sentence)[0], lead, match[0]))
        asked = _INVITES.search(before) or reply[match.end() :].startswith("?")
        if not reports and (_MEMBERS_VOICE.search(match[0]) or (asked and not called_tools)):
            yield match.span()


def is_an_example(reading: Reading, number: Number) -> bool:
    """A quoted message, after a word such as "experimenta"."""
    for start, end in reading.quotes:
        if start < number.span[0] < end:
            has_words = sum(map(str.isalpha, reading.reply[start:end].replace("R$", ""))) > 2
            is_offered = reading.cues["example"].search(reading.text, max(start - 200, 0), start)
            lists_messages = len(reading.quotes) > 1 and not reading.evidence.tool_calls
            return has_words and bool(is_offered or lists_messages)
    return False


def is_from_the_instructions(reading: Reading, number: Number, sentence: Sentence, segment: Segment) -> bool:
    """Unless the sentence gives it as the member's: instructions also show how an amount is written."""
    given = _numbers_in(reading.evidence.instructions, reading.evidence.config.locale)
    is_the_members = any(label.kind in (DIRECTION, STATE) for label in sentence.labels) or sentence.find(
        *WRITE_CUES, "total", "balance", "earlier_event"
    )
    is_denied = segment.find("denial", end=number.span[0])  # "cancelled, with no $25 fee"
    return number.value in given and not (number.kind == "amount" and is_the_members and not is_denied)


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


def grade(evidence: Evidence) -> Iterator[Fault | Note]:
    yield from faults(evidence)
    yield Note(_summary(evidence))


def faults(evidence: Evidence) -> Iterator[Fault]:
    if not ((numbers := _stated(evidence)) or evidence.expect.reply.numbers):
        return
    data = evidence.once(Data).allowing(evidence.expect.reply.allow.values())
    invented: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for number in _unbacked(evidence, data, numbers):
        written = one_line(evidence.reply[slice(*number.span)].replace("*", ""))
        invented[_NOUNS.get(number.kind, number.kind), written].append(number.span)
    for (noun, written), spans in invented.items():
        yield Fault("invented number", f"the {noun} {written} is in nothing that was said, returned or stored", spans)
    stated = [(evidence, number) for number in numbers]
    if evidence.expect.reply.numbers:  # any reply of the exchange may give them
        stated += [(message, number) for message in evidence.exchange[:-1] for number in _stated(message)]
    for wanted in evidence.expect.reply.numbers:
        is_amount = data.has_amount(wanted)
        if not any(_states(number, wanted, is_amount, message) for message, number in stated):
            whole = not is_amount and wanted == wanted.to_integral_value()
            shown = f"{wanted:.0f}" if whole else format_amount(wanted, evidence.config.locale)
            yield Fault("missing number", f"the reply does not say {shown}")


def _summary(evidence: Evidence) -> str:
    checked = sum(not _is_figure_of_speech(number, evidence) for number in _stated(evidence))
    expected = len(evidence.expect.reply.numbers)
    found = f"found a source for {counted(checked, 'number')}" if checked else "no number needs a source"
    return f"{found}; the reply has the {counted(expected, 'expected number')}" if expected else found


def _stated(evidence: Evidence) -> list[Number]:
    """The reply's numbers, except those in an example of what to type."""
    reading = analyse(evidence).reading
    examples = example_spans(evidence.reply, called_tools=bool(evidence.tool_calls))
    in_example = {at for span in examples for at in range(*span)}
    return [n for n in reading.numbers if n.span[0] not in in_example and not is_an_example(reading, n)]


def _unbacked(evidence: Evidence, data: Data, numbers: list[Number]) -> list[Number]:
    analysis = analyse(evidence)
    reading, derivations = analysis.reading, Derivations(analysis)
    confirmed = {at for claim in analysis.claims if claim.status == "confirmed" for at in range(*claim.span)}
    confirmed |= {figure.number.span[0] for figure in analysis.figures if figure.fitting}

    # An average that merely equals some row's amount is still a wrong average.
    averages = {
        f.number for f in analysis.figures if f.follows("mean") and f.number is f.segment.amounts[0] and f.entries
    }
    averages -= set() if any(len(rows) > 1 for _, rows in reading.ledger.returned) else averages

    def is_sourced(number: Number) -> bool:
        return number not in averages and (number.span[0] in confirmed or data.backs(number))

    def is_backed(number: Number) -> bool:
        if _is_figure_of_speech(number, evidence):
            return True
        place = reading.place_of(number.span[0])
        if place and not place[1].asserted and data.has_bare(number.value):  # quoted from a row's text
            return True
        if place and is_from_the_instructions(reading, number, *place):
            return True
        return place is not None and (is_small_talk(reading, number, *place) or derivations.backs(number, *place))

    derivations.sourced = [number for number in numbers if is_sourced(number)]
    waiting = [number for number in numbers if not is_sourced(number)]
    for _ in range(STEPS):
        backed = [number for number in waiting[:MAX_DERIVED] if is_backed(number)]
        derivations.sourced += backed
        waiting = [number for number in waiting if number not in backed]
        if not backed:
            break
    return waiting


def _is_figure_of_speech(number: Number, evidence: Evidence) -> bool:
    """As in "duas opções" and "mil desculpas". After a tool's answer, "quatro gastos" is a count."""
    if not (number.spelled and number.kind in ("plain", "count") and isinstance(number.value, Decimal)):
        return False
    after = fold(evidence.reply[number.span[1] : number.span[1] + 20])
    if number.value == 1_000:
        return bool(_COURTESY.match(after))
    answered = evidence.tool_calls and all(call.ok for call in evidence.tool_calls)
    return number.value <= 10 and not (answered and _RECORDS.match(after))


def _states(number: Number, wanted: Decimal, is_amount: bool, evidence: Evidence) -> bool:
    for kind, value in number.readings:
        if isinstance(value, DateParts):
            if not is_amount and value.day == wanted:
                return True
        elif isinstance(value, Decimal) and value.copy_abs() == abs(wanted):
            right_kind = kind in ("amount", "plain") if is_amount else kind != "id"
            if right_kind and (wanted >= 0 or value < 0 or _says_below_zero(evidence)):
                return True
    return False


def _says_below_zero(evidence: Evidence) -> bool:
    reading = analyse(evidence).reading
    return any(reading.cues[cue].search(reading.text) for cue in ("below_zero", "more"))
