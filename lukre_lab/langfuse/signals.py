"""This module finds where a member signalled that a turn had gone wrong."""

import re
from datetime import timedelta

from lukre_lab.common.text import fold
from lukre_lab.grading.questions import asks
from lukre_lab.langfuse.gaps import ATTACHED
from lukre_lab.langfuse.reading import source_of
from lukre_lab.langfuse.rows import rows_of
from lukre_lab.results.transcript import TurnRecord
from lukre_lab.suite.config import Config

JUST_AFTER = timedelta(minutes=10)
REPEATED, CORRECTED, DELETED = "the same message again", "corrected just after", "deleted just after"
LONGEST_ANSWER = 2  # words, such as "pode sim"


def signal_about(turn: TurnRecord, following: TurnRecord, config: Config) -> str:
    """Returns what the next turn of the session says about this one, if anything."""
    if source_of(following).started_at - source_of(turn).started_at > JUST_AFTER:
        return ""
    created = _rows(turn, "create", config)
    for does, signal in (("delete", DELETED), ("update", CORRECTED)):
        if created & _rows(following, does, config):
            return signal
    words, again = (re.findall(r"\w+", fold(each.said)) for each in (turn, following))
    is_small_talk = len(words) <= LONGEST_ANSWER and (asks(turn) or not any(map(str.isdecimal, words)))
    is_repeated = words == again and turn.member == following.member and not ATTACHED.search(turn.said)
    return REPEATED if is_repeated and not is_small_talk else ""


def _rows(turn: TurnRecord, does: str, config: Config) -> set[tuple[str, str]]:
    calls = ((call, config.promote.tools.get(call.name)) for call in turn.tool_calls)
    return {
        (tool.table, str(row[config.tables[tool.table].key]))
        for call, tool in calls
        if tool and tool.does == does
        for row in rows_of(call, config)
    }
