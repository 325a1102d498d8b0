"""This module holds token counts and prices, and works out what a call costs."""

import time
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

MILLION = 1_000_000
Rate = Annotated[Decimal, Field(ge=0)]


class Usage(BaseModel, frozen=True):
    """This is a count of tokens by kind. The first four buckets do not overlap."""

    fresh_input: int = 0
    cached_input: int = 0
    cache_write: int = 0
    output: int = 0
    reasoning: int = 0  # part of `output`
    cache_write_for_an_hour: int = 0  # part of `cache_write`, at a higher price

    @property
    def input(self) -> int:
        return self.fresh_input + self.cached_input + self.cache_write

    @property
    def total(self) -> int:
        return self.input + self.output

    def __add__(self, other: Self) -> Self:
        return type(self)(**{bucket: count + getattr(other, bucket) for bucket, count in self})

    def __sub__(self, other: Self) -> Self:
        return type(self)(**{bucket: count - getattr(other, bucket) for bucket, count in self})


class Cost(BaseModel, frozen=True):
    """This is a cost in US dollars, by the buckets of `Usage`."""

    fresh_input: Decimal = Decimal(0)
    cached_input: Decimal = Decimal(0)
    cache_write: Decimal = Decimal(0)
    output: Decimal = Decimal(0)

    @property
    def total(self) -> Decimal:
        return self.fresh_input + self.cached_input + self.cache_write + self.output

    def __add__(self, other: Self) -> Self:
        return type(self)(**{bucket: dollars + getattr(other, bucket) for bucket, dollars in self})

    def __sub__(self, other: Self) -> Self:
        return type(self)(**{bucket: dollars - getattr(other, bucket) for bucket, dollars in self})


class Price(BaseModel):
    """A price is in US dollars per million tokens. A cache rate that is left out is the input rate."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input: Rate
    output: Rate
    cached_input: Rate | None = None
    cache_write: Rate | None = None

    def of(self, usage: Usage) -> Cost:
        cached = self.input if self.cached_input is None else self.cached_input
        written = self.input if self.cache_write is None else self.cache_write
        return Cost(
            fresh_input=usage.fresh_input * self.input / MILLION,
            cached_input=usage.cached_input * cached / MILLION,
            cache_write=usage.cache_write * written / MILLION,
            output=usage.output * self.output / MILLION,
        )


def listed_cost(usage: Usage, model: str, provider: str | None = None) -> Cost | None:
    """The cost by genai-prices' bundled table, or None for a model that it does not list."""
    if not (rates := _listed_rates(model, provider, int(time.time() // 60))):
        return None
    whole_input = usage.input

    def part(bucket: str, count: int) -> Decimal:
        return rates[bucket](count, whole_input) if count else Decimal(0)

    hour = usage.cache_write_for_an_hour
    return Cost(
        fresh_input=part("input", usage.fresh_input),
        cached_input=part("cache_read", usage.cached_input),
        cache_write=part("cache_write", usage.cache_write - hour) + part("cache_write_1h", hour),
        output=part("output", usage.output),
    )


def listed_context_length(model: str, provider: str | None) -> int | None:
    import genai_prices

    try:
        return genai_prices.calc_price(
            genai_prices.Usage(input_tokens=0), model, provider_id=provider
        ).model.context_window
    except LookupError:
        return None


@lru_cache(256)
def _listed_rates(model: str, provider: str | None, minute: int) -> dict[str, Callable[[int, int], Decimal]] | None:
    """Each takes a count and the call's whole input, on which a rate may depend, as it may on the time of day."""
    import genai_prices  # takes a fifth of a second
    from genai_prices.types import calc_unit_price

    try:
        listed = genai_prices.calc_price(genai_prices.Usage(input_tokens=0), model, provider_id=provider).model_price
    except LookupError:
        return None
    if listed.input_mtok is None:
        return None

    def rate(*names: str) -> Callable[[int, int], Decimal]:
        price = next((price for name in names if (price := getattr(listed, f"{name}_mtok")) is not None), None)
        return partial(calc_unit_price, price, per=MILLION)

    return {
        "input": rate("input"),
        "cache_read": rate("cache_read", "input"),
        "cache_write": rate("cache_write", "input"),
        "cache_write_1h": rate("cache_write_1h", "cache_write", "input"),
        "output": rate("output"),
    }


def format_dollars(amount: Decimal | None) -> str:
    if amount is None:
        return "unpriced"
    if 0 < amount < Decimal("0.00005"):
        return "<$0.0001"
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
