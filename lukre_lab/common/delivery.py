"""This module sends spans to Langfuse, and says what became of each trace."""

import gzip
import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar
from urllib.parse import urlsplit

import httpx
from google.protobuf.message import DecodeError

from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.common.spans import request_body
from lukre_lab.errors import InputError

Sent = TypeVar("Sent")

CLOUD = "https://cloud.langfuse.com"  # Langfuse's own default
KEY_VARIABLES = ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")
BATCH_BYTES = 3_000_000  # Langfuse Cloud takes 5 MB
HEADERS = {"content-type": "application/x-protobuf", "content-encoding": "gzip", "x-langfuse-ingestion-version": "4"}
BAD_SPAN = "cannot be processed"  # in the 400 that blames a span; any other is about the request itself


@dataclass(frozen=True)
class Destination:
    """A destination is the address and the keys of a Langfuse project."""

    base_url: str
    public_key: str = field(repr=False)
    secret_key: str = field(repr=False)

    @property
    def keys(self) -> tuple[str, str]:
        return self.public_key, self.secret_key

    def api(self, path: str) -> str:
        return f"{self.base_url}/api/public/{path}"


def configured_destination(env: Mapping[str, str] = os.environ) -> Destination | None:
    """None without keys: then nothing is sent anywhere."""
    public, secret = (env.get(variable, "").strip() for variable in KEY_VARIABLES)
    if not public and not secret:
        return None
    if not public or not secret:
        raise InputError(f"Langfuse needs both {' and '.join(KEY_VARIABLES)}, and only one is set.")
    url = (env.get("LANGFUSE_BASE_URL") or env.get("LANGFUSE_HOST") or CLOUD).strip().rstrip("/")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise InputError(f"LANGFUSE_BASE_URL must be an address such as {CLOUD}, with no login in it.")
    return Destination(url, public, secret)


@dataclass(frozen=True)
class EncodedTrace:
    """This is one trace, encoded once. Langfuse counts a resent span twice, and for ever if it was changed."""

    trace_id: str
    spans: bytes


@dataclass(frozen=True)
class Receipt:
    """A receipt says what became of some traces that were sent to Langfuse."""

    # rejected: this trace can never be taken. refused: nothing was stored. unknown: it may have been.
    fate: Literal["confirmed", "rejected", "refused", "unknown"]
    traces: Sequence[EncodedTrace]
    reason: str = ""
    status: int | None = None
    wait: float | None = None  # as Retry-After asked


def in_batches(traces: Iterable[EncodedTrace]) -> Iterator[list[EncodedTrace]]:
    batch: list[EncodedTrace] = []
    size = 0
    for trace in traces:
        if batch and size + len(trace.spans) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(trace)
        size += len(trace.spans)
    if batch:
        yield batch


def deliver(client: httpx.Client, destination: Destination, batch: Sequence[EncodedTrace]) -> Iterator[Receipt]:
    """Halves a batch that is too large or holds a bad span. Stops at a refusal or an unknown outcome.

    A trace in no receipt was not sent.
    """
    pending = [batch]
    while pending:
        traces = pending.pop()
        receipt = _post(client, destination, traces)
        if receipt.fate == "rejected" and len(traces) > 1:
            half = len(traces) // 2
            pending += [traces[half:], traces[:half]]
            continue
        yield receipt
        if receipt.fate in ("refused", "unknown"):
            return


def count_arrived(sent: Sequence[Sent], is_there: Callable[[Sent], bool]) -> int:
    """Traces go in order and a request is stored whole or not at all, so those that arrived are the first.

    Reads are scarce, and the answer is nearly always all or none, so the ends are tried before bisecting.
    """
    if not sent or is_there(sent[-1]):
        return len(sent)
    if len(sent) == 1 or not is_there(sent[0]):
        return 0
    return bisect_left(sent, True, 1, len(sent) - 1, key=lambda one: not is_there(one))


def has_arrived(client: httpx.Client, destination: Destination, trace_id: str) -> bool:
    """A batch is queued whole or not at all, so checking one of its traces is enough. Raises httpx.HTTPError."""
    query = {"traceId": trace_id, "fields": "core", "limit": "1"}
    response = client.get(destination.api("v2/observations"), params=query, auth=destination.keys)
    return bool(response.raise_for_status().json()["data"])


def _post(client: httpx.Client, destination: Destination, traces: Sequence[EncodedTrace]) -> Receipt:
    try:
        body = gzip.compress(request_body(trace.spans for trace in traces), compresslevel=3, mtime=0)
    except DecodeError:
        return Receipt("rejected", traces, "its stored spans are damaged")
    try:
        response = client.post(destination.api("otel/v1/traces"), content=body, headers=HEADERS, auth=destination.keys)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        return Receipt("refused", traces, f"cannot reach {destination.base_url}: {error}")
    except httpx.HTTPError as error:
        return Receipt("unknown", traces, f"no answer: {type(error).__name__}")
    status = response.status_code
    if status == 200:
        return Receipt("confirmed", traces)
    reason = f"HTTP {status}: {' '.join(response.text.replace(destination.secret_key, '[hidden]').split())[:200]}"
    if status == 413 or (status == 400 and BAD_SPAN in response.text):
        return Receipt("rejected", traces, reason, status)
    fate: Literal["unknown", "refused"] = "unknown" if status >= 500 or status == 408 else "refused"
    return Receipt(fate, traces, reason, status, retry_after_seconds(response.headers))
