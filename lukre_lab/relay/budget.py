"""A run's spend cap, which counts calls in flight."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from decimal import Decimal

from lukre_lab.common.pricing import Cost, Usage, format_dollars
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.errors import RunStopped
from lukre_lab.results.run import Spend
from lukre_lab.results.transcript import ModelCall
from lukre_lab.suite.config import Limits

BYTES_PER_TOKEN = 3  # fewer than any tokenizer's, so that the estimate errs high
EXPECTED_OUTPUT_TOKENS = 1000


class Allowance:
    """Admits a call only if it fits beside what was spent and what calls in flight may yet cost."""

    def __init__(self, limit: Decimal, spent: Decimal, exhausted: str) -> None:
        self._limit, self._spent, self._exhausted = limit, spent, exhausted
        self._held = self._largest = Decimal(0)
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def hold(self, estimate: Decimal) -> AsyncIterator[None]:
        while self._spent + self._held + (amount := max(estimate, self._largest)) > self._limit:
            if not self._held:
                raise RunStopped(self._exhausted)
            self._changed.clear()
            await self._changed.wait()
        self._held += amount
        try:
            yield
        finally:
            self._held -= amount
            self._changed.set()

    def charge(self, amount: Decimal) -> None:
        self._spent += amount
        self._largest = max(self._largest, amount)


class Budget:
    """Priced models share a cap in dollars; unpriced remote ones, a cap in tokens."""

    def __init__(self, limits: Limits, spend: Spend) -> None:
        self.spend = spend
        dollars = f"the spend cap of {format_dollars(limits.max_cost)} was reached (raise it with --max-cost)"
        tokens = f"the cap of {limits.max_tokens:,} unpriced tokens was reached (max_tokens in lab.toml)"
        self._dollars = Allowance(limits.max_cost, spend.cost.total, dollars)
        unpriced_tokens = spend.usage.total if spend.unpriced_calls else 0
        self._tokens = Allowance(Decimal(limits.max_tokens), Decimal(unpriced_tokens), tokens)

    @asynccontextmanager
    async def hold(self, endpoint: Endpoint, request_bytes: int) -> AsyncIterator[None]:
        if endpoint.own_hardware and not endpoint.price:
            yield
            return
        cost = endpoint.cost_of(usage := _estimate(request_bytes))
        if cost is not None:
            async with self._dollars.hold(cost.total):
                yield
        else:  # a model with no listed price may still be billed in its answers
            async with self._tokens.hold(Decimal(usage.total)), self._dollars.hold(Decimal(0)):
                yield

    def charge(self, endpoint: Endpoint, call: ModelCall, request_bytes: int) -> None:
        """A provider that reports no usage is charged the estimate, so that the cap still binds."""
        self.spend += Spend.of([call])
        if endpoint.price or not endpoint.own_hardware:
            usage = call.usage if call.usage.total else _estimate(request_bytes)
            if (cost := call.cost or endpoint.cost_of(usage)) is None:
                self._tokens.charge(Decimal(usage.total))
            else:
                self._dollars.charge(cost.total)

    def charge_unanswered(self, endpoint: Endpoint, usage: Usage, cost: Cost | None, request_bytes: int) -> None:
        """For an attempt that broke off: what the provider had counted by then, or else the estimate."""
        if not usage.total:
            if endpoint.own_hardware and not endpoint.price:
                return
            cost = endpoint.cost_of(usage := _estimate(request_bytes))
        self.charge(endpoint, ModelCall(started_at=0, seconds=0, usage=usage, cost=cost), request_bytes)
        self.spend += Spend(unanswered_calls=1)


def _estimate(request_bytes: int) -> Usage:
    return Usage(fresh_input=request_bytes // BYTES_PER_TOKEN, output=EXPECTED_OUTPUT_TOKENS)
