"""The thread that posts events in batches. It never retries: a failed batch is counted and gone."""

import ipaddress
import json
import logging
import ssl
import threading
import urllib.request
import uuid
from contextlib import suppress
from urllib.parse import urlsplit

from .backlog import Backlog, Event
from .scrubbing import Scrubber

INTERVAL_SECONDS = 1.0
TIMEOUT_SECONDS = 5.0
EXIT_SECONDS = 2.0
BATCH_EVENTS = 500
BATCH_BYTES = 512 << 10  # a batch closes with the event that passes this
CONTENT = ("message", "reply", "new_messages", "answer", "arguments", "result", "error")

log = logging.getLogger(__name__)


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
