"""OTLP ingestion, and reading observations back."""

import json
from base64 import b64decode

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.langfuse_server.protocol import (
    Refusal,
    accept_only,
    between,
    cursor_page,
    groups_of,
    matching,
    require,
)
from tests.support.langfuse_server.spans import observation_of

_GROUPS = {
    "core": "id traceId startTime endTime projectId parentObservationId type latency timeToFirstToken "
    "modelId inputPrice outputPrice totalPrice",
    "basic": "name level statusMessage version environment userId sessionId isRootObservation bookmarked public",
    "io": "input output",
    "metadata": "metadata",
    "model": "model internalModelId modelParameters",
    "usage": "usageDetails inputUsage outputUsage totalUsage costDetails inputCost outputCost totalCost "
    "usagePricingTierId usagePricingTierName",
    "trace_context": "traceName release tags",
}
_FILTERS = [
    "traceId",
    "sessionId",
    "userId",
    "name",
    "type",
    "level",
    "environment",
    "parentObservationId",
    "isRootObservation",
    "version",
]


def newest_first(row):
    return row["startTime"], row["traceId"], row["id"]


def _as_json(protobuf):
    """Langfuse decodes either encoding to the same spans, and writes protobuf's binary ids as hex."""
    request = MessageToDict(ExportTraceServiceRequest.FromString(protobuf), use_integers_for_enums=True)
    for resource in request.get("resourceSpans", []):
        for span in (span for group in resource["scopeSpans"] for span in group.get("spans", [])):
            span |= {
                name: b64decode(span[name]).hex() for name in ("traceId", "spanId", "parentSpanId") if name in span
            }
    return json.dumps(request)


class Observations:
    def __init__(self):
        self.rows = []
        self.queue = None  # a list while the worker is behind

    def ingest(self, headers, body):
        if headers.get("content-type") == "application/x-protobuf":
            body = _as_json(body)
        elif not headers.get("content-type", "").startswith("application/json"):
            raise Refusal(400, error="Invalid content type")
        if (version := headers.get("x-langfuse-ingestion-version", "4")) > "4":
            raise Refusal(400, error=f'Unsupported x-langfuse-ingestion-version: "{version}". Maximum supported: "4".')
        try:
            resources = json.loads(body).get("resourceSpans")
        except ValueError:
            raise Refusal(400, error="Failed to parse OTel JSON Trace") from None
        if not resources:
            return {}
        spans = [
            (span, group.get("scope", {}).get("name", ""))
            for resource in resources
            for group in resource.get("scopeSpans", [])
            for span in group.get("spans", [])
        ]
        if bad := sum(not (span.get("traceId") and span.get("spanId")) for span, _ in spans):
            raise Refusal(400, error=f"Invalid OTLP trace export: {bad} of {len(spans)} span(s) cannot be processed")
        (self.rows if self.queue is None else self.queue).extend(observation_of(*span) for span in spans)
        return {"name": "otel-ingestion-job"}

    def list(self, query):
        accept_only(query, *_FILTERS, "fromStartTime", "toStartTime", "expandMetadata", "filter")
        rows = matching(self.rows, query, **{name: name for name in _FILTERS})
        for condition in json.loads(query.get("filter", "[]")):
            operator, value = condition["operator"], condition["value"]
            require(operator in ("=", "any of"), "filter", "The stand-in does not know this operator")
            rows = [row for row in rows if row[condition["column"]] in ([value] if operator == "=" else value)]
        rows = between(rows, query, "startTime", "fromStartTime", "toStartTime")
        page, meta = cursor_page(rows, query, 1000, newest_first)
        groups = groups_of(query, "basic") | {"core"}
        columns = {column for group in groups for column in _GROUPS.get(group, "").split()}
        data = [{column: value for column, value in row.items() if column in columns} for row in page]
        if "metadata" in groups and "io" not in groups:
            whole = query.get("expandMetadata", "").split(",")
            for row in data:
                row["metadata"] = {k: v if k in whole else _cut(v) for k, v in row.get("metadata", {}).items()}
        return {"data": data, "meta": meta}


def _cut(value):
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    return text[:200] if len(text) > 200 else value
