"""This module places runs on the trend, and on the chart of accuracy against cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from math import floor
from typing import NamedTuple, Self

from pydantic import BaseModel

from lukre_lab.results.folder import StoredRun
from lukre_lab.verdict.statistics import Estimate
from lukre_lab.verdict.summary import Summary, summarize

MAX_TREND_RUNS = 30


class RunPoint(BaseModel, frozen=True):
    """This is one run's pass rate and cost, as the charts show them."""

    id: str
    time: datetime
    model: str
    rate: Estimate
    cost_per_trial: Decimal | None  # the agent's; None when unpriced or not paid for
    cases_hash: str
    unmeasured: int = 0  # trials in error or not run

    @classmethod
    def of(cls, stored: StoredRun, summary: Summary | None = None) -> Self:
        summary = summary or summarize(stored)
        return cls(
            id=stored.run.id,
            time=stored.run.started_at,
            model=stored.run.model,
            rate=summary.rate,
            cost_per_trial=summary.cost_per_trial,
            cases_hash=stored.run.hashes.cases,
            unmeasured=summary.errors + summary.missing,
        )


class Dot(NamedTuple):
    """A dot is one run's position on a chart."""

    run: RunPoint
    x: float | None  # from 0 to 1; None for a run with no known cost
    current: bool
    comparable: bool


@dataclass(frozen=True)
class Charts:
    """These are the report's two charts: the trend, and accuracy against cost."""

    trend: list[Dot]  # this model's runs, oldest first
    models: list[Dot]  # each model's latest run of these cases
    highest_cost: Decimal
    lowest_rate: float  # where the vertical axis starts

    def height(self, rate: float) -> float:
        return (rate - self.lowest_rate) / (1 - self.lowest_rate)


def charts_of(current: RunPoint, history: Sequence[RunPoint]) -> Charts | None:
    others = [point for point in history if point.id != current.id]
    points = sorted((point for point in (*others, current) if point.rate.cases), key=lambda point: point.time)
    if len(points) < 2:
        return None

    def dot(point: RunPoint, x: float | None) -> Dot:
        return Dot(point, x, point is current, point.cases_hash == current.cases_hash)

    trend = [point for point in points if point.model == current.model][-MAX_TREND_RUNS:]
    latest = {p.model: p for p in (*points, current) if p.cases_hash == current.cases_hash and p.rate.cases}
    models = sorted(latest.values(), key=lambda point: -point.rate.value)
    highest = max((point.cost_per_trial or Decimal(0) for point in models), default=Decimal(0))
    lowest = min((point.rate.low for point in (*trend, *models)), default=0)
    return Charts(
        trend=[dot(point, at / max(len(trend) - 1, 1)) for at, point in enumerate(trend)],
        models=[dot(p, None if p.cost_per_trial is None else float(p.cost_per_trial / (highest or 1))) for p in models],
        highest_cost=highest,
        lowest_rate=min(floor(lowest * 5), 4) / 5,
    )
