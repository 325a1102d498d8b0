"""This module reads what each answer cost, and keeps a run under its spend cap."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from decimal import Decimal
from typing import Any

from lukre_lab.common.pricing import Cost, Usage, format_dollars
from lukre_lab.models.dialects import Json, without_media
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.models.refusals import RunStopped
from lukre_lab.results.record import Spend
from lukre_lab.results.transcript import ModelCall
from lukre_lab.suite.config import Limits

BYTES_PER_TOKEN = 3  # fewer than any tokenizer's, so that the estimate errs high
TOKENS_AN_ATTACHMENT = 5000
EXPECTED_OUTPUT_TOKENS = 1000
# Servers that genai-prices does not know, or knows by one name only, count the cache beside the usual fields.
CACHE_READ_NAMES = ("prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens")
CACHE_WRITE_NAMES = ("cache_creation_input_tokens",)


class Allowance:
    """An allowance admits a call only if it fits beside what was spent and what calls in flight may yet cost."""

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

    def affords(self, calls: int) -> bool:
        return self._spent + calls * self._largest <= self._limit

    def charge(self, amount: Decimal) -> None:
        self._spent += amount
        self._largest = max(self._largest, amount)


class Budget:
    """The budget is a run's spend cap: in dollars for priced models, and in tokens for unpriced remote ones."""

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

    def affords(self, calls: int) -> bool:
        """Tells whether so many more calls would fit, if each cost as much as the most expensive so far."""
        return self._dollars.affords(calls) and self._tokens.affords(calls)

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


def billed_size(body: bytes) -> int:
    """A photo is billed by its area, and not by the length of its encoding."""
    text, attachments = without_media(body)
    return len(text) + attachments * TOKENS_AN_ATTACHMENT * BYTES_PER_TOKEN


def _estimate(request_bytes: int) -> Usage:
    return Usage(fresh_input=request_bytes // BYTES_PER_TOKEN, output=EXPECTED_OUTPUT_TOKENS)


def metered(endpoint: Endpoint, counts: object) -> tuple[Usage, Cost | None]:
    """`counts` is the answer's `usage`. Where that says nothing, there are no tokens and no cost."""
    if not isinstance(counts, dict):
        return Usage(), None
    usage = _tokens(endpoint, counts)
    listed = endpoint.cost_of(usage) if usage.total else None
    billed = None if endpoint.price or endpoint.own_hardware else _billed(counts)
    return usage, listed if billed is None else _shared_out(billed, listed, usage)


def _tokens(endpoint: Endpoint, counts: Json) -> Usage:
    if not (read := _extracted(endpoint, counts)):
        return Usage()
    sent, output, reasoning = (int(read[name]) for name in ("input", "output", "output_reasoning"))
    cached = int(read["cache_read"] or _first_count(counts, CACHE_READ_NAMES))
    written = int(read["cache_write"] or _first_count(counts, CACHE_WRITE_NAMES))
    uncounted = _first_count(counts, ("total_tokens",)) - sent - output
    if uncounted == cached + written:
        sent += uncounted
    elif uncounted > 0:  # reasoning, which some servers count in the total alone
        output, reasoning = output + uncounted, max(reasoning, uncounted)
    elif reasoning > output:
        output += reasoning
    return Usage(
        fresh_input=max(sent - cached - written, 0),
        cached_input=cached,
        cache_write=written,
        cache_write_for_an_hour=int(read["cache_write_1h"]),
        output=output,
        reasoning=reasoning,
    )


def _extracted(endpoint: Endpoint, counts: Json) -> dict[str, Any] | None:
    from genai_prices.data_snapshot import get_snapshot

    author, flavor = endpoint.dialect.usage_format
    names = ("input", "output", "output_reasoning", "cache_read", "cache_write", "cache_write_1h")
    for provider_id, url in ((None, endpoint.base_url), (author, None)):
        with suppress(LookupError, ValueError, TypeError):
            provider = get_snapshot().find_provider(None, provider_id, url)
            _, usage = provider.extract_usage({"usage": counts}, api_flavor=flavor)
            return {name: getattr(usage, f"{name}_tokens") or 0 for name in names}
    return None


def _first_count(counts: Json, names: tuple[str, ...]) -> int:
    return next((count for name in names if isinstance(count := counts.get(name), int) and count > 0), 0)


def _billed(counts: Json) -> Decimal | None:
    """OpenRouter's own charge. With the user's key for the model's maker, that is only its fee."""
    parts = [counts.get("cost")]
    if counts.get("is_byok") and isinstance(details := counts.get("cost_details"), dict):
        parts.append(details.get("upstream_inference_cost") or 0)
    if all(isinstance(part, int | float) and part >= 0 for part in parts):
        return sum((Decimal(str(part)) for part in parts), Decimal(0))
    return None


def _shared_out(billed: Decimal, listed: Cost | None, usage: Usage) -> Cost:
    """Splits the cost among the buckets in proportion to the list price, or else to their tokens."""
    weights = {bucket: Decimal(getattr(listed if listed and listed.total else usage, bucket)) for bucket, _ in Cost()}
    whole = sum(weights.values()) or 1
    shares = {bucket: round(billed * weight / whole, 12) for bucket, weight in weights.items()}
    shares[max(weights, key=weights.__getitem__)] += billed - sum(shares.values())
    return Cost(**shares)
