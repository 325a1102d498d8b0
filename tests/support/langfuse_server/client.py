"""Reads a Langfuse server, stand-in or real, through its public API."""

import time

import httpx
import pytest

SINCE_EVER = {"fromStartTime": "2020-01-01T00:00:00Z"}
OBSERVATION_FIELDS = "core,basic,io,metadata,model,usage,trace_context"


def wait_for(read, enough=bool, seconds=60):
    """The first result of `read()` that is `enough`. A real server takes seconds to ingest."""
    deadline = time.monotonic() + seconds
    while not enough(result := read()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.5)
    return result


class Server:
    """On its own, a real server: a test that needs the stand-in's controls is skipped."""

    real = True
    patience = 60

    def __init__(self, url, public_key, secret_key):
        self.url, self.public_key, self.secret_key = url.rstrip("/"), public_key, secret_key
        self.http = httpx.Client(base_url=f"{self.url}/api/public/", auth=(public_key, secret_key), timeout=30)

    @property
    def env(self):
        return {
            "LANGFUSE_BASE_URL": self.url,
            "LANGFUSE_PUBLIC_KEY": self.public_key,
            "LANGFUSE_SECRET_KEY": self.secret_key,
        }

    def wait_for(self, read, enough=bool):
        return wait_for(read, enough, self.patience)

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def post(self, path, body):
        return self.http.post(path, json=body).raise_for_status().json()

    def rows(self, path, **query):
        """Every page of a list."""
        answer = self.get(path, **query)
        rows = answer["data"]
        while True:
            meta = answer["meta"]
            if meta.get("cursor"):
                answer = self.get(path, **query, cursor=meta["cursor"])
            elif meta.get("page", 0) < meta.get("totalPages", 0):
                answer = self.get(path, **query, page=meta["page"] + 1)
            else:
                return rows
            rows += answer["data"]

    def items(self, dataset):
        return self.rows("dataset-items", datasetName=dataset, limit=100)

    def observations(self, **query):
        return self.rows("v2/observations", **{"fields": OBSERVATION_FIELDS, "limit": 1000, **query})

    def scores(self, **query):
        return self.rows("v3/scores", **{"fields": "subject,details", "limit": 100, **query})

    def experiments(self, **query):
        return self.rows("experiments", **{**SINCE_EVER, "fields": "core,metadata,scores", "limit": 100, **query})

    def experiment_items(self, **query):
        return self.rows(
            "experiment-items", **{**SINCE_EVER, "fields": "core,dataset,io,scores", "limit": 100, **query}
        )

    def media(self, media_id):
        return httpx.get(self.get(f"media/{media_id}")["url"]).raise_for_status().content

    def __getattr__(self, name):
        if self.real and name in ("requests", "inject", "load_observations", "limit_rate", "version", "legacy"):
            pytest.skip("needs the stand-in server")
        raise AttributeError(name)
