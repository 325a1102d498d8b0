"""Scores, written singly or through /ingestion."""

import json
import uuid

from tests.support.langfuse_server.protocol import (
    PROJECT,
    Refusal,
    accept_only,
    between,
    cursor_page,
    groups_of,
    iso,
    limit_of,
    matching,
    moment_of,
    parsed,
    require,
)
from tests.support.langfuse_server.spans import environment_of

_TARGETS = ("traceId", "sessionId", "datasetRunId")
_CORE = ["id", "projectId", "name", "source", "timestamp", "environment", "createdAt", "updatedAt", "dataType", "value"]
_FILTERS = ["id", "name", "source", "dataType", "environment", "traceId", "sessionId", "observationId"]


def _checked_type(body):
    require(isinstance(body, dict), "", "Invalid input: expected object, received array")
    require(body.get("name"), "name", "Invalid input: expected string")
    targets = [target for target in _TARGETS if body.get(target)]
    one_target = len(targets) == 1 and (targets == ["traceId"] or not body.get("observationId"))
    require(one_target, "traceId", "Provide exactly one of the following: traceId, sessionId or datasetRunId.")
    value = body.get("value")
    kind = body.get("dataType") or ("CATEGORICAL" if isinstance(value, str) else "NUMERIC")
    require(kind in ("NUMERIC", "BOOLEAN", "CATEGORICAL", "TEXT", "CORRECTION"), "dataType", "Invalid option")
    require(type(value) in ((int, float) if kind in ("NUMERIC", "BOOLEAN") else (str,)), "value", "Invalid input")
    require(kind != "BOOLEAN" or value in (0, 1), "value", "Value must be a number equal to either 0 or 1")
    require(kind != "TEXT" or 0 < len(value) <= 500, "value", "Too big: expected string to have <=500 characters")
    return kind


def shown(score, groups):
    row = {column: score[column] for column in _CORE}
    if "details" in groups:
        row |= {"comment": score.get("comment"), "configId": None, "metadata": score.get("metadata", {})}
    if "subject" in groups:
        if "observationId" in score:
            row["subject"] = {"kind": "observation", "id": score["observationId"], "traceId": score["traceId"]}
        else:
            kinds = zip(_TARGETS, ("trace", "session", "experiment"), strict=True)
            [row["subject"]] = [{"kind": kind, "id": score[target]} for target, kind in kinds if target in score]
    return row


class Scores:
    def __init__(self, clock):
        self.clock = clock
        self.by_id = {}

    def create(self, body, timestamp=None):
        kind = _checked_type(body)
        score_id, now = body.get("id") or str(uuid.uuid4()), self.clock()
        if body.get("configId"):  # accepted, then dropped: the stand-in has no configs
            return {"id": score_id}
        given = {key: value for key, value in body.items() if value is not None}
        fixed = {"id": score_id, "projectId": PROJECT, "source": "API", "timestamp": timestamp or now, "createdAt": now}
        fixed |= {"environment": environment_of(given.get("environment", ""))}
        fixed |= {key: given[key] for key in (*_TARGETS, "observationId") if key in given}
        score = self.by_id.setdefault(score_id, fixed)
        score |= {key: given[key] for key in ("name", "comment", "metadata") if key in given}
        score |= {"dataType": kind, "value": bool(body["value"]) if kind == "BOOLEAN" else body["value"]}
        score["updatedAt"] = now
        return {"id": score_id}

    def ingest(self, body):
        require(isinstance(body.get("batch"), list), "batch", "Invalid input: expected array")
        successes, errors = [], []
        for event in body["batch"]:
            try:
                require(event.get("id") and event.get("type") == "score-create", "type", "Only scores are taken")
                timestamp = iso(moment_of(event.get("timestamp")))
                _checked_type(event.get("body"))
                if event["body"].get("id"):  # one without an id is reported as accepted and never stored
                    self.create(event["body"], timestamp)
                successes.append({"id": event["id"], "status": 201})
            except Refusal as refusal:
                reason = {"message": refusal.body["message"], "error": json.dumps(refusal.body["error"])}
                errors.append({"id": event.get("id"), "status": 400, **reason})
        return {"successes": successes, "errors": errors}

    def list(self, query):
        accept_only(query, *_FILTERS, "experimentId", "value", "valueMin", "valueMax", "fromTimestamp", "toTimestamp")
        rows = matching(self.by_id.values(), query, experimentId="datasetRunId", **{name: name for name in _FILTERS})
        rows = between(rows, query, "timestamp", "fromTimestamp", "toTimestamp")
        kind = query.get("dataType")
        if "value" in query:
            require(kind in ("NUMERIC", "BOOLEAN", "CATEGORICAL"), "value", "value requires a single dataType")
            values = [text if kind == "CATEGORICAL" else parsed(text) for text in query["value"].split(",")]
            types = {"NUMERIC": (int, float), "BOOLEAN": (bool,), "CATEGORICAL": (str,)}[kind]
            require(all(type(value) in types for value in values), "value", f"Not a value of dataType {kind}")
            rows = [row for row in rows if row["value"] in values]
        if "valueMin" in query or "valueMax" in query:
            require(kind == "NUMERIC", "valueMin", "valueMin and valueMax require dataType=NUMERIC")
            low, high = float(query.get("valueMin", "-inf")), float(query.get("valueMax", "inf"))
            rows = [row for row in rows if low <= row["value"] <= high]
        page, meta = cursor_page(rows, query, 100, lambda row: (row["timestamp"], row["id"]))
        data = [shown(row, groups_of(query, "core")) for row in page]
        return {"data": data, "meta": {"limit": limit_of(query, 100), **meta}}
