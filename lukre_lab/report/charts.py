"""Where runs fall on the trend, and on accuracy against cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import floor
from typing import NamedTuple

from lukre_lab.report.history import RunPoint

MAX_TREND_RUNS = 30


class Dot(NamedTuple):
    run: RunPoint
    x: float | None  # from 0 to 1; None for a run with no known cost
    current: bool
    comparable: bool


@dataclass(frozen=True)
class Charts:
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
