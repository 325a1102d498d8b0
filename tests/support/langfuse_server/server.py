"""The stand-in's HTTP side: keys, routes, and faults on demand."""

import asyncio
import base64
import json
import uuid
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote

from aiohttp import web

from tests.support.background import serving
from tests.support.langfuse_server.client import Server
from tests.support.langfuse_server.datasets import Datasets
from tests.support.langfuse_server.experiments import Experiments
from tests.support.langfuse_server.faults import LOST, Hang, HobbyLimit, Injection, RateLimited
from tests.support.langfuse_server.media import Media
from tests.support.langfuse_server.observations import Observations
from tests.support.langfuse_server.protocol import PROJECT, Clock, Refusal, accept_only, limit_of, require
from tests.support.langfuse_server.scores import Scores

API = "/api/public/"
MAX_BODY_BYTES = 4_500_000  # of all but spans and uploads
EVENTS_ONLY = (
    "This endpoint is not available on deployments running in Langfuse v4 events_only mode. "
    "Learn more about Langfuse v4 at: https://langfuse.com/docs/v4"
)


class Request(NamedTuple):
    method: str
    path: str  # with its query
    body: bytes  # decompressed


class StandIn(Server):
    real = False
    patience = 2

    def __init__(self, version, legacy):
        self.version, self.legacy = version, legacy
        self.requests = []
        self._injections = []
        self._limit = None
        self._clock = Clock()
        self._datasets, self._scores, self._media = Datasets(self._clock), Scores(self._clock), Media(self._clock)
        self._observations, self._comments = Observations(), []
        self._experiments = Experiments(self._observations, self._scores)

    def inject(self, path_part, fault, times=1, *, method=None, after=0):
        """`fault` is a status, RateLimited(seconds), Hang(seconds) or "lost". The first `after` matches pass."""
        self._injections.append(Injection(path_part, RateLimited(1) if fault == 429 else fault, times, method, after))

    def clear_faults(self):
        self._injections.clear()
        self._limit = None

    def limit_rate(self, window_seconds=60):
        """Applies the Hobby plan's limits from now on."""
        self._limit = HobbyLimit(window_seconds)

    def load_observations(self, rows):
        """Rows as GET /v2/observations gives them."""
        self._observations.rows += rows

    def hold_queue(self):
        """As in an outage: accepted spans cannot be read until the worker catches up."""
        self._observations.queue = []

    def catch_up(self):
        self._observations.rows += self._observations.queue
        self._observations.queue = None

    def delete_traces(self, ids):
        """With their scores. It is also the only way to delete an experiment."""
        self._observations.rows = [row for row in self._observations.rows if row["traceId"] not in ids]
        self._scores.by_id = {key: s for key, s in self._scores.by_id.items() if s.get("traceId") not in ids}

    async def handle(self, request):
        body = await request.read()
        self.requests.append(Request(request.method, request.raw_path, body))
        fault = next((i.fault for i in self._injections if i.fires(request.method, request.raw_path)), None)
        if fault is None and self._limit and request.path.startswith(API) and request.path != f"{API}health":
            fault = self._limit.fault_for(request.path.removeprefix(API))
        match fault:
            case RateLimited(seconds):
                return web.Response(status=429, text="429 - rate limit exceeded", headers={"Retry-After": str(seconds)})
            case int(status):
                return web.json_response({"message": "Injected fault"}, status=status)
            case Hang(seconds):
                await asyncio.sleep(seconds)
            case _:
                assert fault in (None, LOST), fault
        response = self._respond(request, body)
        if fault == LOST:
            request.transport.abort()
        return response

    def _respond(self, request, body):
        try:
            if request.path.startswith("/storage/"):
                media_id = request.path.removeprefix("/storage/")
                if request.method == "PUT":
                    return web.Response(body=self._media.upload(media_id, request.headers, body))
                return web.Response(body=self._media.download(media_id), content_type="text/html")
            if not request.path.startswith(API):
                return web.Response(status=404, text="<html>Not found</html>", content_type="text/html")
            path = [unquote(part) for part in request.rel_url.raw_path.removeprefix(API).split("/")]
            if path == ["health"]:
                return web.json_response({"status": "OK", "version": self.version})
            login = base64.b64encode(f"{self.public_key}:{self.secret_key}".encode()).decode()
            if request.headers.get("authorization") != f"Basic {login}":
                raise Refusal(401, message="Invalid credentials. Confirm that you've configured the correct host.")
            if (request.method, path) == ("POST", ["otel", "v1", "traces"]):
                return web.json_response(self._observations.ingest(request.headers, body))
            if len(body) > MAX_BODY_BYTES:
                return web.Response(status=413, text="Body exceeded 4.5mb limit")
            if request.method == "GET":
                return web.json_response(self._read(path, request.query))
            if body and request.content_type != "application/json":
                raise Refusal(400, message="Invalid request data")
            status = {("ingestion",): 207, ("media",): 201}.get(tuple(path), 200)
            return web.json_response(self._write(request.method, path, json.loads(body or "{}")), status=status)
        except Refusal as refusal:
            return web.json_response(refusal.body, status=refusal.status)

    def _read(self, path, query):
        match path:
            case ["projects"]:
                organization = {"id": "org", "name": "Provisioned Org"}
                project = {"id": PROJECT, "name": "Provisioned Project", "organization": organization, "metadata": {}}
                return {"data": [project]}
            case ["v2", "datasets"]:
                return self._datasets.list(query)
            case ["v2", "datasets", name]:
                return self._datasets.get_by_path(name)
            case ["dataset-items"]:
                return self._datasets.list_items(query)
            case ["dataset-items", item_id]:
                return self._datasets.get_item(item_id)
            case ["v2", "observations"] if not self.legacy:
                return self._observations.list(query)
            case ["experiments"] if not self.legacy:
                return self._experiments.list(query)
            case ["experiment-items"] if not self.legacy:
                return self._experiments.list_items(query)
            case ["v3", "scores"]:
                return self._scores.list(query)
            case ["comments"]:
                accept_only(query, "page")
                limit, page = limit_of(query, 100), int(query.get("page", 1))
                total = {"totalItems": len(self._comments), "totalPages": -(-len(self._comments) // limit)}
                return {
                    "data": self._comments[(page - 1) * limit :][:limit],
                    "meta": {"page": page, "limit": limit, **total},
                }
            case ["media", media_id]:
                return self._media.get(media_id, self.url)
            case ["traces" | "observations" | "sessions" | "metrics" | "scores" | "dataset-run-items", *_]:
                raise Refusal(404, message=EVENTS_ONLY)
            case ["v2", "scores", *_] | ["datasets", _, "runs", *_]:
                raise Refusal(404, message=EVENTS_ONLY)
        raise Refusal(404, message="Not found")

    def _write(self, method, path, body):
        match method, *path:
            case "POST", "v2", "datasets":
                return self._datasets.create(body)
            case "POST", "dataset-items":
                return self._datasets.write_item(body)
            case "DELETE", "dataset-items", item_id:
                return self._datasets.delete_item(item_id)
            case "DELETE", "traces":
                ids = body.get("traceIds")
                require(isinstance(ids, list) and ids, "traceIds", "At least 1 traceId is required.")
                require(len(ids) <= 1000, "traceIds", "Cannot specify more than 1000 traces in a single request.")
                self.delete_traces(set(ids))
                return {"message": "Traces deleted successfully"}
            case "POST", "comments":
                own = {name: body[name] for name in ("projectId", "objectType", "objectId", "content")}
                times = dict.fromkeys(("createdAt", "updatedAt"), self._clock())
                self._comments.append({"id": uuid.uuid4().hex, "authorUserId": None, **own, **times})
                return {"id": self._comments[-1]["id"]}
            case "POST", "scores":
                return self._scores.create(body)
            case "POST", "ingestion":
                return self._scores.ingest(body)
            case "POST", "media":
                return self._media.announce(body, self.url)
            case "PATCH", "media", media_id:
                return self._media.confirm(media_id, body)
            case "POST", "dataset-run-items":  # answered, and nothing is stored
                now = self._clock()
                named = {key: body.get(key) for key in ("datasetItemId", "traceId", "observationId")}
                run = {"datasetRunId": uuid.uuid4().hex, "datasetRunName": body["runName"]}
                return {"id": str(uuid.uuid4()), **run, **named, "createdAt": now, "updatedAt": now}
        raise Refusal(404, message="Not found")


@contextmanager
def stand_in_langfuse(*, hobby=False, version="4.16.0", legacy=False):
    stand_in = StandIn(version, legacy)
    if hobby:
        stand_in.limit_rate()
    app = web.Application(client_max_size=2**28)
    app.router.add_route("*", "/{path:.*}", stand_in.handle)
    with serving(app) as url:
        Server.__init__(stand_in, url, "pk-lf-stand-in", "sk-lf-stand-in")
        with stand_in.http:
            yield stand_in
