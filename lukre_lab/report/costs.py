"""This module breaks a run's cost down by kind of token, by round trip and by part of the context."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from lukre_lab.common.pricing import Cost
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import Spend
from lukre_lab.results.transcript import ModelCall
from lukre_lab.verdict.summary import Summary

BUCKETS = {
    "cached_input": "Cached input",
    "cache_write": "Cache writes",
    "fresh_input": "Fresh input",
    "output": "Output",
}
FIXED_PARTS = ("tool definitions", "instructions", "example turns")  # in the order that providers read them
ROUND_TRIPS = ("First of a turn", "Second", "Third", "Fourth and later")


class Line(NamedTuple):
    """This is one line of the cost statement."""

    name: str
    tokens: float
    dollars: Decimal | None
    share: float


@dataclass(frozen=True)
class Statement:
    """The statement is the breakdown of a run's cost that the report shows."""

    buckets: list[Line]  # shares of the cost, or of the tokens when there is none
    shares_of: str
    round_trips: dict[str, Spend]
    context: list[Line]  # tokens in a mean call, and dollars in all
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
    dollars: defaultdict[str, Decimal] = defaultdict(Decimal)
    sized = [(call, call.request.sizes) for call in calls if call.request and call.usage.input and not call.replayed]
    for call, sizes in sized:
        characters = sum(sizes.values()) or 1
        shares = {part: call.usage.input * size / characters for part, size in sizes.items()}
        for part, cost in _input_costs(call, shares).items():
            tokens[part] += shares[part]
            dollars[part] += cost
    total, priced = sum(tokens.values()), all(call.cost for call, _ in sized)
    lines = [
        Line(part, count / len(sized), dollars[part] if priced else None, count / total)
        for part, count in tokens.items()
        if count > 0
    ]
    return sorted(lines, key=lambda line: -line.share)


def _input_costs(call: ModelCall, tokens: dict[str, float]) -> dict[str, Decimal]:
    """A cache holds the start of a prompt, so the parts that never change get the cached tokens first."""
    usage, cost = call.usage, call.cost or Cost()
    cached_rate = cost.cached_input / (usage.cached_input or 1)
    other_rate = (cost.fresh_input + cost.cache_write) / (usage.input - usage.cached_input or 1)
    groups = [[part] for part in FIXED_PARTS if part in tokens] + [[p for p in tokens if p not in FIXED_PARTS]]
    costs: dict[str, Decimal] = {}
    cached = float(usage.cached_input)
    for group in groups:
        whole = sum(tokens[part] for part in group)
        share = Decimal(min(cached / whole, 1) if whole else 0)
        costs |= {part: Decimal(tokens[part]) * (share * cached_rate + (1 - share) * other_rate) for part in group}
        cached = max(cached - whole, 0)
    return costs
