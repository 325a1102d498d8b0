"""Datasets and their items."""

import math
import re
import uuid
from urllib.parse import unquote

from tests.support.langfuse_server.protocol import (
    PROJECT,
    Refusal,
    accept_only,
    limit_of,
    matching,
    moment_of,
    not_found,
    parsed,
    require,
)

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_VALUES = ("input", "expectedOutput", "metadata")
_SOURCES = ("sourceTraceId", "sourceObservationId")


def _stored(value):
    """PostgreSQL's jsonb reorders keys, and JavaScript has one kind of number."""
    if isinstance(value, dict):
        return {key: _stored(value[key]) for key in sorted(value, key=lambda key: (len(key.encode()), key))}
    if isinstance(value, list):
        return [_stored(inner) for inner in value]
    if isinstance(value, str):
        return _CONTROLS.sub("", value)
    if type(value) in (int, float) and float(value).is_integer():
        return int(float(value))
    return value


class Datasets:
    def __init__(self, clock):
        self.clock = clock
        self.by_name = {}
        self.versions = {}  # item id -> all that were written

    def create(self, body):
        name = body.get("name")
        require(isinstance(name, str) and name.strip(), "name", "Invalid input: expected string")
        now = self.clock()
        blank = dict.fromkeys(("description", "metadata", "inputSchema", "expectedOutputSchema"))
        new = {"id": uuid.uuid4().hex, "projectId": PROJECT, "name": name, **blank, "createdAt": now, "updatedAt": now}
        dataset = self.by_name.setdefault(name, new)
        dataset.update({key: body[key] for key in blank if body.get(key) is not None})
        return dataset

    def get_by_path(self, name):
        if re.search("%(?![0-9a-fA-F]{2})", name):  # the server decodes it a second time
            raise Refusal(500, message="Internal Server Error", error="URI malformed")
        return self.get(unquote(name))

    def get(self, name):
        if name not in self.by_name:
            raise not_found("Dataset not found")
        return self.by_name[name]

    def list(self, query):
        accept_only(query, "page")
        return _page(list(self.by_name.values())[::-1], query)

    def write_item(self, body):
        item_id, name = body.get("id") or uuid.uuid4().hex, body.get("datasetName")
        require(len(item_id) <= 255, "id", "ID must be at most 255 characters")
        require(body.get("status") in (None, "ACTIVE", "ARCHIVED"), "status", "Invalid option")
        if name not in self.by_name:
            raise not_found(f"Dataset {name} not found for project {PROJECT}")
        new = {"id": item_id, "datasetId": self.by_name[name]["id"], "datasetName": name, "status": "ACTIVE"}
        item = dict(self.versions.get(item_id, [new | dict.fromkeys(_VALUES + _SOURCES)])[-1])
        if item["datasetName"] != name:
            other = item["datasetId"]
            message = (
                f"Dataset item id {item_id} already exists in another dataset (id {other}) in this project; item ids "
                f"are unique per project across datasets. Use a different id or target dataset {other}."
            )
            raise Refusal(409, message=message, error="LangfuseConflictError")
        for key in (*_VALUES, *_SOURCES, "status"):
            if (value := body.get(key)) is not None:
                item[key] = value if key not in _VALUES else None if value == "" else _stored(parsed(value))
        now = self.clock()
        item |= {"createdAt": now, "updatedAt": now, "mediaReferences": []}
        self.versions.setdefault(item_id, []).append(item)
        return item

    def get_item(self, item_id):
        if item_id not in self.versions:
            raise not_found("Dataset item not found")
        return self.versions[item_id][-1]

    def delete_item(self, item_id):
        del self.versions[self.get_item(item_id)["id"]]
        return {"message": "Dataset item successfully deleted"}

    def list_items(self, query):
        accept_only(query, "datasetName", "page", "version", *_SOURCES)
        histories = list(self.versions.values())
        if "version" in query:
            then = moment_of(query["version"], "version")
            histories = [[item for item in items if moment_of(item["createdAt"]) <= then] for items in histories]
        items = [items[-1] for items in histories if items and items[-1]["status"] == "ACTIVE"]
        if "datasetName" in query:
            dataset = self.get(query["datasetName"])
            items = [item for item in items if item["datasetId"] == dataset["id"]]
        items = matching(items, query, **{key: key for key in _SOURCES})
        return _page(sorted(items, key=lambda item: item["createdAt"], reverse=True), query)


def _page(rows, query):
    page, limit = int(query.get("page", 1)), limit_of(query, 100)
    meta = {"page": page, "limit": limit, "totalItems": len(rows), "totalPages": math.ceil(len(rows) / limit)}
    return {"data": rows[(page - 1) * limit : page * limit], "meta": meta}
