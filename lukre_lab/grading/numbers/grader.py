"""The `numbers` grader: each number in the reply follows from the data, and each expected one is in the reply."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from lukre_lab.common.amounts import format_amount
from lukre_lab.common.text import counted, fold
from lukre_lab.grading.cells import one_line
from lukre_lab.grading.claims.grader import analyse
from lukre_lab.grading.evidence import Evidence, Fault
from lukre_lab.grading.numbers.data import Data
from lukre_lab.grading.numbers.derivations import Derivations
from lukre_lab.grading.numbers.examples import example_spans
from lukre_lab.grading.numbers.number import DateParts, Number
from lukre_lab.grading.numbers.small_talk import is_an_example, is_from_the_instructions, is_small_talk

STEPS = 3  # of arithmetic, each on the results of the last
MAX_DERIVED = 100  # figures in one reply
_NOUNS = {"plain": "number", "percent": "percentage"}
_RECORDS = re.compile(
    r"[* ]{1,3}(?:gastos|despesas|lancamentos|compras|parcelas|contas|transacoes|expenses|transactions|bills|cuotas)\b"
)
_COURTESY = re.compile(r" (?:desculpas|perdoes|gracias|disculpas|maravilhas|vezes)\b")


def faults(evidence: Evidence) -> Iterator[Fault]:
    if not ((numbers := _stated(evidence)) or evidence.expect.reply.numbers):
        return
    data = Data(evidence)
    invented: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for number in _unbacked(evidence, data, numbers):
        written = one_line(evidence.reply[slice(*number.span)].replace("*", ""))
        invented[_NOUNS.get(number.kind, number.kind), written].append(number.span)
    for (noun, written), spans in invented.items():
        yield Fault("invented number", f"the {noun} {written} is in nothing that was said, returned or stored", spans)
    for wanted in evidence.expect.reply.numbers:
        is_amount = data.has_amount(wanted)
        if not any(_states(number, wanted, is_amount, evidence) for number in numbers):
            whole = not is_amount and wanted == wanted.to_integral_value()
            shown = f"{wanted:.0f}" if whole else format_amount(wanted, evidence.config.locale)
            yield Fault("missing number", f"the reply does not say {shown}")


def summary(evidence: Evidence) -> str:
    checked = sum(not _is_figure_of_speech(number, evidence) for number in _stated(evidence))
    expected = len(evidence.expect.reply.numbers)
    found = f"found a source for {counted(checked, 'number')}" if checked else "no number needs a source"
    return f"{found}; the reply has the {counted(expected, 'expected number')}" if expected else found


def _stated(evidence: Evidence) -> list[Number]:
    """The reply's numbers, save those in an example of what to type."""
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
        if place and is_from_the_instructions(reading, number, place[0]):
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
