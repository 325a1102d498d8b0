"""Replays what a real Langfuse 4.16.0 was sent, and expects the stand-in to answer as it did."""

import base64
import gzip
import hashlib
import json
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest

from tests.support.langfuse_server import LOST, Hang, RateLimited, stand_in_langfuse

RECORDINGS = Path(__file__).with_name("recordings") / "exchanges.jsonl"
EXCHANGES = [json.loads(line) for line in RECORDINGS.read_text().splitlines()]
# Only their presence and type can agree.
MADE_UP = {"createdAt", "updatedAt", "uploadedAt", "url", "uploadUrl", "urlExpiry", "cursor", "datasetRunId"}
PRICE_LIST = {"internalModelId", "modelId", "inputPrice", "outputPrice", "usagePricingTierId", "usagePricingTierName"}
COSTS = {"costDetails", "inputCost", "outputCost", "totalCost"}
REPORT = b"<p>" + b"x" * 51  # the recording holds the length and hash of the upload, not its bytes
RECORDED_HASH = "P1fPygyfEQUrCOMmqx8bZqzvDT4m2n8A1c/Fz81AukE="
REPORT_HASH = base64.b64encode(hashlib.sha256(REPORT).digest()).decode()


def comparable(value):
    if isinstance(value, list):
        return [comparable(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    skipped = set(PRICE_LIST)
    if (
        "usageDetails" in value
        and value["model"]
        and "attributes.langfuse.observation.cost_details" not in value["metadata"]
    ):
        skipped |= COSTS
    if "source" in value and "T06:24:03.258" not in value["timestamp"]:
        skipped.add("timestamp")  # the server's own clock
    kept = {key: type(inner) if key in MADE_UP else comparable(inner) for key, inner in value.items()}
    for key in ("scores", "successes"):
        if key in kept:
            kept[key].sort(key=lambda entry: entry["id"])
    if isinstance(kept.get("error"), list):  # a validation error, whose wording is its library's
        kept["error"] = list
    if "status" in kept and "error" in kept:
        kept["error"] = str
    return {key: inner for key, inner in kept.items() if key not in skipped}


class Replay:
    def __init__(self, server):
        self.server = server
        self.ours = {RECORDED_HASH: REPORT_HASH}  # what the real server made up -> what the stand-in did

    def translated(self, value):
        text = json.dumps(value)
        for theirs, ours in self.ours.items():
            text = text.replace(theirs, ours)
        return json.loads(text)

    def send(self, exchange):
        request = self.translated(exchange["request"])
        body = b"" if request is None else (request if isinstance(request, str) else json.dumps(request)).encode()
        if exchange["headers"].get("content-encoding") == "gzip":
            body = gzip.compress(body)
        login = ("pk", "wrong") if exchange["status"] == 401 else self.server.http.auth
        url = self.server.url + self.translated(exchange["path"])
        return self.server.http.request(exchange["method"], url, headers=exchange["headers"], content=body, auth=login)

    def learn(self, exchange, answer):
        recorded, request = exchange["response"], exchange["request"]
        if exchange["method"] != "POST" or exchange["status"] >= 300:
            return
        if "id" in recorded and "id" not in request and "otel" not in exchange["path"]:
            self.ours[recorded["id"]] = answer["id"]
        if "mediaId" in recorded:
            self.ours[recorded["mediaId"]] = answer["mediaId"]
            self.upload_url = answer["uploadUrl"]
        if "createdAt" in recorded:
            self.ours[f"version={quote(recorded['createdAt'])}"] = f"version={quote(answer['createdAt'])}"

    def upload(self, media_id):
        headers = {"content-type": "text/html", "x-amz-checksum-sha256": REPORT_HASH}
        httpx.put(self.upload_url, content=REPORT, headers=headers).raise_for_status()
        done = {"uploadedAt": "2027-01-02T07:24:14.293Z", "uploadHttpStatus": 200}
        self.server.http.patch(f"media/{media_id}", json=done).raise_for_status()


@pytest.fixture(scope="module")
def replayed():
    answers = []
    with stand_in_langfuse() as server:
        replay = Replay(server)
        for exchange in EXCHANGES:
            if "/media/" in exchange["path"] and exchange["status"] == 200:
                replay.upload(replay.translated(exchange["response"]["mediaId"]))
            response = replay.send(exchange)
            replay.learn(exchange, response.json())
            answers.append((response, replay.translated(exchange["response"])))
    return answers


@pytest.mark.parametrize("number", range(len(EXCHANGES)))
def test_answers_as_the_real_server_did(replayed, number):
    response, recorded = replayed[number]
    answer = response.json()
    assert response.status_code == EXCHANGES[number]["status"]
    if recorded.get("name") == "otel-ingestion-job":  # the rest is the server's queue
        assert answer["name"] == recorded["name"]
    elif "cannot be processed" in str(recorded.get("error")):
        assert recorded["error"].startswith(answer["error"])
    else:
        assert comparable(answer) == comparable(recorded)


@pytest.fixture
def server():
    with stand_in_langfuse() as server:
        yield server


def send_spans(server):
    spans = next(exchange for exchange in EXCHANGES if exchange["topic"] == "trace")["request"]
    return server.http.post("otel/v1/traces", json=spans)


def test_a_span_sent_twice_counts_twice(server):
    send_spans(server)
    once = server.observations()
    assert server.observations(limit=3) == once
    send_spans(server)
    assert len(server.observations()) == 2 * len(once) == 16


def test_a_lost_answer_leaves_the_request_stored_and_a_status_does_not(server):
    server.inject("otel", 503)
    server.inject("otel", RateLimited(7))
    server.inject("otel", LOST)
    assert send_spans(server).status_code == 503
    assert send_spans(server).headers["retry-after"] == "7"
    assert not server.observations()
    with pytest.raises(httpx.TransportError):
        send_spans(server)
    assert len(server.observations()) == 8


def test_hangs(server):
    server.inject("health", Hang(5))
    with pytest.raises(httpx.ReadTimeout):
        server.http.get("health", timeout=0.05)


def test_the_hobby_plan_limits_each_kind_of_request_on_its_own(server):
    server.limit_rate()
    assert [server.http.get("projects").status_code for _ in range(31)] == [200] * 30 + [429]
    assert server.http.get("dataset-items").status_code == 200
