"""Experiments, which exist only as attributes of spans."""

from collections import defaultdict

from tests.support.langfuse_server.observations import newest_first
from tests.support.langfuse_server.protocol import (
    accept_only,
    between,
    cursor_page,
    groups_of,
    matching,
    parsed,
    require,
)
from tests.support.langfuse_server.scores import shown

MAX_SCORES = 50


class Experiments:
    def __init__(self, observations, scores):
        self.observations, self.scores = observations, scores

    def list(self, query):
        accept_only(query, "fromStartTime", "toStartTime", "id", "name", "datasetId")
        spans = defaultdict(list)
        for row in self._spans(query):
            spans[row["experiment"]["id"]].append(row)
        groups = groups_of(query, "core")
        rows = [self._experiment(experiment_id, its, groups) for experiment_id, its in spans.items()]
        rows = matching(rows, query, id="id", name="name", datasetId="datasetId")
        page, meta = cursor_page(rows, query, 100, lambda row: (row["startTime"], row["id"]))
        return {"data": page, "meta": meta}

    def list_items(self, query):
        filters = {name: name for name in ("experimentId", "experimentName", "experimentItemId")}
        accept_only(query, "fromStartTime", "toStartTime", "datasetId", *filters)
        groups = groups_of(query, "core,dataset")
        roots = [row for row in self._spans(query) if _is_item(row)]
        if "datasetId" in query:
            roots = [row for row in roots if row["experiment"].get("dataset.id") == query["datasetId"]]
        rows = matching([self._item(row, groups) for row in roots], query, **filters)
        page, meta = cursor_page(rows, query, 100, newest_first)
        return {"data": page, "meta": meta}

    def _spans(self, query):
        require("fromStartTime" in query, "fromStartTime", "Invalid input: expected string, received undefined")
        rows = [row for row in self.observations.rows if row.get("experiment", {}).get("id")]
        return between(rows, query, "startTime", "fromStartTime", "toStartTime")

    def _scores(self, target, target_id):
        return [shown(s, {"subject"}) for s in self.scores.by_id.values() if s.get(target) == target_id][:MAX_SCORES]

    def _experiment(self, experiment_id, spans, groups):
        said = spans[-1]["experiment"]  # the server takes any one span's, a child's included
        row = {
            "id": experiment_id,
            "name": said.get("name", ""),
            "description": said.get("description", ""),
            "startTime": min(span["startTime"] for span in spans),
            "endTime": max(span["endTime"] for span in spans),
            "itemCount": len({span["id"] for span in spans if _is_item(span)}),
            "datasetId": said.get("dataset.id"),
        }
        if "metadata" in groups:
            row["metadata"] = parsed(said.get("metadata", {}))
        if "scores" in groups:
            row["scores"] = self._scores("datasetRunId", experiment_id)
        return row

    def _item(self, root, groups):
        said = root["experiment"]
        row = {column: root[column] for column in ("id", "traceId", "startTime", "endTime", "level", "environment")}
        row |= {"experimentId": said["id"], "experimentName": said.get("name", "")}
        row["experimentItemId"] = said.get("item.id", "")
        if "dataset" in groups:
            row |= {"experimentDatasetId": said.get("dataset.id"), "experimentItemVersion": said.get("item.version")}
        if "io" in groups:
            row |= {"input": root["input"], "output": root["output"]}
            row["expectedOutput"] = said.get("item.expected_output")
        if "scores" in groups:
            row["scores"] = self._scores("traceId", root["traceId"])
        return row


def _is_item(span):
    return span["experiment"].get("item.root_observation_id") == span["id"]
