"""This module lays a trial's turns out for reading, with the expected rows beside the stored ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from lukre_lab.grading import records, reply, tools
from lukre_lab.grading.cells import accepts, show
from lukre_lab.grading.evidence import Evidence
from lukre_lab.results.transcript import ModelCall, Row, ToolCall, TurnRecord, rows_by_key
from lukre_lab.results.trial import Claim, Opinion, Piece, Trial, Verdict, marked_reply
from lukre_lab.suite.case import REF, Case, ExpectedRow
from lukre_lab.suite.config import Config


class RowPair(NamedTuple):
    """This is an expected row change beside the stored one. Either may be missing."""

    table: str
    action: str
    expected: dict[str, str] | None  # None: the change was not expected
    stored: dict[str, str] | None  # None: it did not happen
    before: dict[str, str]  # the old values of the columns that an update changed
    wrong: set[str]

    @property
    def columns(self) -> list[str]:
        return list((self.expected or {}) | (self.stored or {}))


def row_pairs(evidence: Evidence) -> Iterator[RowPair]:
    for name in evidence.config.tables:
        table = _Table(evidence, name)
        yield from (*table.created(), *table.updated(), *table.deleted())


class _Table:
    def __init__(self, evidence: Evidence, name: str) -> None:
        self.evidence = evidence
        self.name = name
        self.key = evidence.config.tables[name].key
        self.kinds = evidence.config.tables[name].columns

    def created(self) -> Iterator[RowPair]:
        evidence = self.evidence
        expected = evidence.expect.created.get(self.name, [])
        stored = {row[self.key]: row for row in evidence.exchange_changes.created.get(self.name, [])}
        # With a ref on every expected row, the grader tells which stored row it took for each.
        numbered = {self.name: [row | {REF: str(at)} for at, row in enumerate(expected)]}
        expect = evidence.expect.model_copy(update={"created": numbered})
        keys = records.new_refs(replace(evidence, expect=expect)) if expected and stored else {}
        for at, row in enumerate(expected):
            yield self._pair("New row", row, stored.pop(keys.get(str(at)), None))
        yield from (self._pair("New row", None, row) for row in stored.values())

    def updated(self) -> Iterator[RowPair]:
        updates = {
            update.after[self.key]: update for update in self.evidence.exchange_changes.updated.get(self.name, [])
        }
        for row in self.evidence.expect.updated.get(self.name, []):
            update = updates.pop(self.evidence.refs.get(str(row[REF])), None)
            old = {column: update.before.get(column) for column in update.columns} if update else None
            yield self._pair(f"Update of {row[REF]}", row, update.after if update else None, old)
        for update in updates.values():
            yield self._pair("Update", None, update.after, {c: update.before.get(c) for c in update.columns})

    def deleted(self) -> Iterator[RowPair]:
        evidence = self.evidence
        gone = {row[self.key]: row for row in evidence.exchange_changes.deleted.get(self.name, [])}
        for ref in evidence.expect.deleted.get(self.name, []):
            before = rows_by_key(evidence.exchange[0].rows_before, self.name, evidence.config)
            key = evidence.refs.get(ref)
            cells = self._cells(before[key]) if key in before else {REF: ref}
            yield RowPair(self.name, "Deletion", cells, cells if gone.pop(key, None) else None, {}, set())
        yield from (self._pair("Deletion", None, row) for row in gone.values())

    def _pair(self, action: str, expected: ExpectedRow | None, stored: Row | None, old: Row | None = None) -> RowPair:
        named = [column for column in expected or () if column != REF]
        wrong = set()
        if expected is not None and stored is not None:
            wrong = {c for c in named if not accepts(expected[c], stored.get(c), self.kinds.get(c))}
            wrong |= {column for column in old or () if column not in named}
        return RowPair(
            self.name,
            action,
            None if expected is None else {column: self._show(expected, column) for column in named},
            None
            if stored is None
            else self._cells(stored) | {c: self._show(stored, c) for c in (*named, *(old or ()))},
            {column: self._show(old, column) for column in old} if old else {},
            wrong,
        )

    def _cells(self, row: Row) -> dict[str, str]:
        return {c: self._show(row, c) for c, kind in self.kinds.items() if kind != "id" and row.get(c) is not None}

    def _show(self, row: ExpectedRow | Row, column: str) -> str:
        return show(row.get(column), self.kinds.get(column), self.evidence.config.locale)


class Step(NamedTuple):
    """A step is one model call or tool call on a turn's timeline."""

    call: ModelCall | ToolCall
    by_model: bool
    start: float  # as shares of the turn's wait
    width: float


@dataclass(frozen=True)
class TurnView:
    """This is all that the report shows of one turn."""

    record: TurnRecord
    reply: list[Piece]
    claims: list[Claim]
    rows: list[RowPair] | None  # None: they could not be graded, or the exchange goes on
    routes: int
    verdicts: list[Verdict]
    opinions: list[Opinion]
    steps: list[Step]


def turn_views(case: Case, trial: Trial, config: Config) -> Iterator[TurnView]:
    refs = dict(trial.transcript.refs)
    last_messages = {exchange[-1]: turn for turn, exchange in zip(case.turns, trial.transcript.exchanges, strict=False)}
    for index, record in enumerate(trial.transcript.turns):
        verdicts = [verdict for verdict in trial.verdicts if verdict.turn == index]
        rows, expected = None, last_messages[index].routes if index in last_messages and not record.source else []
        if expected and not any(verdict.grader == "records" and verdict.outcome == "error" for verdict in verdicts):
            routes = [
                records.with_keys(Evidence(case, config, trial.transcript, index, each, refs)) for each in expected
            ]
            closest = min(routes, key=_distance) if len(routes) > 1 else routes[0]
            rows = list(row_pairs(closest))
            refs = refs | records.new_refs(closest)
        yield TurnView(
            record=record,
            reply=marked_reply(record.reply, verdicts),
            claims=[claim for verdict in verdicts for claim in verdict.claims],
            rows=rows,
            routes=len(expected),
            verdicts=verdicts,
            opinions=[opinion for opinion in trial.opinions if opinion.turn == index],
            steps=list(_waterfall(record)),
        )


def _distance(evidence: Evidence) -> tuple[int, ...]:
    return tuple(len(list(grader.faults(evidence))) for grader in (records, tools, reply))


def _waterfall(record: TurnRecord) -> Iterator[Step]:
    """End to end, as a member's wait is counted: the gaps between calls are the lab's own queues."""
    calls: list[ModelCall | ToolCall] = [*record.model_calls, *record.tool_calls]
    whole, elapsed = record.wait_seconds or 1, 0.0
    for call in sorted(calls, key=lambda call: call.started_at):
        yield Step(call, isinstance(call, ModelCall), elapsed / whole, call.seconds / whole)
        elapsed += call.seconds
