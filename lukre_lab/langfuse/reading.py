"""This module reads traces from Langfuse as the lab's own turn records, in as few requests as it can."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any
from urllib.parse import parse_qs, unquote
from zoneinfo import ZoneInfo

from langfuse.api import ObservationV2

from lukre_lab.common.pricing import Cost, Usage
from lukre_lab.common.spans import BUCKETS, TURN_SPAN
from lukre_lab.common.tools import parsed, plain_tool_name, tool_result
from lukre_lab.errors import InputError
from lukre_lab.langfuse.connection import Connection
from lukre_lab.results.transcript import ModelCall, ToolCall, TraceSource, Transcript, TurnRecord, Unanswered, storable
from lukre_lab.suite.case import MAX_TURNS

TRACE_ID = r"[A-Za-z0-9_-]{1,100}"
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
FAILED_IN_TRACE = "failed in the trace"
HERMES_TURN_SPAN = "Hermes turn"
# Hermes adds these to the member's message, for the model. One may hold a placeholder, or be cut short.
_HERMES_NOTE = re.compile(
    r"\[(?:System note:|IMPORTANT:|Note: model was just switched)(?:[^\[\]]|\[[^\[\]]*+\])*+(?:\]|$)\s*+"
)
LONGEST_TURN = timedelta(minutes=10)
MAX_OBSERVATIONS = 20_000
FIELDS = "core,basic,io,metadata,model,usage"


def trace_id_in(typed: str) -> str:
    """The id itself, or the one in a link to a trace's page or to a list with that trace open."""
    path, _, query = typed.strip().partition("#")[0].partition("?")
    parameters = parse_qs(query)
    found = [*parameters.get("traceId", ()), *re.findall("/traces?/([^/]+)", path), *parameters.get("peek", ()), path]
    if not re.fullmatch(TRACE_ID, found[0]):
        raise InputError(f"{typed!r} is neither a trace's id nor a link to a trace.")
    return found[0].lower() if re.fullmatch("[0-9A-F]{32}", found[0]) else found[0]


def session_in(typed: str) -> str | None:
    """The id in a link to a session's page, unless the link has one of its traces open."""
    path, _, query = typed.strip().partition("#")[0].partition("?")
    found = re.search("/sessions/([^/]+)", path)
    return unquote(found[1]) if found and not {"traceId", "peek"} & parse_qs(query).keys() else None


def start_of(period: str) -> datetime:
    parts = re.fullmatch(r"([1-9][0-9]{0,3}) ?([mhdw])", period.strip().lower())
    if not parts:
        raise InputError(f"--since takes a period such as 90m, 12h, 7d or 2w, not {period!r}.")
    return datetime.now(UTC) - timedelta(**{_UNITS[parts[2]]: int(parts[1])})


def source_of(turn: TurnRecord) -> TraceSource:
    assert turn.source, "only a turn that was read from a trace has one"
    return turn.source


def is_turn(row: ObservationV2) -> bool:
    return row.name in (TURN_SPAN, HERMES_TURN_SPAN) and row.type != "TOOL"


def turns_in(rows: Iterable[ObservationV2]) -> list[TurnRecord]:
    """Oldest first. Steps whose turn never arrived still make one, by the parent that they share."""
    spans: dict[tuple[str, str], ObservationV2] = {}
    steps: dict[tuple[str, str], list[ObservationV2]] = defaultdict(list)
    unique = {(row.trace_id or "", row.id): row for row in rows}
    for (trace_id, _), row in unique.items():
        parent = (trace_id, row.parent_observation_id or "")
        if is_turn(row):
            spans[trace_id, row.id] = row
        elif row.type in ("TOOL", "GENERATION") and (parent not in unique or is_turn(unique[parent])):
            steps[parent].append(row)
    turns = [_turn(key[0], spans.get(key), sorted(steps[key], key=_position)) for key in sorted({*spans, *steps})]
    return sorted(turns, key=lambda turn: source_of(turn).started_at)


