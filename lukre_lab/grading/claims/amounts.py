"""These rules check claims of an amount: its subject, its group, what a correction left, and a balance's sign."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from lukre_lab.grading.claims.facts import MEMBER, RECORDED, Entry, Fact
from lukre_lab.grading.claims.figures import Figure, misfits, totals_for
from lukre_lab.grading.claims.labels import DIRECTION, PERIOD, SUBJECT, Label, select
from lukre_lab.grading.claims.reading import (
    WRITE_CUES,
    Reading,
    Segment,
    Sentence,
    Span,
    confirmed,
    contradicted,
    unchecked,
)
from lukre_lab.grading.numbers.data import returned_balances
from lukre_lab.results.trial import Claim

KINDS = {SUBJECT: "amount", MEMBER: "member", PERIOD: "period", DIRECTION: "direction"}


def amount_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    for figure in figures:
        if figure.segment.asserted and not figure.follows("denial"):
            yield (
                _stale(reading, figure)
                or _unstored(reading, figure)
                or _partial_total(reading, figure)
                or _wrong_total(reading, figures, figure)
                or _of_a_subject(reading, figure)
            )


def _of_a_subject(reading: Reading, figure: Figure) -> Claim:
    span = figure.number.span
    if figure.fitting:
        return confirmed("amount", span, figure.fitting[0].source)
    facts = [fact for fact in figure.facts if fact.role != "balance"]
    if not facts or figure.says("about", "advice") or _has_two_directions(figure):
        return unchecked("amount", span)
    labels = misfits(reading, figure, facts[0])
    twins = [fact.entries[0] for fact in facts if fact.role == "row"]
    others = [label for label in figure.labels if label.kind != SUBJECT]
    is_named = any(twin in label.named for twin in twins for label in figure.labels)
    if is_named and len(twins) > 1 and frozenset.intersection(*(t.stems for t in twins)) and select(twins, others):
        return unchecked("amount", span)  # equal rows under like names, which the words need not tell apart
    is_a_new_rows_side = labels[0].kind == DIRECTION and facts[0].entries[0].change == RECORDED
    if figure.says("relative") and (not is_a_new_rows_side or figure.says("less", "balance", "above_zero")):
        return unchecked("amount", span)
    if any(len(fact.entries) > 1 for fact in facts) and _may_be_a_wider_total(figure, labels):
        return unchecked("amount", span)
    subject = " ".join(reading.quote(label.start, label.end) for label in _in_order(figure, labels))
    right = next(totals_for(reading, figure.labels), None)
    instead = f", and {subject} was {reading.money(right.value)}" if right else ""
    says = f"says {subject} was {reading.money(figure.value)}; that is {_named(reading, facts[0], labels[0])}{instead}"
    return contradicted(KINDS[labels[0].kind], span, says)


def _has_two_directions(figure: Figure) -> bool:
    return len({label.values for label in figure.labels if label.kind == DIRECTION}) > 1


def _may_be_a_wider_total(figure: Figure, labels: list[Label]) -> bool:
    """As in "Com o pedágio, março vai a R$ 711,40"."""
    if labels[0].kind != SUBJECT:
        alike = [label for label in figure.sentence.labels if label.kind == labels[0].kind]
        is_borrowed = labels[0] not in figure.segment.labels and figure.segment.opener == ","
        one_of_a_list = is_borrowed and (
            len(alike) > len(figure.sentence.amounts) or figure.lead[0].find("total") if figure.lead else False
        )
        return bool(len(labels) > 1 or one_of_a_list or figure.sentence.find("span"))
    own = labels[0] in figure.segment.labels or (figure.segment.opener in (":", "(", "-") and not figure.says("total"))
    return not own or (figure.follows("excluding") and labels[0].start < figure.number.span[0])


def _in_order(figure: Figure, labels: list[Label]) -> list[Label]:
    others = [label for label in figure.labels if label.kind == SUBJECT and label not in labels]
    return sorted([*labels[:2], *others[:1]], key=lambda label: label.start)


def _named(reading: Reading, fact: Fact, label: Label) -> str:
    entry = fact.entries[0]
    what = entry.title if fact.role != "sum" else fact.source
    if label.kind == PERIOD and entry.day:
        return f"{what}, of {entry.day:%B %Y}"
    return what if label.kind == SUBJECT else f"{what} ({label.column} {entry.values.get(label.column)})"


def _wrong_total(reading: Reading, figures: Sequence[Figure], figure: Figure) -> Claim | None:
    """A list ends in a total that is some other row's amount."""
    listed = [other.value for other in figures if other.number.span < figure.number.span]
    if len(listed) < 2 or not figure.says("total") or figure.labels or figure.says("relative", "each"):
        return None
    sums = {sum(listed[start:]) for start in range(len(listed))} | set(listed)
    rows = {entry for other in figures if other.number.span < figure.number.span for entry in other.entries}
    ends_a_list = (
        figure.sentence.segments[0] in figure.lead and len({(e.table, reading.ledger.flows_in(e)) for e in rows}) == 1
    )
    others = (fact for fact in figure.facts if len(fact.entries) > 1 and not (ends_a_list and rows > set(fact.entries)))
    is_another_sum = any(others) and not figure.follows("together")
    if not figure.facts or figure.value in sums or is_another_sum:
        return None
    says = f"says the total is {reading.money(figure.value)}; that is {figure.facts[0].source}"
    return contradicted("sum", figure.number.span, says)


