"""A throttle finds how many calls a provider takes at once. docs/running.md describes the method."""

import asyncio
import heapq
import itertools
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from lukre_lab.models.queue_detector import QueueDetector

FIRST_WIDTH = 16  # once the first call has been answered
SLOTS_AN_ANSWER = 2  # so the width can triple with each round of calls
CALM_ANSWERS = 32  # after a narrowing, before the width grows again
LONGEST_GRACE, LONGEST_PAUSE = 0.5, 1.0
MOST_DOUBLINGS = 3  # of those, while each try at growing is refused again


@dataclass(frozen=True)
class Slot:
    """A slot is one call's leave to go."""

    sent_at: float
    among: int  # the calls in flight then, itself too


class Throttle:
    """A throttle limits concurrent calls. The first goes alone, answers widen it, and a 429 or a queue narrows it."""

    def __init__(self, widest: int, *, first: int = FIRST_WIDTH, may_queue: bool = False) -> None:
        """`may_queue` is for a server that answers late under load, where a hosted provider would refuse."""
        self._widest, self._first, self._detector = widest, min(first, widest), QueueDetector() if may_queue else None
        self.width, self.in_flight, self.waiting = 1, 0, 0
        self._queue: list[tuple[int, int, asyncio.Future[Slot]]] = []
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None
        self._opened, self._next_opening, self._paused_until = 0, 0.0, 0.0
        self._narrowed_at, self._calm_needed, self._refusals = 0.0, 0, 0
        self._refused_at, self._doublings, self._capacity = 0, 0, widest
        self._grace: float | None = None  # how long a refusal is given to come back

    @property
    def room_to_wait(self) -> int:
        """This is how many calls are worth having ready, since the width may soon take them."""
        return (
            0 if self._calm_needed or self.width >= self._capacity else SLOTS_AN_ANSWER * max(self.width, self._first)
        )

    @asynccontextmanager
    async def slot(self, rank: int = 0) -> AsyncIterator[Slot]:
        """The lowest rank goes first."""
        granted: asyncio.Future[Slot] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (rank, next(self._arrivals), granted))
        self.waiting += 1
        try:
            self._admit()
            yield await granted
        finally:
            self.waiting -= granted.cancelled()
            self.in_flight -= not granted.cancelled()
            self._admit()

    def answered(self, slot: Slot, seconds: float) -> None:
        if self._detector:
            self._detector.record(slot.among, seconds)
            self._capacity = self._detector.capacity or self._widest
        if self._grace is None:
            self._grace, self.width = min(seconds / 8, LONGEST_GRACE), self._first
        elif self._calm_needed:
            self._calm_needed -= 1
        elif self.waiting and self._opened >= self.width / 3 and not (self._detector and self._detector.suspects):
            self.width += SLOTS_AN_ANSWER
        self.width = min(self.width, self._capacity, self._widest)
        if slot.sent_at > self._narrowed_at:
            self._refusals = 0

    def rate_limited(self, slot: Slot, wait: float | None) -> None:
        """All calls pause, or each would have to learn of the limit from a refusal of its own."""
        if slot.sent_at > self._narrowed_at:  # calls sent before then say nothing new
            if not self._refusals or slot.among > 1:  # a lone call that is refused again says nothing of the width
                self._narrow(max(slot.among - 1, min(self.width, self._opened) // 2, 1))
            self._refusals, self._opened, self._narrowed_at = self._refusals + 1, 0, time.monotonic()
        pause = wait or min(0.05 * 2 ** min(self._refusals, 10), LONGEST_PAUSE)
        self._paused_until = max(self._paused_until, time.monotonic() + pause)

    def _narrow(self, width: int) -> None:
        is_the_same_limit = abs(width - self._refused_at) <= 1 + width / 4
        self._doublings = min(self._doublings + 1, MOST_DOUBLINGS) if is_the_same_limit else 0
        self.width = self._refused_at = min(width, self.width)
        self._calm_needed = max(CALM_ANSWERS, 4 * self.width) << self._doublings

    def _admit(self) -> None:
        """New slots open one by one. A refusal comes back sooner than an answer, so it stops the rest in time."""
        while self._queue and self.in_flight < self.width:
            if self._queue[0][2].cancelled():
                heapq.heappop(self._queue)
                continue
            now, is_new = time.monotonic(), self.in_flight >= self._opened
            if (early := max(self._paused_until, self._next_opening * is_new) - now) > 0:
                if self._timer:
                    self._timer.cancel()
                self._timer = asyncio.get_running_loop().call_later(early, self._admit)
                return
            if is_new:
                self._opened += 1
                gap = (self._grace or 0) / max(2, self._opened / 2)
                self._next_opening = max(self._next_opening, now - gap) + gap
            self.in_flight, self.waiting = self.in_flight + 1, self.waiting - 1
            heapq.heappop(self._queue)[2].set_result(Slot(now, self.in_flight))
