"""This module lays out the admin page's charts. A bar is red by the same rule as its alert."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lukre_lab.common.text import counted
from lukre_lab.telemetry.admin.overview import Overview, Period
from lukre_lab.telemetry.figures import dollars, percent, seconds


@dataclass(frozen=True)
class Bar:
    """This is one bar of a chart."""

    value: float
    detail: str
    link: str  # to its turns
    is_over: bool = False
    inner: float = 0  # a second, smaller figure drawn over the first


@dataclass(frozen=True)
class Chart:
    """This is one bar chart on the admin page."""

    title: str
    labels: Sequence[str]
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


def charts_of(overview: Overview, hourly: bool) -> list[Chart]:
    settings, steps = overview.settings, overview.steps
    labels = [f"{step.start:%H:%M}" if hourly else f"{step.start.day} {step.start:%b}" for step in steps]
    most_cost = None if hourly else settings.max_daily_cost

    def cost(step: Period) -> Bar:
        is_over = most_cost is not None and step.cost > most_cost
        return Bar(
            float(step.cost), dollars(step.cost, step.at_least, limit=most_cost), step.link(order="cost"), is_over
        )

    def response_time(step: Period) -> Bar:
        median, p95, limit = step.percentile(50), step.percentile(95), settings.max_p95_seconds
        is_over = step.turns >= settings.min_turns and Decimal(str(p95)) > limit
        detail = f"median {seconds(median)}, p95 {seconds(p95, limit)}"
        return Bar(p95 or 0, detail, step.link(order="seconds"), is_over, median or 0)

    def failures(step: Period) -> Bar:
        failed, turns, limit = step.failed_turns, step.turns, settings.max_failed_share
        is_over = turns >= settings.min_turns and failed > turns * limit
        detail = f"{failed:,} of {turns:,} failed ({percent(failed, turns, limit)})"
        return Bar(100 * failed / (turns or 1), detail, step.link(failed=True), is_over)

    return [
        Chart(
            "Cost",
            labels,
            list(map(cost, steps)),
            lambda cost: f"${cost:,.2f}" if round(cost, 2) == round(cost, 9) else f"${cost:.9f}".rstrip("0"),
            float(most_cost) if most_cost else None,
            "US dollars, at least" if overview.total.at_least else "US dollars",
        ),
        Chart(
            "Turns",
            labels,
            [Bar(step.turns, counted(step.turns, "turn"), step.link()) for step in steps],
            lambda turns: f"{turns:,.0f}" if turns % 1 == 0 else "",
        ),
        Chart(
            "Response time",
            labels,
            list(map(response_time, steps)),
            "{:,g} s".format,
            float(settings.max_p95_seconds),
            "median and p95",
        ),
        Chart(
            "Failed turns", labels, list(map(failures, steps)), "{:g}%".format, float(100 * settings.max_failed_share)
        ),
    ]
