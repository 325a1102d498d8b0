"""A trial's turns, laid out for reading."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lukre_lab.grading import records, reply, tools
from lukre_lab.grading.evidence import Evidence
from lukre_lab.report.row_tables import RowPair, row_pairs
from lukre_lab.results.marked_reply import Piece, marked_reply
from lukre_lab.results.opinion import Opinion
from lukre_lab.results.transcript import ModelCall, ToolCall, TurnRecord
from lukre_lab.results.trial import Claim, Trial, Verdict
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config


class Step(NamedTuple):
    call: ModelCall | ToolCall
    by_model: bool
    start: float  # as shares of the turn's wait
    width: float


@dataclass(frozen=True)
class TurnView:
    record: TurnRecord
    reply: list[Piece]
    claims: list[Claim]
    rows: list[RowPair] | None  # None: they could not be graded
    routes: int
    verdicts: list[Verdict]
    opinions: list[Opinion]
    steps: list[Step]


def turn_views(case: Case, trial: Trial, config: Config) -> Iterator[TurnView]:
    refs = dict(trial.transcript.refs)
    for index, (turn, record) in enumerate(zip(case.turns, trial.transcript.turns, strict=False)):
        verdicts = [verdict for verdict in trial.verdicts if verdict.turn == index]
        rows = None
        if not any(verdict.grader == "records" and verdict.outcome == "error" for verdict in verdicts):
            routes = [Evidence(case, config, trial.transcript, index, expect, refs) for expect in turn.routes]
            closest = min(routes, key=_distance) if len(routes) > 1 else routes[0]
            rows = list(row_pairs(closest))
            refs = refs | records.new_refs(closest)
        yield TurnView(
            record=record,
            reply=marked_reply(record.reply, verdicts),
            claims=[claim for verdict in verdicts for claim in verdict.claims],
            rows=rows,
            routes=len(turn.routes),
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
