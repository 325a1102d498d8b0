"""Builds small cases and transcripts, and grades them."""

import tomllib
from pathlib import Path

from lukre_lab.grading.graders import grade
from lukre_lab.results.transcript import ToolCall, Transcript, TurnRecord
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config

CONFIG = Config.model_validate(tomllib.loads((Path(__file__).parents[2] / "lab.toml").read_text("utf-8")))


def row(id, amount, **columns):
    usual = {"type": "expense", "category": "groceries", "description": "Mercado", "date": "2026-03-17"}
    return {"id": id, "amount": amount, **usual, **columns}


def call(name="create_transaction", arguments=None, result=None, ok=True):
    return ToolCall(name=name, arguments=arguments or {}, result=result, ok=ok, started_at=0, seconds=0)


def turn(said="oi", reply="Anotado.", rows=(), calls=(), routes=({},), **record):
    rows = {"transactions": list(rows)}
    return routes, TurnRecord(member="Ana", said=said, reply=reply, rows=rows, tool_calls=calls, **record)


def verdicts(*turns, given=(), refs=None, extra=None, config=CONFIG):
    """The last turn's, by grader."""
    case = Case(
        id="case",
        journey="tests",
        today="2026-03-17",
        members=["Ana"],
        turns=[{"say": record.said, "member": "Ana", "routes": routes} for routes, record in turns],
    )
    transcript = Transcript(
        today=case.today,
        rows={"transactions": list(given)},
        refs=refs or {},
        turns=[record for _, record in turns],
    )
    return {verdict.grader: verdict for verdict in grade(case, transcript, config, extra or {})}
