"""This module writes a turn as OpenTelemetry spans. Pushes and production's export share this shape."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import orjson
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, ArrayValue, KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

from lukre_lab.common.pricing import Cost, Usage

Attribute = str | int | float | bool | list[str]
Times = tuple[float, float]  # when a span starts and ends
_VALUE_FIELDS = {str: "string_value", bool: "bool_value", int: "int_value", float: "double_value"}
SCHEMA_URL = "https://opentelemetry.io/schemas/1.37.0"  # the version of the GenAI conventions in use

TURN_SPAN = "turn"
OBSERVATION = "langfuse.observation."
BUCKETS = {  # our names for the kinds of token, and Langfuse's
    "fresh_input": "input",
    "cached_input": "input_cached_tokens",
    "cache_write": "input_cache_creation",
    "output": "output",
}


@dataclass
class Span:
    """A span is one timed step of a trace."""

    name: str
    started_at: float  # Unix time
    ended_at: float
    attributes: dict[str, Attribute] = field(default_factory=dict)
    error: str | None = None
    trace_id: str = ""
    span_id: str = ""
    parent_id: str | None = None


def trace_id_of(*seed: object) -> str:
    """The same seed gives the same id, so a resent trace is never a second one."""
    return hashlib.sha256(orjson.dumps(seed)).hexdigest()[:32]


def span_id_of(*seed: object) -> str:
    return trace_id_of(*seed)[:16]


def encode_spans(spans: Iterable[Span]) -> bytes:
    """Returns a part of a request's body: some spans, which are sent or kept back together."""
    return bytes(trace_pb2.ScopeSpans(spans=map(_encoded, spans)).SerializeToString())


def request_body(parts: Iterable[bytes]) -> bytes:
    request = trace_pb2.TracesData()  # the same bytes as an ExportTraceServiceRequest
    resource = request.resource_spans.add()
    resource.resource.attributes.add(key="service.name", value=_value("lukre"))
    resource.scope_spans.add(scope={"name": "lukre"}, schema_url=SCHEMA_URL).MergeFromString(b"".join(parts))
    return bytes(request.SerializeToString())


def _encoded(span: Span) -> trace_pb2.Span:
    return trace_pb2.Span(
        trace_id=bytes.fromhex(span.trace_id),
        span_id=bytes.fromhex(span.span_id),
        parent_span_id=bytes.fromhex(span.parent_id or ""),
        name=span.name,
        kind=trace_pb2.Span.SPAN_KIND_INTERNAL,
        start_time_unix_nano=max(round(span.started_at * 1_000_000), 0) * 1000,
        end_time_unix_nano=max(round(span.ended_at * 1_000_000), 0) * 1000,
        attributes=[KeyValue(key=key, value=_value(value)) for key, value in span.attributes.items()],
        status=trace_pb2.Status(code=trace_pb2.Status.STATUS_CODE_ERROR, message=span.error) if span.error else None,
    )


def _value(value: Attribute) -> AnyValue:
    if isinstance(value, list):
        return AnyValue(array_value=ArrayValue(values=map(_value, value)))
    scalar: dict[str, Any] = {_VALUE_FIELDS[type(value)]: value}
    return AnyValue(**scalar)


def turn_span(times: Times, message: str, reply: str, member: str | None = None, error: str | None = None) -> Span:
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        **observation("agent", {"role": "user", "content": message}, {"role": "assistant", "content": reply}),
        **({f"{OBSERVATION}metadata.member": member} if member else {}),
    }
    return Span(TURN_SPAN, *times, attributes, error)


def model_span(
    times: Times,
    model: str,
    new_messages: object,
    answer: object,
    usage: Usage,
    cost: Cost | None,
    error: str | None = None,
) -> Span:
    """`new_messages` are those that the call before this one was not sent."""
    attributes: dict[str, Attribute] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": model,
        "gen_ai.usage.input_tokens": usage.input,
        "gen_ai.usage.output_tokens": usage.output,
        f"{OBSERVATION}usage_details": _buckets(usage.fresh_input, usage.cached_input, usage.cache_write, usage.output),
        **observation("generation", _as_openai_writes(new_messages), _as_openai_writes(answer)),
    }
    if cost:  # as JSON numbers, since Langfuse reads a cost in a string as zero
        dollars = map(float, (cost.fresh_input, cost.cached_input, cost.cache_write, cost.output))
        attributes[f"{OBSERVATION}cost_details"] = _buckets(*dollars, total=float(cost.total))
    return Span(f"chat {model}", *times, attributes, error)


def tool_span(times: Times, name: str, arguments: object, result: object, error: str | None = None) -> Span:
    attributes: dict[str, Attribute] = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    return Span(f"execute_tool {name}", *times, attributes | observation("tool", arguments, result), error)


def in_trace(
    turn: Span,
    steps: Sequence[Span],
    trace_id: str,
    span_id: str,
    shared: Mapping[str, Attribute],
    parent_id: str | None = None,
) -> list[Span]:
    """Gives a turn and its steps their ids. Children inherit nothing in Langfuse, so each gets `shared`."""
    spans = [
        replace(turn, attributes={**shared, **turn.attributes}, trace_id=trace_id, span_id=span_id, parent_id=parent_id)
    ]
    for position, step in enumerate(sorted(steps, key=lambda step: step.started_at)):
        # Langfuse keeps times to the millisecond, which is too coarse to order steps by.
        attributes = {**shared, **step.attributes, f"{OBSERVATION}metadata.sequence": position}
        own_id = span_id_of(span_id, position)
        spans.append(replace(step, attributes=attributes, trace_id=trace_id, span_id=own_id, parent_id=span_id))
    return spans


def observation(kind: str, given: object, produced: object) -> dict[str, Attribute]:
    return {
        f"{OBSERVATION}type": kind,
        f"{OBSERVATION}input": orjson.dumps(given).decode(),
        f"{OBSERVATION}output": orjson.dumps(produced).decode(),
    }


def _as_openai_writes(message: object) -> object:
    """Langfuse shows and counts a generation's tool calls only in a provider's shape."""
    if isinstance(message, list):
        return [_as_openai_writes(each) for each in message]
    if not (isinstance(message, dict) and isinstance(message.get("tool_calls"), list)):
        return message
    return message | {"tool_calls": [_function_call(call) for call in message["tool_calls"]]}


def _function_call(call: object) -> object:
    if not (isinstance(call, dict) and "name" in call):
        return call
    arguments = call.get("arguments", {})
    text = arguments if isinstance(arguments, str) else orjson.dumps(arguments).decode()
    return {"id": call.get("id", ""), "type": "function", "function": {"name": call["name"], "arguments": text}}


def _buckets(*amounts: float, **more: float) -> str:
    """They do not overlap, or Langfuse would price cached tokens twice."""
    return orjson.dumps(dict(zip(BUCKETS.values(), amounts, strict=True)) | more).decode()
