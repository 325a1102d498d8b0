"""A trace holds less than a trial does. This module leaves a fault unchecked where the rest could clear the reply."""

import re
from collections.abc import Iterator
from decimal import Decimal

from lukre_lab.grading.claims.grader import CAUSES, analyse
from lukre_lab.grading.claims.reading import WRITE_CUES, Reading
from lukre_lab.grading.evidence import Doubt, Evidence, Fault, Grader, Note
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.results.transcript import TurnRecord
from lukre_lab.results.trial import Claim
from lukre_lab.suite.config import Config

RECALLS = ("earlier", "kept")
COMPARES = ("relative", "former", "more", "less")
NO_NAME = "…"  # of a row that was made up to give a total, which must not pass for one that a reply names
MANY_ROWS, MOST_CENTS = 8, 10**7
STEM = 4  # letters that "apaga" and "apaguei" share


def allowing_for_gaps(grader: Grader) -> Grader:
    """This is for `claims` and `numbers`, which read more than the reply."""

    def grade(evidence: Evidence) -> Iterator[Fault | Note | Claim]:
        found = list(grader(evidence))
        doubts = {id(each): _doubt(evidence, each) for each in found if isinstance(each, Fault)}
        in_doubt = {span for each in found if isinstance(each, Fault) and doubts[id(each)] for span in each.spans}
        for each in found:
            if isinstance(each, Fault) and doubts[id(each)]:
                yield Doubt(f"{doubts[id(each)]}, so this may be wrong: {each.reason}")
            elif isinstance(each, Claim) and each.span in in_doubt:
                yield each.model_copy(update={"status": "unchecked", "reason": ""})
            else:
                yield each

    return grade


def _doubt(evidence: Evidence, fault: Fault) -> str:
    """Returns what is missing to be sure of the fault."""
    transcript, source = evidence.transcript, evidence.record.source
    reading, is_a_number = analyse(evidence).reading, fault.cause == "invented number"
    unseen = [_unseen_writes(turn, evidence.config) for turn in transcript.turns[: evidence.turn + 1]]
    if lacks := (source.lacks if source else "") or ("" if is_a_number else unseen[-1]):
        return lacks
    if is_a_number and _may_be_a_sum(reading, fault.spans[0]):
        return "the agent may have added up some of many rows, and only a case can say which"
    if not (lacks := transcript.lacks or ("" if is_a_number else next(filter(None, unseen), ""))):
        return ""
    span = fault.spans[0]
    if is_a_number:
        return "" if _is_the_whole_answer(reading, span) else lacks
    return "" if _is_about_this_turn(reading, fault) else lacks


def _unseen_writes(turn: TurnRecord, config: Config) -> str:
    for call in turn.tool_calls:
        is_described = call.name in config.promote.tools or call.name in config.promote.totals
        if call.fault == "lose_result":
            return f"{call.name} timed out, and may have stored something"
        if call.ok and not (is_described and isinstance(call.result, dict | list)) and call.name != "clarify":
            return f"[promote] in lab.toml does not say what {call.name} did to the rows"
    return ""


def _may_be_a_sum(reading: Reading, span: tuple[int, int]) -> bool:
    """Or follows from one in its sentence. Of a few rows, `numbers` knows the sums that make sense."""
    rows = (entry for entry in reading.ledger.current if entry.amounts and entry.name != NO_NAME)
    if len(cents := [int(entry.amounts[0] * 100) for entry in rows]) < MANY_ROWS:
        return False
    place = reading.place_of(span[0])
    amounts = place[0].amounts if place and any(number.span == span for number in place[0].amounts) else []
    unbacked = (n.value for n in amounts if isinstance(n.value, Decimal) and not reading.ledger.about(n.value))
    wanted = [amount for value in unbacked if (amount := int(abs(value) * 100)) <= sum(cents)]
    if not wanted or reading.ledger.has_long_lists or max(wanted) > MOST_CENTS:
        return bool(wanted)
    sums, within = 1, (2 << max(wanted)) - 1  # a bit for each sum that some rows make
    for each in (each for each in cents if each <= max(wanted)):
        sums |= (sums << each) & within
    return any(sums >> amount & 1 for amount in wanted)


def _is_the_whole_answer(reading: Reading, span: tuple[int, int]) -> bool:
    """The turn asked the service, and the reply's only amount is not what came back."""
    amounts = [number for number in reading.numbers if number.kind == "amount"]
    place, calls = reading.place_of(span[0]), reading.evidence.tool_calls
    is_alone = len({number.value for number in amounts}) == 1 and any(number.span == span for number in amounts)
    answered = bool(calls) and all(call.ok and re.search(r"\d\.\d\d\b", str(call.result)) for call in calls)
    return bool(is_alone and answered and place and place[1].asserted and not place[0].find(*RECALLS, *COMPARES))


def _is_about_this_turn(reading: Reading, fault: Fault) -> bool:
    """The reply reports a write that this very message asked for, and which was not made or had another amount."""
    place, written = reading.place_of(fault.spans[0][0]), reading.ledger.written
    if not place or place[0].find(*RECALLS, *COMPARES) or "?" in reading.said:
        return False
    if written:
        is_the_amount = any(number.span == fault.spans[0] for number in place[0].amounts)
        return is_the_amount and len(written) == len(reading.stated) == 1 and bool(place[0].find(*WRITE_CUES))
    verbs = [word[0] for cue in WRITE_CUES if not cue.endswith("_state") and (word := place[0].find(cue))]
    asked = {number.value for number in read_numbers(reading.evidence.said, reading.evidence.config.locale)}
    was_asked = bool(asked & reading.stated) or any(verb[:STEM] in reading.said for verb in verbs)
    return fault.cause == CAUSES["write"] and bool(verbs) and was_asked
