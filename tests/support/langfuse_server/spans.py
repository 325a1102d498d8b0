"""How Langfuse maps an OTLP span to an observation."""

import json
import re
from datetime import UTC, datetime, timedelta

from tests.support.langfuse_server.protocol import PROJECT, iso, parsed

_OWN = "langfuse.observation."
_METADATA = f"{_OWN}metadata."
_INPUTS = (f"{_OWN}input", "gen_ai.input.messages", "gen_ai.tool.call.arguments")
_OUTPUTS = (f"{_OWN}output", "gen_ai.output.messages", "gen_ai.tool.call.result")
_OPERATIONS = {"chat": "generation", "execute_tool": "tool", "invoke_agent": "agent"}


def observation_of(span, scope):
    attributes = {entry["key"]: _value(entry["value"]) for entry in span.get("attributes", [])}

    def first(*keys, default=""):
        return next((attributes[key] for key in keys if key in attributes), default)

    end = _moment(span.get("endTimeUnixNano"))
    start = _moment(span.get("startTimeUnixNano")) or end
    end = end or start
    parent = span.get("parentSpanId") or None
    name = first("gen_ai.tool.name", default=span.get("name", ""))
    status = span.get("status", {})
    return {
        "id": span["spanId"],
        "traceId": span["traceId"],
        "startTime": iso(start),
        "endTime": iso(end),
        "projectId": PROJECT,
        "parentObservationId": parent,
        "type": first(f"{_OWN}type", default=_OPERATIONS.get(first("gen_ai.operation.name"), "span")).upper(),
        "name": name,
        "level": first(f"{_OWN}level", default="ERROR" if status.get("code") == 2 else "DEFAULT"),
        "statusMessage": first(f"{_OWN}status_message", default=status.get("message", "")),
        "version": first("langfuse.version"),
        "environment": environment_of(first("langfuse.environment")),
        "input": _raw(first(*_INPUTS, default=None)),
        "output": _raw(first(*_OUTPUTS, default=None)),
        "metadata": _metadata(attributes, scope),
        "model": first(f"{_OWN}model.name", "gen_ai.response.model", "gen_ai.request.model"),
        "internalModelId": "",
        "modelParameters": {},
        **_usage(attributes),
        **_cost(attributes),
        "latency": (end - start).total_seconds(),
        "timeToFirstToken": None,
        "userId": first("langfuse.user.id", "user.id"),
        "sessionId": first("langfuse.session.id", "session.id", "gen_ai.conversation.id"),
        "isRootObservation": parent is None,
        "traceName": first("langfuse.trace.name", default=None if parent else name),
        "release": first("langfuse.release"),
        "tags": first("langfuse.trace.tags", default=[]),
        "bookmarked": False,
        "public": False,
        **dict.fromkeys(("usagePricingTierId", "usagePricingTierName")),
        **dict.fromkeys(("modelId", "inputPrice", "outputPrice", "totalPrice")),
        "experiment": _under("langfuse.experiment.", attributes),
    }


def environment_of(name):
    return name.lower() if re.fullmatch(r"(?!langfuse)[a-z0-9_-]{1,40}", name.lower()) else "default"


def _value(value):
    [(kind, inner)] = value.items()
    if kind == "arrayValue":
        return [_value(entry) for entry in inner.get("values", [])]
    return int(inner) if kind == "intValue" else inner


def _moment(nanoseconds):
    if str(nanoseconds).isdigit():
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(nanoseconds) // 1_000_000)
    return None


def _raw(value):
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _under(prefix, attributes):
    return {key.removeprefix(prefix): value for key, value in attributes.items() if key.startswith(prefix)}


def _object(text):
    value = parsed(text)
    return value if isinstance(value, dict) else {}


def _metadata(attributes, scope):
    own = _object(attributes.get(f"{_OWN}metadata")) | _under(_METADATA, attributes)
    rest = {
        f"attributes.{key}": value
        for key, value in attributes.items()
        if key not in _INPUTS + _OUTPUTS and not key.startswith(f"{_OWN}metadata")
    }
    return {key: parsed(value) for key, value in (own | {"scope.name": scope} | rest).items()}


def _sum(buckets, prefix):
    return round(sum(amount for name, amount in buckets.items() if name.startswith(prefix)), 12)


def _with_total(buckets):
    return {"total": _sum(buckets, "")} | buckets if buckets else {}


def _usage(attributes):
    buckets = _object(attributes.get(f"{_OWN}usage_details"))
    if not buckets and (usage := _under("gen_ai.usage.", attributes)):
        cached = usage.get("cache_read.input_tokens", 0)
        buckets = {"input": usage.get("input_tokens", 0) - cached, "output": usage.get("output_tokens", 0)}
        buckets |= {"input_cached_tokens": cached} if cached else {}
    details = _with_total(buckets)
    sums = {"inputUsage": _sum(buckets, "input"), "outputUsage": _sum(buckets, "output")}
    return {"usageDetails": details, **sums, "totalUsage": details.get("total", 0)}


def _cost(attributes):
    given = _object(attributes.get(f"{_OWN}cost_details"))
    details = _with_total({name: 0 if isinstance(amount, str) else amount for name, amount in given.items()})
    sums = {f"{side}Cost": _sum(details, side) if side in details else None for side in ("input", "output")}
    return {"costDetails": details, **sums, "totalCost": details.get("total", 0)}
