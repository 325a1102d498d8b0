"""How many calls a provider gets at once."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Throttle:
    """One call goes first, so that a refusal costs one request. A 429 halves the width; answers restore it."""

    def __init__(self, widest: int) -> None:
        self._widest = widest
        self.width = 1.0
        self._has_answered = False
        self._in_flight = 0
        self._narrowed_at = 0.0
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        while self._in_flight >= int(self.width):
            self._changed.clear()
            await self._changed.wait()
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._changed.set()

    def answered(self) -> None:
        self.width = min(self.width + 0.5, self._widest) if self._has_answered else self._widest
        self._has_answered = True

    def rate_limited(self, sent_at: float) -> None:
        if sent_at > self._narrowed_at:  # calls sent at the old width say nothing of the new one
            self.width = max(min(self.width, self._in_flight) / 2, 1)
            self._narrowed_at = time.time()