def _partial_total(reading: Reading, figure: Figure) -> Claim | None:
    facts = [fact for fact in figure.facts if fact.role != "balance"]
    if not facts or not all(map(reading.ledger.is_one_page, facts)) or figure.sentence.find("one_page"):
        return None
    says = f"gives {reading.money(figure.value)}, the sum of one page; {facts[0].call} had more rows"
    return contradicted("sum", figure.number.span, says)


def _stale(reading: Reading, figure: Figure) -> Claim | None:
    """A corrected row's old amount, given as its new one."""
    corrected = [fact for fact in figure.fitting if fact.role == "former"]
    if not corrected or any(fact.role == "row" and fact.entries[0].change for fact in figure.fitting):
        return None
    entry = corrected[0].entries[0]
    others = [*entry.series, *entry.linked, *(() if entry.change else figure.entries)]
    if any(row.exists and figure.value in row.amounts for row in others):  # such as an instalment that stayed
        return None
    as_new = figure.follows("to") and not figure.follows("from") and not figure.segment.find("former_state")
    if figure.says("former", "more", "less") or (not as_new and entry.amounts[0] in reading.stated):
        return None
    now = reading.money(entry.amounts[0])
    says = f"says {entry.title} is {reading.money(figure.value)}; it was corrected to {now}"
    return contradicted("amount", figure.number.span, says)


def _unstored(reading: Reading, figure: Figure) -> Claim | None:
    """A write is confirmed with an amount, and no amount in the reply is the one that was stored."""
    ledger, recalls = reading.ledger, figure.segment.find("recorded_state", "corrected_state")
    written = [e for e in ledger.written or (ledger.current if recalls else []) if e.amounts and e.history]
    if (
        not written
        or figure.says("relative", "former", "about", "total")
        or figure.number is not figure.sentence.amounts[0]
    ):
        return None
    if any(figure.value == entry.changed_by for entry in written):
        return None
    own = (fact for stated in reading.stated for fact in ledger.about(stated) if fact.role not in ("sum", "balance"))
    if any(fact.entries[0].history for fact in own) or any(
        all(e.history for e in fact.entries) for fact in figure.facts
    ):
        return None
    if not ledger.written and any(entry.day for entry in figure.entries):
        return None
    subjects = [label for label in figure.labels if label.kind == SUBJECT]
    about_it = [entry for entry in written if any(label.fits(entry) and label.named for label in subjects)]
    is_alone = sum(len(line.amounts) for line in reading.sentences) == 1 and not reading.unknown_words(figure.segment)
    confirms = not subjects and any(
        line.find(*WRITE_CUES) for line in (reading.sentences if is_alone else [figure.sentence])
    )
    if not (about_it or confirms) or any(len(fact.entries) > 1 for fact in figure.fitting):
        return None
    entry = (about_it or written)[0]
    says = f"says {entry.title} was stored as {reading.money(figure.value)}; it is {reading.money(entry.amounts[0])}"
    return contradicted("amount", figure.number.span, says)


