"""Token counts and what they cost."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

MILLION = 1_000_000
Rate = Annotated[Decimal, Field(ge=0)]


class Usage(BaseModel, frozen=True):
    """The first four buckets do not overlap."""

    fresh_input: int = 0
    cached_input: int = 0
    cache_write: int = 0
    output: int = 0
    reasoning: int = 0  # part of `output`
    cache_write_for_an_hour: int = 0  # part of `cache_write`, and dearer

    @property
    def input(self) -> int:
        return self.fresh_input + self.cached_input + self.cache_write

    @property
    def total(self) -> int:
        return self.input + self.output

    def __add__(self, other: Self) -> Self:
        return type(self)(**{bucket: count + getattr(other, bucket) for bucket, count in self})


class Cost(BaseModel, frozen=True):
    """US dollars, by the buckets of `Usage`."""

    fresh_input: Decimal = Decimal(0)
    cached_input: Decimal = Decimal(0)
    cache_write: Decimal = Decimal(0)
    output: Decimal = Decimal(0)

    @property
    def total(self) -> Decimal:
        return self.fresh_input + self.cached_input + self.cache_write + self.output

    def __add__(self, other: Self) -> Self:
        return type(self)(**{bucket: dollars + getattr(other, bucket) for bucket, dollars in self})


class Price(BaseModel):
    """US dollars per million tokens. A cache rate that is left out is the input rate."""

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
    import genai_prices  # takes a fifth of a second
    from genai_prices.types import calc_unit_price

    tokens = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=usage.cached_input,
        cache_write_tokens=usage.cache_write,
        cache_write_1h_tokens=usage.cache_write_for_an_hour,
        output_tokens=usage.output,
    )
    try:
        found = genai_prices.calc_price(tokens, model, provider_id=provider)
    except LookupError:
        return None
    rates = found.model_price
    if rates.input_mtok is None:
        return None

    def part(rate: str, count: int) -> Decimal:
        listed = getattr(rates, rate)
        return calc_unit_price(rates.input_mtok if listed is None else listed, count, usage.input, MILLION)

    cached = part("cache_read_mtok", usage.cached_input)
    hour = usage.cache_write_for_an_hour if rates.cache_write_1h_mtok is not None else 0
    written = part("cache_write_mtok", usage.cache_write - hour) + part("cache_write_1h_mtok", hour)
    fresh = found.total_price - found.output_price - cached - written
    return Cost(fresh_input=fresh, cached_input=cached, cache_write=written, output=found.output_price)


def format_dollars(amount: Decimal | None) -> str:
    if amount is None:
        return "unpriced"
    if 0 < amount < Decimal("0.00005"):
        return "<$0.0001"
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
