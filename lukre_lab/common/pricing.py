"""Token counts and what they cost."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

MILLION = 1_000_000
Rate = Annotated[Decimal, Field(ge=0)]


class Usage(BaseModel, frozen=True):
    """The first four buckets do not overlap. Reasoning tokens are part of `output`."""

    fresh_input: int = 0
    cached_input: int = 0
    cache_write: int = 0
    output: int = 0
    reasoning: int = 0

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
