"""Lays out the page's bar charts, which a template draws as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lukre_lab.common.text import counted
from lukre_lab.telemetry.admin.overview import Overview, Period
from lukre_lab.telemetry.costs import dollars


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    detail: str
    inner: float = 0  # a second, smaller figure drawn over the first


@dataclass(frozen=True)
class Chart:
    title: str
    bars: Sequence[Bar]
    unit: Callable[[float], str]  # writes the axis
    limit: float | None = None
    legend: str = ""

    @property
    def top(self) -> float:
        """A round number at or above every bar, whose half is round too."""
        highest = max(bar.value for bar in self.bars) or 2
        power = 10.0 ** math.floor(math.log10(highest))
        return next((step * power for step in (1, 2, 4, 6, 8) if step * power >= highest), 10 * power)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        return [(value, self.unit(value)) for value in (0, self.top / 2, self.top)]


def seconds(value: float | None) -> str:
    return "–" if value is None else f"{value:,g} s"


def charts_of(overview: Overview, hourly: bool) -> list[Chart]:
    def bars(read: Callable[[Period], tuple[float, str] | tuple[float, str, float]]) -> list[Bar]:
        return [
            Bar(f"{step.start:%H:%M}" if hourly else f"{step.start.day} {step.start:%b}", *read(step))
            for step in overview.steps
        ]

    def response_time(step: Period) -> tuple[float, str, float]:
        median, p95 = step.percentile(50), step.percentile(95)
        return p95 or 0, f"median {seconds(median)}, p95 {seconds(p95)}", median or 0

    settings, lost = overview.settings, overview.lost_usage
    return [
        Chart(
            "Cost",
            bars(lambda step: (float(step.cost), dollars(step.cost, lost or step.unpriced > 0))),
            lambda cost: f"${cost:,.2f}" if round(cost, 2) == round(cost, 9) else f"${cost:.9f}".rstrip("0"),
            None if hourly else float(settings.max_daily_cost),
            "US dollars, at least" if lost or overview.total.unpriced else "US dollars",
        ),
        Chart(
            "Turns",
            bars(lambda step: (step.turns, counted(step.turns, "turn"))),
            lambda turns: f"{turns:,.0f}" if turns % 1 == 0 else "",
        ),
        Chart("Response time", bars(response_time), seconds, float(settings.max_p95_seconds), "median and p95"),
        Chart(
            "Failed turns",
            bars(lambda step: (100 * (step.failed_share or 0), f"{step.failed_turns:,} of {step.turns:,} failed")),
            "{:g}%".format,
            float(100 * settings.max_failed_share),
        ),
    ]