def group_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    """A row is put "em educação" or "como receita"."""
    for sentence, segment in reading.assertions():
        is_a_total = any(
            fact.role == "sum" for figure in figures if figure.segment is segment for fact in figure.fitting
        )
        if is_a_total or (segment.amounts and not segment.entries):
            continue
        for label in (label for label in segment.labels if _files_a_row(reading, sentence, segment, label)):
            before, after = sentence.around(segment)
            rows = ([e for e in other.entries if e.change or other.amounts] for other in (segment, *before, *after))
            entries = [e for e in next(filter(None, rows), reading.ledger.written) if label.column in e.values]
            is_meant = segment.find("recorded", "recorded_state", "earlier") or any(entry.history for entry in entries)
            if entries and is_meant and not any(entry in label.named for entry in entries):
                yield _of_a_group(reading, label, entries)


def _files_a_row(reading: Reading, sentence: Sentence, segment: Segment, label: Label) -> bool:
    """After a word such as "em", or alone at the end of an item: "Fralda: R$ 75, compras"."""
    if not label.values or label.kind not in (SUBJECT, DIRECTION):
        return False
    if segment.find("denial", "former", "relative", "total", end=label.start):
        return False
    is_alone = segment.text.strip() == label.text and segment is sentence.segments[-1] and segment.opener in (",", "(")
    start = max(label.start - 24, sentence.segments[0].start)
    return bool(reading.cues["filed_under"].search(reading.text, start, label.end)) or (
        is_alone and len(sentence.amounts) == 1 and not label.named
    )


def _of_a_group(reading: Reading, label: Label, entries: list[Entry]) -> Claim:
    span, entry = (label.start, label.end), entries[0]
    if right := [entry for entry in entries if entry.values[label.column] in label.values]:
        return confirmed("group", span, right[0].source)
    says = f"says {entry.title} is {reading.quote(*span)}; its {label.column} is {entry.values[label.column]}"
    return contradicted("direction" if label.kind == DIRECTION else "group", span, says)


def member_claims(reading: Reading, figures: Sequence[Figure]) -> Iterator[Claim]:
    """A row is said to be "pela Ana"."""
    for sentence, segment in reading.assertions():
        for label in segment.of_kind(MEMBER):
            answers = (
                reading.cues["who"].search(reading.said)
                or segment.find("emphatic_you")
                or reading.cues["by"].search(reading.text, segment.start, label.end)
            )
            if not answers or sentence.find("denial", "biggest", "smallest"):
                continue
            own = [figure for figure in figures if figure.sentence is sentence] or figures
            if len(own) != 1 or any(fact.role == "sum" for fact in own[0].fitting):
                continue
            entries = [entry for entry in own[0].entries if MEMBER in entry.values and RECORDED not in entry.history]
            months = [one for one in (*sentence.labels, *reading.asked) if one.kind == PERIOD]
            entries, span = select(entries, months[:1]) or entries, (label.start, label.end)
            if right := select(entries, [label]):
                yield confirmed("member", span, right[0].source)
            elif entries and sum(one.kind == MEMBER for line in reading.sentences for one in line.labels) == 1:
                says = f"says {entries[0].title} was by {reading.quote(*span)}; it is {entries[0].values[MEMBER]}'s"
                yield contradicted("member", span, says)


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
