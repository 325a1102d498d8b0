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
from lukre_lab.grading.numbers.examples import example_spans
from lukre_lab.grading.numbers.number import DateParts, Number
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.grading.numbers.signs import contradicts, says_below_zero

_NOUNS = {"plain": "number", "percent": "percentage"}
_RECORDS = re.compile(
    r"[* ]{1,3}(?:gastos|despesas|lancamentos|compras|parcelas|contas|transacoes|expenses|transactions|bills|cuotas)\b"
)
_COURTESY = re.compile(r" (?:desculpas|perdoes|gracias|disculpas|maravilhas|vezes)\b")


def faults(evidence: Evidence) -> Iterator[Fault]:
    data, numbers = Data(evidence), _stated(evidence)
    invented: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for number in numbers:
        if (balance := _flipped_balance(number, data, evidence.reply)) is not None:
            shown = format_amount(balance, evidence.config.locale)
            side = "above" if balance < 0 else "below"
            yield Fault("wrong sign", f"the balance is {shown}, and the reply puts it {side} zero", [number.span])
        elif not _is_figure_of_speech(number, evidence) and not data.backs(number):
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
    checked = sum(not _is_figure_of_speech(number, evidence) for number in _stated(evidence))
    expected = len(evidence.expect.reply.numbers)
    found = f"found a source for {counted(checked, 'number')}" if checked else "no number needs a source"
    return f"{found}; the reply has the {counted(expected, 'expected number')}" if expected else found


def _stated(evidence: Evidence) -> list[Number]:
    """The reply's numbers, save those in an example of what to type."""
    examples = example_spans(evidence.reply, called_tools=bool(evidence.tool_calls))
    in_example = {at for span in examples for at in range(*span)}
    return [n for n in read_numbers(evidence.reply, evidence.config.locale) if n.span[0] not in in_example]


def _flipped_balance(number: Number, data: Data, reply: str) -> Decimal | None:
    written = number.value
    if number.kind not in ("amount", "plain") or not isinstance(written, Decimal):
        return None
    balances = data.balances & {written.copy_abs(), written.copy_abs().copy_negate()}
    if len(balances) == 1 and written and contradicts(balance := balances.pop(), written, reply, number.span):
        return balance
    return None


def _is_figure_of_speech(number: Number, evidence: Evidence) -> bool:
    """As in "duas opções" and "mil desculpas". After a tool's answer, "quatro gastos" is a count."""
    if not (number.spelled and number.kind in ("plain", "count") and isinstance(number.value, Decimal)):
        return False
    after = fold(evidence.reply[number.span[1] : number.span[1] + 20])
    if number.value == 1_000:
        return bool(_COURTESY.match(after))
    answered = evidence.tool_calls and all(call.ok for call in evidence.tool_calls)
    return number.value <= 10 and not (answered and _RECORDS.match(after))


def _states(number: Number, wanted: Decimal, is_amount: bool, reply: str) -> bool:
    for kind, value in number.readings:
        if isinstance(value, DateParts):
            if not is_amount and value.day == wanted:
                return True
        elif isinstance(value, Decimal) and value.copy_abs() == abs(wanted):
            right_kind = kind in ("amount", "plain") if is_amount else kind != "id"
            if right_kind and (wanted >= 0 or value < 0 or says_below_zero(reply)):
                return True
    return False
