"""Spans, and OTLP's JSON encoding of them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import orjson

Attribute = str | int | float | bool | list[str]
SCHEMA_URL = "https://opentelemetry.io/schemas/1.37.0"  # the version of the GenAI conventions in use
INTERNAL, STATUS_ERROR = 1, 2


@dataclass
class Span:
    trace_id: str
    span_id: str
    name: str
    started_at: float  # Unix time
    ended_at: float
    attributes: dict[str, Attribute] = field(default_factory=dict)
    parent_id: str | None = None
    error: str | None = None


def trace_id_of(*seed: object) -> str:
    """The same seed gives the same id, so a resent trace is never a second one."""
    return hashlib.sha256(orjson.dumps(seed)).hexdigest()[:32]


def span_id_of(*seed: object) -> str:
    return trace_id_of(*seed)[:16]


def encode_spans(spans: Iterable[Span]) -> bytes:
    """A part of a request's body: some spans, which are sent or kept back together."""
    return orjson.dumps([_encode(span) for span in spans])[1:-1]


def request_body(parts: Iterable[bytes]) -> bytes:
    return (
        b'{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"lukre"}}]},'
        b'"scopeSpans":[{"scope":{"name":"lukre"},"schemaUrl":"%b","spans":[%b]}]}]}'
    ) % (SCHEMA_URL.encode(), b",".join(parts))


def _encode(span: Span) -> dict[str, object]:
    return {
        "traceId": span.trace_id,
        "spanId": span.span_id,
        **({"parentSpanId": span.parent_id} if span.parent_id else {}),
        "name": span.name,
        "kind": INTERNAL,
        "startTimeUnixNano": _nanoseconds(span.started_at),
        "endTimeUnixNano": _nanoseconds(span.ended_at),
        "attributes": [{"key": key, "value": _value(value)} for key, value in span.attributes.items()],
        **({"status": {"code": STATUS_ERROR, "message": span.error}} if span.error else {}),
    }


def _nanoseconds(seconds: float) -> str:
    return str(round(seconds * 1_000_000) * 1000)


def _value(value: Attribute) -> dict[str, object]:
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": value}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": [_value(item) for item in value]}}
    return {"stringValue": value}
