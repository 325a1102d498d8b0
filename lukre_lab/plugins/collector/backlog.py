"""The backlog is the queue in memory to which the hooks append, with the count of what was lost."""

import threading
from collections import Counter, deque
from typing import Any

MAX_EVENTS = 10_000
MAX_BYTES = 32 << 20

Event = dict[str, Any]


class Backlog:
    """The backlog is a bounded queue of events. When it is full, it drops and counts the oldest."""

    def __init__(self, max_events: int = MAX_EVENTS, max_bytes: int = MAX_BYTES) -> None:
        self._max_events, self._max_bytes = max_events, max_bytes
        self._events: deque[tuple[Event, int]] = deque()
        self._bytes = 0
        self._losses: Counter[str] = Counter()
        self._lock = threading.Lock()  # never held while serialising, writing or sending

    def put(self, event: Event, size: int) -> None:
        with self._lock:
            self._events.append((event, size))
            self._bytes += size
            while len(self._events) > self._max_events or self._bytes > self._max_bytes:
                self._bytes -= self._events.popleft()[1]
                self._losses["dropped_events"] += 1

    def take(self) -> list[Event]:
        with self._lock:
            taken, self._events, self._bytes = self._events, deque(), 0
        return [event for event, _ in taken]

    def count(self, loss: str, number: int = 1) -> None:
        with self._lock:
            self._losses[loss] += number

    def losses(self) -> Counter[str]:
        """These are totals since the collector started."""
        with self._lock:
            return +self._losses
