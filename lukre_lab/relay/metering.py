"""An answer's tokens and cost, from the fields in which its provider gives them."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

from lukre_lab.common.pricing import Cost, Usage
from lukre_lab.relay.dialects.base import Json
from lukre_lab.relay.endpoint import Endpoint

# Servers that genai-prices does not know, or knows by one name only, count the cache beside the usual fields.
CACHE_READ_NAMES = ("prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens")
CACHE_WRITE_NAMES = ("cache_creation_input_tokens",)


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
    """Among the buckets, as the list price would be, or else by their tokens."""
    weights = {bucket: Decimal(getattr(listed if listed and listed.total else usage, bucket)) for bucket, _ in Cost()}
    whole = sum(weights.values()) or 1
    shares = {bucket: round(billed * weight / whole, 12) for bucket, weight in weights.items()}
    shares[max(weights, key=weights.__getitem__)] += billed - sum(shares.values())
    return Cost(**shares)
