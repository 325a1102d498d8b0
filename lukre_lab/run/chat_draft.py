"""This module writes a chat as a draft case, which expects what the agent did."""

from collections.abc import Sequence
from decimal import Decimal

from pydantic import JsonValue

from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.results.proposal import Proposer, without_unused_refs
from lukre_lab.results.transcript import Transcript, TurnRecord
from lukre_lab.results.trial import Verdict
from lukre_lab.suite.case import REF, TENANT, Case, ExpectedReply, MemberAnswer, Reference, ReferenceCall, Turn
from lukre_lab.suite.config import Config
from lukre_lab.suite.drafts import comment, yaml_lines
from lukre_lab.suite.inference import tenant_key
from lukre_lab.suite.written import case_to_data

_HEADER = """\
# A draft from `lab chat`. Each `expect` is only proposed: it is what the agent did, which may be wrong.
# 1. Correct each `expect` and `reference`, and loosen whatever a right agent could do otherwise.
# 2. Remove `status: draft`, and run `lab check` on this file.
# 3. Take `.draft` out of the file's name, so that git sees it."""
MOST_NUMBERS = 3


def with_every_row_named(case: Case) -> Case:
    """The agent may change any row, and an expectation needs its ref."""
    given = {
        table: [{REF: f"{table.rpartition('.')[2]}-row-{number}"} | row for number, row in enumerate(rows, 1)]
        for table, rows in case.given.items()
    }
    return case.model_copy(update={"given": given})


def chat_draft(name: str, start: Case, transcript: Transcript, verdicts: Sequence[Verdict], config: Config) -> str:
    given = with_every_row_named(start).given
    tables = {str(row[REF]): table for table, rows in given.items() for row in rows}
    if (own := tenant_key(config, config.catalog or {})) and own[0] in config.tables:
        tables[TENANT] = own[0]
    proposer = Proposer(config, {(tables[ref], str(key)): ref for ref, key in transcript.refs.items() if ref in tables})
    faults = [verdict for verdict in verdicts if verdict.outcome != "pass"]
    turns = [_turn(transcript, exchange, proposer, faults, config) for exchange in transcript.exchanges]
    written = {row.get(REF) for rows in start.given.values() for row in rows}
    unused = set(proposer.names.values()) - proposer.used - written
    for turn in turns:
        turn.routes[0].created.update(without_unused_refs(turn.routes[0].created, unused))
    kept = {key: getattr(start, key) for key in ("today", "members", "chat", "history", "source", "fictional")}
    case = Case(id=name, journey="", status="draft", given=without_unused_refs(given, unused), turns=turns, **kept)
    numbers = {at: number for number, exchange in enumerate(transcript.exchanges, 1) for at in exchange}
    notes = [*proposer.gaps, *(f"In turn {numbers[v.turn]}, `{v.grader}` fails the reply: {v.reason}" for v in faults)]
    lines = (line for note in notes for line in comment(f"Note: {note}"))
    return "\n".join([_HEADER, *lines, *yaml_lines(case_to_data(case)), ""])


def _turn(
    transcript: Transcript, exchange: range, proposer: Proposer, faults: Sequence[Verdict], config: Config
) -> Turn:
    first, *answers = records = transcript.turns[exchange.start : exchange.stop]
    *questions, last = [_step(record, proposer) for record in records]
    calls = [call for record in records for call in record.tool_calls]
    expect = proposer.expectation(transcript.rows_before(exchange.start), records[-1].rows, calls)
    if calls and not any(fault.turn in exchange for fault in faults):
        amounts = (n.value for n in read_numbers(last.reply, config.locale) if n.kind == "amount")
        numbers = list(dict.fromkeys(amount for amount in amounts if isinstance(amount, Decimal)))
        expect = expect.model_copy(update={"reply": ExpectedReply(numbers=numbers * (len(numbers) <= MOST_NUMBERS))})
    return Turn(
        say=first.said,
        member=first.member,
        routes=[expect],
        answers=[MemberAnswer(say=answer.said) for answer in answers],
        reference=last.model_copy(update={"before": questions}) if last.reply.strip() else None,
    )


def _step(record: TurnRecord, proposer: Proposer) -> Reference:
    def named(argument: str, value: JsonValue) -> JsonValue:
        """A row's id may be another in the next trial."""
        refs = [ref for (_, key), ref in proposer.names.items() if key == str(value)]
        if len(refs) != 1 or not argument.lower().endswith("id") or refs[0].startswith("new-"):
            return value
        proposer.used.add(refs[0])
        return f"{{ref:{refs[0]}}}"

    calls = [
        ReferenceCall(name=call.name, arguments={name: named(name, value) for name, value in call.arguments.items()})
        for call in record.tool_calls
        if call.ok and call.name != "clarify"
    ]
    return Reference(calls=calls, reply=record.reply)
