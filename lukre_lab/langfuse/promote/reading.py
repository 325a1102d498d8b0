"""Reads traces, their sessions and scores from Langfuse, in as few requests as it can."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from langfuse.api import ObservationV2

from lukre_lab.common.errors import SetupError
from lukre_lab.common.otlp.turns import TURN_SPAN
from lukre_lab.langfuse.connection import Connection
from lukre_lab.langfuse.promote.turns import SeenTurn, is_turn, turns_in
from lukre_lab.suite.case import MAX_TURNS

MAX_OBSERVATIONS = 20_000
MAX_SCORES = 1_000


class UnusableTrace(SetupError):
    """No case can be made of this trace; others may still do."""


class TraceReader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Traces whose whole session up to them has been read, so that they cost no further request.
        self._sessions: dict[str, list[SeenTurn]] = {}

    def conversation(self, trace_id: str) -> list[SeenTurn]:
        """The trace's turns, after those that came before it in its session."""
        if trace_id in self._sessions:
            session = self._sessions[trace_id]
            return session[: [turn.trace_id for turn in session].index(trace_id) + 1]
        rows = list(islice(self._observations(trace_id=trace_id), MAX_OBSERVATIONS + 1))
        if not rows:
            raise UnusableTrace(
                f"Langfuse has no trace {trace_id}. Check the id, and that the keys are those of its project. "
                "A new trace may take a minute to appear, and Cloud's Hobby plan shows only the last 30 days."
            )
        if len(rows) > MAX_OBSERVATIONS:
            raise UnusableTrace(f"Trace {trace_id} is over the limit of {MAX_OBSERVATIONS:,} observations.")
        turns = turns_in(rows)
        if not any(turn.message.strip() for turn in turns):
            raise UnusableTrace(f"Trace {trace_id} holds no member's message that the lab or Hermes' plugin recorded.")
        return self._earlier_turns(rows, turns[0]) + turns

    def flagged(self, name: str, value: str, since: datetime) -> list[str]:
        """Ids of the traces that have this score, themselves or on an observation. Latest score first."""
        api = self._connection.api
        query = {"name": name, "from_timestamp": since, "fields": "subject", "limit": 100}
        found = (
            score
            for kind, typed in _readings(value)
            for score in self._pages(api.scores.get_many, data_type=kind, value=typed, **query)
        )
        scores = list(islice(found, MAX_SCORES + 1))
        if len(scores) > MAX_SCORES:
            raise SetupError(f"Over {MAX_SCORES:,} scores have {name}={value}. Give a shorter --since.")
        subjects = [score.subject for score in sorted(scores, key=lambda s: s.timestamp, reverse=True) if score.subject]
        ids = (subject.id if subject.kind == "trace" else getattr(subject, "trace_id", None) for subject in subjects)
        return list(dict.fromkeys(filter(None, ids)))

    def _earlier_turns(self, rows: list[ObservationV2], first: SeenTurn) -> list[SeenTurn]:
        known = next((row for row in rows if row.session_id), None)
        is_trial = any(row.name == TURN_SPAN and row.parent_observation_id for row in rows)
        if known is None or is_trial:  # a trial's trace is its whole conversation
            return []
        # The bound lets in the late steps of a turn that was still running when this one began.
        until = max(row.start_time for row in rows) + timedelta(minutes=10)
        session = islice(self._observations(session_id=known.session_id, to_start_time=until), MAX_OBSERVATIONS)
        kept: list[ObservationV2] = []
        earlier: set[str] = set()
        for row in session:  # newest first
            if (row.user_id, row.environment) == (known.user_id, known.environment) and row.trace_id != first.trace_id:
                kept.append(row)
                if is_turn(row) and row.start_time < first.started_at:
                    earlier.add(row.id)
            if len(earlier) > MAX_TURNS:
                break
        turns = [turn for turn in turns_in(kept) if turn.started_at < first.started_at]
        if len(earlier) <= MAX_TURNS:
            one_turn = {row.trace_id for row in kept if row.name == TURN_SPAN and not row.parent_observation_id}
            self._sessions |= {t.trace_id: turns for t in turns if t.trace_id in one_turn and t.message.strip()}
        return turns

    def _observations(self, **query: Any) -> Iterator[ObservationV2]:
        fetch = self._connection.api.observations.get_many
        return self._pages(fetch, fields="core,basic,io,metadata", limit=1000, **query)

    def _pages(self, fetch: Callable[..., Any], **query: Any) -> Iterator[Any]:
        cursor = None
        while True:
            page = self._connection.call(fetch, cursor=cursor, **query)
            yield from page.data
            if not (cursor := page.meta.cursor):
                return


def _readings(value: str) -> Iterator[tuple[str, str]]:
    """Langfuse filters by value within one data type, and `0` could be of three."""
    if truth := {"true": "true", "1": "true", "false": "false", "0": "false"}.get(value.lower()):
        yield "BOOLEAN", truth
    if re.fullmatch(r"-?[0-9]*\.?[0-9]+", value):
        yield "NUMERIC", value
    yield "CATEGORICAL", value
