"""The shipper is the thread that posts waiting events in batches. A failed batch is counted, and never sent again."""

import ipaddress
import json
import logging
import ssl
import threading
import urllib.request
import uuid
from collections import deque
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from .snapshot import Scrubber

MAX_EVENTS = 10_000
MAX_BYTES = 32 << 20

Event = dict[str, Any]
INTERVAL_SECONDS = 1.0
TIMEOUT_SECONDS = 5.0
EXIT_SECONDS = 2.0
BATCH_EVENTS = 500
BATCH_BYTES = 512 << 10  # a batch closes with the event that passes this
CONTENT = ("message", "reply", "new_messages", "answer", "arguments", "result", "error")

log = logging.getLogger(__name__)


class Backlog:
    """The backlog is a bounded queue of events to send. When it is full, it drops and counts the oldest."""

    def __init__(self, max_events: int = MAX_EVENTS, max_bytes: int = MAX_BYTES) -> None:
        self._max_events, self._max_bytes = max_events, max_bytes
        self._events: deque[tuple[Event, int]] = deque()
        self._bytes = 0
        self._losses = {"dropped_events": 0, "failed_batches": 0, "failed_events": 0, "hook_errors": 0}
        self._lock = threading.Lock()  # never held while serialising or sending

    def put(self, event: Event, size: int) -> None:
        with self._lock:
            self._events.append((event, size))
            self._bytes += size
            while len(self._events) > self._max_events or self._bytes > self._max_bytes:
                self._bytes -= self._events.popleft()[1]
                self._losses["dropped_events"] += 1

    def take(self) -> Event | None:
        with self._lock:
            if not self._events:
                return None
            event, size = self._events.popleft()
            self._bytes -= size
            return event

    def count(self, loss: str, number: int = 1) -> None:
        with self._lock:
            self._losses[loss] += number

    def losses(self) -> dict[str, int]:
        with self._lock:
            return dict(self._losses)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def opener_for(url: str) -> urllib.request.OpenerDirector:
    """It has no redirect handler, so the token goes to this address only."""
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise ValueError("LUKRE_TELEMETRY_URL must be a full address, such as http://127.0.0.1:8700/telemetry/events")
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    if address.scheme == "https":
        opener.add_handler(urllib.request.HTTPSHandler(context=ssl.create_default_context()))
    if not is_loopback(address.hostname):
        opener.add_handler(urllib.request.ProxyHandler())
    return opener


class Shipper:
    """The shipper posts the backlog's events to the service, from a background thread."""

    def __init__(self, backlog: Backlog, url: str, token: str, scrub: Scrubber) -> None:
        self._backlog, self._url, self._scrub = backlog, url, scrub
        self._opener = opener_for(url)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._id = uuid.uuid4().hex
        self._reported = backlog.losses()
        self._trouble = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="lukre-collector", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(EXIT_SECONDS)

    def ship(self) -> None:
        """Posts what waits, and the counters if the service lacks them. A failure leaves the rest for next time."""
        while (events := self._next_batch()) or self._backlog.losses() != self._reported:
            losses = self._backlog.losses()
            head = json.dumps({"collector": self._id, "losses": losses}).removesuffix("}")
            if not self._post(b'%s, "events": [%s]}' % (head.encode(), b",".join(events))):
                if events:
                    self._backlog.count("failed_batches")
                    self._backlog.count("failed_events", len(events))
                return
            self._reported = losses

    def _run(self) -> None:
        # Waking on a timer spares the hooks from waking this thread.
        while not self._stopping.wait(INTERVAL_SECONDS):
            self.ship()
        self.ship()

    def _next_batch(self) -> list[bytes]:
        events: list[bytes] = []
        size = 0
        while len(events) < BATCH_EVENTS and size < BATCH_BYTES and (event := self._backlog.take()):
            try:
                events.append(self._serialised(event))
                size += len(events[-1])
            except Exception:
                self._backlog.count("hook_errors")
        return events

    def _serialised(self, event: Event) -> bytes:
        clean = event | {field: self._scrub(event[field]) for field in CONTENT if field in event}
        return json.dumps(clean, ensure_ascii=False, allow_nan=False).encode(errors="replace")

    def _post(self, body: bytes) -> bool:
        try:
            request = urllib.request.Request(self._url, body, self._headers)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                trouble = "" if 200 <= response.status < 300 else f"HTTP {response.status}"
        except Exception as error:
            trouble = type(getattr(error, "reason", error)).__name__  # its text may quote the token
        if trouble and trouble != self._trouble:
            log.warning("Telemetry is being lost: posting to LUKRE_TELEMETRY_URL failed (%s)", trouble)
        self._trouble = trouble
        return not trouble
