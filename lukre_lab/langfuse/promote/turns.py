"""Finds the turns in observations, whether the lab's own spans or those of Hermes' bundled plugin."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langfuse.api import ObservationV2

from lukre_lab.common.otlp.turns import TURN_SPAN
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.common.tool_results import parsed, tool_result

HERMES_TURN_SPAN = "Hermes turn"
# Hermes adds these to the member's message, for the model. One may hold a placeholder, or be cut short.
_HERMES_NOTE = re.compile(
    r"\[(?:System note:|IMPORTANT:|Note: model was just switched)(?:[^\[\]]|\[[^\[\]]*+\])*+(?:\]|$)\s*+"
)


@dataclass(frozen=True)
class SeenCall:
    name: str
    arguments: Any
    result: Any


@dataclass(frozen=True)
class SeenTurn:
    trace_id: str
    started_at: datetime
    member: str  # empty when the trace does not say
    message: str
    reply: str
    error: str
    calls: list[SeenCall]
    today: str = ""  # only a trial's trace says: its clock was the case's
    household_size: int = 0  # 0 when the trace does not say


def is_turn(row: ObservationV2) -> bool:
    return row.name in (TURN_SPAN, HERMES_TURN_SPAN) and row.type != "TOOL"


def turns_in(rows: Iterable[ObservationV2]) -> list[SeenTurn]:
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
    return sorted(turns, key=lambda turn: turn.started_at)


def _position(step: ObservationV2) -> tuple[int, datetime]:
    sequence = str((step.metadata or {}).get("sequence"))
    return int(sequence) if sequence.isdecimal() else 0, step.start_time


def _turn(trace_id: str, span: ObservationV2 | None, steps: list[ObservationV2]) -> SeenTurn:
    own, metadata = ([span], span.metadata or {}) if span else ([], {})
    model_calls = [step for step in steps if step.type == "GENERATION"]
    answer = next((parsed(row.output) for row in [*own, *reversed(model_calls)]), None)
    calls = [
        SeenCall(_tool_name(step), parsed(step.input), tool_result(step.output))
        for step in steps
        if step.type == "TOOL"
    ]
    return SeenTurn(
        trace_id=trace_id,
        started_at=min(row.start_time for row in own + steps),
        member=str(metadata.get("member") or ""),
        message=next(filter(None, (_last_said(parsed(row.input)) for row in own + model_calls)), ""),
        reply=_text(answer),
        error=next((row.status_message or "error" for row in own + model_calls[-1:] if row.level == "ERROR"), ""),
        calls=calls or (_listed_calls(answer) if span else []),
        today=str(metadata.get("today") or ""),
        household_size=int(size) if (size := str(metadata.get("members"))).isdecimal() else 0,
    )


def _tool_name(step: ObservationV2) -> str:
    """The last word: the bundled plugin writes `Tool: NAME`, and Langfuse renames ours to the tool's own name."""
    return plain_tool_name((step.name or "").rpartition(" ")[2])


def _listed_calls(answer: Any) -> list[SeenCall]:
    """The bundled plugin's root repeats its calls, and only roots are found by session."""
    listed = answer.get("tool_calls") if isinstance(answer, dict) else None
    return [
        SeenCall(plain_tool_name(str(call.get("name"))), parsed(call.get("arguments")), tool_result(call.get("output")))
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
