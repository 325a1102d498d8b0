"""The cost statement: what was paid for, by kind of token, by round trip and by part of the context."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.run import Spend
from lukre_lab.results.transcript import ModelCall
from lukre_lab.stats.summary import Summary

BUCKETS = {
    "cached_input": "Cached input",
    "cache_write": "Cache writes",
    "fresh_input": "Fresh input",
    "output": "Output",
}
ROUND_TRIPS = ("First of a turn", "Second", "Third", "Fourth and later")


class Line(NamedTuple):
    name: str
    tokens: float
    dollars: Decimal | None
    share: float


@dataclass(frozen=True)
class Statement:
    buckets: list[Line]  # shares of the cost, or of the tokens when there is none
    shares_of: str
    round_trips: dict[str, Spend]
    context: list[Line]  # tokens in a mean call
    retries: Spend


def statement_of(stored: StoredRun, summary: Summary) -> Statement:
    spend = summary.agent_spend
    by_place: dict[str, list[ModelCall]] = {name: [] for name in ROUND_TRIPS}
    for trial in stored.trials:
        for turn in () if trial.retry else trial.transcript.turns:
            for place, call in enumerate(call for call in turn.model_calls if not call.error):
                by_place[ROUND_TRIPS[min(place, len(ROUND_TRIPS) - 1)]].append(call)
    return Statement(
        buckets=[_bucket(spend, key) for key in BUCKETS if key != "cache_write" or spend.usage.cache_write],
        shares_of="cost" if spend.dollars else "tokens",
        round_trips={name: paid for name, calls in by_place.items() if (paid := Spend.of(calls)).calls},
        context=_context([call for calls in by_place.values() for call in calls]),
        retries=Spend.of(call for trial in stored.trials if trial.retry for call in trial.transcript.model_calls),
    )


def _bucket(spend: Spend, key: str) -> Line:
    tokens, dollars = getattr(spend.usage, key), getattr(spend.cost, key)
    share = float(dollars / spend.dollars) if spend.dollars else tokens / (spend.usage.total or 1)
    return Line(BUCKETS[key], tokens, None if spend.unpriced_calls else dollars, share)


def _context(calls: list[ModelCall]) -> list[Line]:
    """Providers count only a call's whole input, so it is shared out by each part's characters."""
    tokens: defaultdict[str, float] = defaultdict(float)
    sized = [(call.usage.input, call.request.sizes) for call in calls if call.request and call.usage.input]
    for whole, sizes in sized:
        characters = sum(sizes.values()) or 1
        for part, size in sizes.items():
            tokens[part] += whole * size / characters
    total = sum(tokens.values())
    lines = [Line(part, count / len(sized), None, count / total) for part, count in tokens.items() if count > 0]
    return sorted(lines, key=lambda line: -line.share)
