"""The events that wait for the shipper, and the count of what was lost."""

import threading
from collections import deque
from typing import Any

MAX_EVENTS = 10_000
MAX_BYTES = 32 << 20

Event = dict[str, Any]


class Backlog:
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