def _position(step: ObservationV2) -> tuple[int, datetime]:
    sequence = str((step.metadata or {}).get("sequence"))
    return int(sequence) if sequence.isdecimal() else 0, step.start_time


def _turn(trace_id: str, span: ObservationV2 | None, steps: list[ObservationV2]) -> TurnRecord:
    own, metadata = ([span], span.metadata or {}) if span else ([], {})
    model_calls = [step for step in steps if step.type == "GENERATION"]
    answer = next((parsed(row.output) for row in [*own, *reversed(model_calls)]), None)
    calls = [
        _call(_tool_name(step), step.input, step.output, step.start_time, step.end_time)
        for step in steps
        if step.type == "TOOL"
    ]
    error = next((row.status_message or "error" for row in own + model_calls[-1:] if row.level == "ERROR"), "")
    earlier = str(metadata.get("earlier"))
    return TurnRecord(
        member=str(metadata.get("member") or ""),
        said=next(filter(None, (_last_said(parsed(row.input)) for row in own + model_calls)), ""),
        reply=_text(answer),
        unanswered=Unanswered(cause=FAILED_IN_TRACE, reason=error) if error else None,
        tool_calls=calls or (_listed_calls(answer, span.start_time) if span else []),
        model_calls=list(map(_model_call, model_calls)),
        rows={},
        source=TraceSource(
            trace_id=trace_id,
            span_id=span.id if span and not metadata.get("incomplete") else "",
            span_ids=[row.id for row in own + steps],
            session=next((row.session_id for row in own + steps if row.session_id), ""),
            user=next((row.user_id for row in own + steps if row.user_id), ""),
            environment=(own + steps)[0].environment or "default",
            model=next((row.model for row in model_calls if row.model), ""),
            is_trial=bool(span and span.name == TURN_SPAN and span.parent_observation_id),
            earlier=int(earlier)
            if earlier.isdecimal() and str(metadata.get("from_the_start")).lower() == "true"
            else None,
            started_at=min(row.start_time for row in own + steps),
            today=str(metadata.get("today") or ""),
            household_size=int(size) if (size := str(metadata.get("members"))).isdecimal() else 0,
        ),
    )


def _model_call(row: ObservationV2) -> ModelCall:
    tokens, dollars = row.usage_details or {}, row.cost_details or {}
    return ModelCall(
        started_at=row.start_time.timestamp(),
        seconds=((row.end_time or row.start_time) - row.start_time).total_seconds(),
        usage=Usage.model_validate({ours: tokens.get(theirs, 0) for ours, theirs in BUCKETS.items()}),
        cost=Cost(**{ours: Decimal(str(dollars.get(theirs, 0))) for ours, theirs in BUCKETS.items()})
        if dollars
        else None,
        error=(row.status_message or "error") if row.level == "ERROR" else None,
    )


def _call(name: str, given: object, output: object, start: datetime, end: datetime | None) -> ToolCall:
    """Arguments that were cut short are no longer an object, so they are kept as text under one name."""
    arguments, result = parsed(given), storable(tool_result(output))
    return ToolCall(
        name=plain_tool_name(name),
        arguments=storable(arguments if isinstance(arguments, dict) else {"text": arguments} if arguments else {}),
        result=result,
        ok=not (isinstance(result, dict) and set(result) == {"error"}),
        started_at=start.timestamp(),
        seconds=((end or start) - start).total_seconds(),
    )


def _tool_name(step: ObservationV2) -> str:
    """The last word: the bundled plugin writes `Tool: NAME`, and Langfuse renames ours to the tool's own name."""
    return plain_tool_name((step.name or "").rpartition(" ")[2])


def _listed_calls(answer: Any, at: datetime) -> list[ToolCall]:
    """The bundled plugin's root repeats its calls, and only roots are found by session."""
    listed = answer.get("tool_calls") if isinstance(answer, dict) else None
    return [
        _call(str(call.get("name")), call.get("arguments"), call.get("output"), at, at)
        for call in (listed if isinstance(listed, list) else ())
        if isinstance(call, dict)
    ]


