"""Claims of a balance, and of which side of zero it is on."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from lukre_lab.grading.claims.entries import Entry
from lukre_lab.grading.claims.figures import Figure
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD
from lukre_lab.grading.claims.outcomes import Span, confirmed, contradicted
from lukre_lab.grading.claims.reading import Reading
from lukre_lab.grading.numbers.data import returned_balances
from lukre_lab.results.trial import Claim


def balance_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    returned = returned_balances(reading.evidence)
    for figure in (figure for figure in figures if figure.segment.asserted):
        sizes = {balance for balance in returned if abs(balance) == abs(figure.value)} or _computed(reading, figure)
        if len(sizes) == 1 and (side := _side_of_figure(reading, figure)):
            yield _of_a_balance(reading, figure.number.span, side, *sizes)
        elif len(returned) == 1 and not figure.sentence.find("excluding", "more", "less", "about"):
            yield from _balance_for_total(reading, figure, *returned)
    if len(returned) == 1 and not reading.ledger.written:
        yield from _without_a_figure(reading, *returned)


def _computed(reading: Reading, figure: Figure) -> set[Decimal]:
    """With no income, a balance has the size of the expenses, and proves nothing."""
    balances = (fact for fact in figure.facts if fact.role == "balance")
    return {fact.value for fact in balances if len(set(map(reading.ledger.flows_in, fact.entries))) > 1}


def _without_a_figure(reading: Reading, balance: Decimal) -> Iterator[Claim]:
    """As in "vocês estão no azul"."""
    in_the_period = Entry("", None, day=reading.ledger.periods[0][0])
    for sentence, segment in reading.assertions():
        word = segment.find("zero_itself")
        if not word or sentence.amounts or segment.find("denial", "to_become") or sentence.find("excluding"):
            continue
        if all(label.kind == PERIOD and label.fits(in_the_period) for label in segment.labels):
            yield _of_a_balance(reading, segment.span_of(word), 1 if segment.find("above_zero") else -1, balance)


def _balance_for_total(reading: Reading, figure: Figure, balance: Decimal) -> Iterator[Claim]:
    """The balance is given as what came in or went out, or one of those as the balance."""
    flows = [
        label
        for label in figure.labels
        if label.kind == DIRECTION and (label in figure.segment.labels or figure.segment.opener == ":")
    ]
    roles, said = {fact.role for fact in figure.facts}, reading.money(figure.value)
    if roles == {"balance"} and len(flows) == 1 and not figure.says("relative"):
        what = reading.quote(flows[0].start, flows[0].end)
        yield contradicted("balance", figure.number.span, f"says {what} {said}; that is the balance")
    elif (
        roles == {"sum"}
        and abs(balance) != abs(figure.value)
        and figure.says("what_is_left")
        and all(label.kind == PERIOD for label in figure.labels)
        and len(figure.segment.amounts) == 1
        and not reading.ledger.written
    ):
        yield contradicted("balance", figure.number.span, f"says the balance is {said}; it is {reading.money(balance)}")


def _of_a_balance(reading: Reading, span: Span, side: int, balance: Decimal) -> Claim:
    if side * balance >= 0:
        return confirmed("balance", span, f"the balance is {reading.money(balance)}")
    where = "above" if side > 0 else "below"
    return contradicted("balance", span, f"puts the balance {where} zero; it is {reading.money(balance)}")


def _side_of_figure(reading: Reading, figure: Figure) -> int:
    """1 above zero, -1 below, and 0 where the words do not say."""
    if figure.says("denial"):
        return 0
    flows = [label for label in figure.segment.of_kind(DIRECTION) if figure.start <= label.start < figure.end]
    if flows and figure.says("more", "less"):  # "gastou mais do que ganhou"
        inflow = reading.evidence.config.claims.inflow[flows[0].column] in flows[0].values
        return 1 if inflow == figure.says("more") else -1
    tail = next(iter(figure.sentence.around(figure.segment)[1]), None)
    tail = tail if tail and not tail.amounts and tail.opener not in ("and", "but", ";") else None
    below = figure.says("below_zero") or bool(tail and tail.find("below_zero") and not tail.find("denial"))
    start = figure.number.span[0]
    is_signed = (
        figure.follows("minus")
        or reading.text[max(start - 4, 0) : start].rstrip().endswith("-")
        or "➖" in reading.reply
    )
    if figure.says("above_zero") != below:
        return -1 if below or figure.value < 0 else 1
    heading = figure.sentence.heading if all(label.kind == PERIOD for label in figure.labels) else None
    leads = [*figure.lead, *(heading.segments if heading else ())]
    is_a_flow = flows or any(label.kind == DIRECTION for label in figure.labels)
    if is_a_flow or not (figure.says("balance") or any(lead.find("balance") for lead in leads)):
        return 0
    return -1 if figure.value < 0 else 0 if is_signed or reading.cues["below_zero"].search(reading.text) else 1
