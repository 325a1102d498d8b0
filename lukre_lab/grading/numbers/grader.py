"""The `numbers` grader: each number in the reply is in the data, and each expected number is in the reply."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from lukre_lab.common.amounts import format_amount
from lukre_lab.common.text import counted, fold
from lukre_lab.grading.cells import one_line
from lukre_lab.grading.evidence import Evidence, Fault
from lukre_lab.grading.numbers.data import Data
from lukre_lab.grading.numbers.number import DateParts, Number
from lukre_lab.grading.numbers.reader import read_numbers

_NOUNS = {"plain": "number", "percent": "percentage"}
_EXAMPLE_CUE = r"\b(?:e[xj]\b\.?|e\.g\.|exemplo|example|ejemplo|tipo|algo como|assim)"
_EXAMPLE = re.compile(
    rf"{_EXAMPLE_CUE}[\s:,*_]{{0,6}}"
    rf"(?:[\"“'‘][^\"”'’\n]{{1,120}}[\"”'’][\s,*_]{{0,4}}(?:(?:ou|or|o)[ *_]{{1,3}})?){{1,4}}"
    rf"|\((?:por |for |p\. ?)?{_EXAMPLE_CUE}[^()\n]{{1,120}}\)",
    re.IGNORECASE,
)
_BELOW_ZERO = re.compile(r"negativ|vermelho|deficit|a mais|mais do? que|falta|devendo|in the red|overspent|rojo")


def faults(evidence: Evidence) -> Iterator[Fault]:
    data, numbers = Data(evidence), _stated(evidence)
    invented: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for number in numbers:
        if not _is_figure_of_speech(number) and not data.backs(number):
            written = one_line(evidence.reply[slice(*number.span)].replace("*", ""))
            invented[_NOUNS.get(number.kind, number.kind), written].append(number.span)
    for (noun, written), spans in invented.items():
        yield Fault("invented number", f"the {noun} {written} is in nothing that was said, returned or stored", spans)
    for wanted in evidence.expect.reply.numbers:
        is_amount = data.has_amount(wanted)
        if not any(_states(number, wanted, is_amount, evidence.reply) for number in numbers):
            whole = not is_amount and wanted == wanted.to_integral_value()
            shown = f"{wanted:.0f}" if whole else format_amount(wanted, evidence.config.locale)
            yield Fault("missing number", f"the reply does not say {shown}")


def summary(evidence: Evidence) -> str:
    checked = sum(not _is_figure_of_speech(number) for number in _stated(evidence))
    expected = len(evidence.expect.reply.numbers)
    found = f"found a source for {counted(checked, 'number')}" if checked else "no number needs a source"
    return f"{found}; the reply has the {counted(expected, 'expected number')}" if expected else found


def _stated(evidence: Evidence) -> list[Number]:
    """The reply's numbers. With no tool called, those in an example of what to type claim nothing."""
    numbers = read_numbers(evidence.reply, evidence.config.locale)
    if evidence.tool_calls:
        return numbers
    in_example = {at for match in _EXAMPLE.finditer(evidence.reply) for at in range(*match.span())}
    return [number for number in numbers if number.span[0] not in in_example]


def _is_figure_of_speech(number: Number) -> bool:
    """As in "duas opções" and "mil desculpas"."""
    if not (number.spelled and number.kind in ("plain", "count") and isinstance(number.value, Decimal)):
        return False
    return number.value <= 10 or number.value == 1_000


def _states(number: Number, wanted: Decimal, is_amount: bool, reply: str) -> bool:
    for kind, value in number.readings:
        if isinstance(value, DateParts):
            if not is_amount and value.day == wanted:
                return True
        elif isinstance(value, Decimal) and value.copy_abs() == abs(wanted):
            right_kind = kind in ("amount", "plain") if is_amount else kind != "id"
            if right_kind and (wanted >= 0 or value < 0 or _BELOW_ZERO.search(fold(reply))):
                return True
    return False