def _last_said(given: Any) -> str:
    messages = given if isinstance(given, list) else [given]
    said = next((_text(m) for m in reversed(messages) if isinstance(m, dict) and m.get("role") == "user"), "")
    own, notes = _HERMES_NOTE.subn("", said)
    return own.strip() if notes else said


def _text(message: Any) -> str:
    content = message.get("content") if isinstance(message, dict) else message
    if isinstance(content, list):
        return "\n".join(str(part["text"]) for part in content if isinstance(part, dict) and "text" in part)
    return "" if content is None else str(content)


class UnusableTrace(InputError):
    """No case can be made of this trace, though other traces may still be usable."""


class TraceReader:
    """This reads traces from Langfuse as transcripts."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Traces whose whole session up to them has been read, so that they cost no further request.
        self._sessions: dict[str, list[TurnRecord]] = {}

    def transcript(self, trace_id: str, time_zone: ZoneInfo) -> Transcript:
        """Returns the trace's turns, after those that came before it in its session. A trace holds no rows."""
        turns = self._conversation(trace_id)
        return Transcript(today=source_of(turns[-1]).day(time_zone), rows={}, turns=turns)

    def _conversation(self, trace_id: str) -> list[TurnRecord]:
        if trace_id in self._sessions:
            session = self._sessions[trace_id]
            return session[: [source_of(turn).trace_id for turn in session].index(trace_id) + 1]
        rows = list(islice(self.observations(trace_id=trace_id), MAX_OBSERVATIONS + 1))
        if not rows:
            raise UnusableTrace(
                f"Langfuse has no trace {trace_id}. Check the id, and that the keys are those of its project. "
                "A new trace may take a minute to appear, and Cloud's Hobby plan shows only the last 30 days."
            )
        if len(rows) > MAX_OBSERVATIONS:
            raise UnusableTrace(f"Trace {trace_id} is over the limit of {MAX_OBSERVATIONS:,} observations.")
        turns = turns_in(rows)
        if not any(turn.said.strip() for turn in turns):
            raise UnusableTrace(f"Trace {trace_id} holds no member's message that the lab or Hermes' plugin recorded.")
        # A trial's trace is its whole conversation.
        return turns if source_of(turns[0]).is_trial else self.turns_before(turns[0]) + turns

    def last_of_session(self, session: str, until: datetime | None = None) -> str:
        """Returns the id of its latest trace."""
        rows = islice(self.observations(session_id=session, to_start_time=until), MAX_OBSERVATIONS)
        if not (trace_id := next((row.trace_id for row in rows if is_turn(row)), None)):
            raise UnusableTrace(f"Langfuse has no turn in the session {session!r}.")
        return trace_id

    def turns_before(self, first: TurnRecord) -> list[TurnRecord]:
        """Returns the turns of its session that came before it, or as many as a case can hold."""
        user, session = source_of(first).user, source_of(first).session
        # The bound lets in the late steps of a turn that was still running when this one began.
        until = source_of(first).started_at + LONGEST_TURN
        rows = self.observations(session_id=session, to_start_time=until) if session else ()
        kept: list[ObservationV2] = []
        earlier: set[str] = set()
        for row in islice(rows, MAX_OBSERVATIONS):  # newest first
            if (row.user_id or "") == user and row.trace_id != source_of(first).trace_id:
                kept.append(row)
                if is_turn(row) and row.start_time < source_of(first).started_at:
                    earlier.add(row.id)
            if len(earlier) > MAX_TURNS:
                break
        turns = [turn for turn in turns_in(kept) if source_of(turn).started_at < source_of(first).started_at]
        if len(earlier) <= MAX_TURNS:
            one_turn = {row.trace_id for row in kept if row.name == TURN_SPAN and not row.parent_observation_id}
            self._sessions |= {
                source_of(t).trace_id: turns for t in turns if source_of(t).trace_id in one_turn and t.said.strip()
            }
        return turns

    def observations(self, **query: Any) -> Iterator[ObservationV2]:
        """The newest come first."""
        return self._connection.pages(self._connection.api.observations.get_many, fields=FIELDS, limit=1000, **query)
