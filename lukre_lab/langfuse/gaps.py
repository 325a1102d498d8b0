"""This module finds what the model saw and a trace does not hold."""

import re
from collections.abc import Sequence

import orjson

from lukre_lab.langfuse.reading import source_of
from lukre_lab.results.transcript import TurnRecord

# How Hermes, the collector and the mask mark these.
ATTACHED = re.compile(r"\[(?:Image attached|The user sent an? (?:image|document)|attached:|attachment\])")
TIMED_OUT = re.compile("MCP call timed out")
_CUT = re.compile(r"…\[cut \d|\[REDACTED\]|\[truncated|\[NUMBER\b")
_INTERRUPTED = re.compile(r"\s*(?:Operation interrupted.*)?", re.DOTALL)
EARLIER_TURNS = "the trace of an earlier turn is missing"


def why_ungradable(turn: TurnRecord) -> str:
    if not source_of(turn).span_id:
        return "the end of this turn was never reported"
    if not turn.unanswered and _INTERRUPTED.fullmatch(turn.reply):
        return "the turn has no reply, as when the member's next message interrupts it"
    return ""


def lacking_in(turn: TurnRecord) -> str:
    if ATTACHED.search(turn.said):
        return "no trace holds an attachment"
    if _CUT.search(turn.said + orjson.dumps([call.result for call in turn.tool_calls]).decode()):
        return "part of a message or of a tool's result was cut or masked"
    return "" if source_of(turn).span_id else "a turn was not reported whole"


def lacking_before(turns: Sequence[TurnRecord]) -> str:
    """`turns` are those at hand of a session, up to the one that is graded."""
    if source_of(turns[-1]).earlier != len(turns) - 1 and not source_of(turns[-1]).is_trial:
        return EARLIER_TURNS
    return next(filter(None, (source_of(turn).lacks for turn in turns[:-1])), "")
