"""Sends spans to Langfuse, and says what became of each trace."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import httpx

from lukre_lab.common.otlp.destination import Destination
from lukre_lab.common.otlp.spans import request_body
from lukre_lab.common.retry_after import retry_after_seconds

BATCH_BYTES = 3_000_000  # Langfuse Cloud takes 5 MB
HEADERS = {"content-type": "application/json", "content-encoding": "gzip", "x-langfuse-ingestion-version": "4"}
BAD_SPAN = "cannot be processed"  # in the 400 that blames a span; any other is about the request itself


@dataclass(frozen=True)
class Parcel:
    """One trace, encoded once. Langfuse counts a resent span twice, and for ever if it was changed."""

    trace_id: str
    spans: bytes


@dataclass(frozen=True)
class Receipt:
    # rejected: this parcel can never be taken. refused: nothing was stored. unknown: it may have been.
    fate: Literal["confirmed", "rejected", "refused", "unknown"]
    parcels: Sequence[Parcel]
    reason: str = ""
    status: int | None = None
    wait: float | None = None  # as Retry-After asked


def in_batches(parcels: Iterable[Parcel]) -> Iterator[list[Parcel]]:
    batch: list[Parcel] = []
    size = 0
    for parcel in parcels:
        if batch and size + len(parcel.spans) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(parcel)
        size += len(parcel.spans)
    if batch:
        yield batch


def deliver(client: httpx.Client, destination: Destination, batch: Sequence[Parcel]) -> Iterator[Receipt]:
    """Halves a batch that is too large or holds a bad span. Stops at a refusal or an unknown outcome.

    A parcel in no receipt was not sent.
    """
    pending = [batch]
    while pending:
        parcels = pending.pop()
        receipt = _post(client, destination, parcels)
        if receipt.fate == "rejected" and len(parcels) > 1:
            half = len(parcels) // 2
            pending += [parcels[half:], parcels[:half]]
            continue
        yield receipt
        if receipt.fate in ("refused", "unknown"):
            return


def has_arrived(client: httpx.Client, destination: Destination, trace_id: str) -> bool:
    """A batch is queued whole or not at all, so one of its traces speaks for it. Raises httpx.HTTPError."""
    query = {"traceId": trace_id, "fields": "core", "limit": "1"}
    response = client.get(destination.api("v2/observations"), params=query, auth=_auth(destination))
    return bool(response.raise_for_status().json()["data"])


def _post(client: httpx.Client, destination: Destination, parcels: Sequence[Parcel]) -> Receipt:
    body = gzip.compress(request_body(parcel.spans for parcel in parcels), compresslevel=3, mtime=0)
    try:
        response = client.post(
            destination.api("otel/v1/traces"), content=body, headers=HEADERS, auth=_auth(destination)
        )
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        return Receipt("refused", parcels, f"cannot reach {destination.base_url}: {error}")
    except httpx.HTTPError as error:
        return Receipt("unknown", parcels, f"no answer: {type(error).__name__}")
    status = response.status_code
    if status == 200:
        return Receipt("confirmed", parcels)
    reason = f"HTTP {status}: {' '.join(response.text.replace(destination.secret_key, '[hidden]').split())[:200]}"
    if status == 413 or (status == 400 and BAD_SPAN in response.text):
        return Receipt("rejected", parcels, reason, status)
    fate: Literal["unknown", "refused"] = "unknown" if status >= 500 or status == 408 else "refused"
    return Receipt(fate, parcels, reason, status, retry_after_seconds(response.headers))


def _auth(destination: Destination) -> tuple[str, str]:
    return destination.public_key, destination.secret_key
