"""This module reads what the admin page shows from the hourly and daily sums, and lays out its charts."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any

from psycopg.rows import namedtuple_row

from lukre_lab.common.text import counted
from lukre_lab.telemetry.context import TRACE_ONLY, Connection, Context, dollars
from lukre_lab.telemetry.quota import Quota, Settings, read_quota, read_settings

HOUSEHOLDS_PER_PAGE = 15
ALERTS_SHOWN = 20

_STEP = "date_trunc(%(step)s, hour, %(zone)s)"
_USAGE = f"""
    select {_STEP}, sum(calls)::bigint as calls, sum(failed)::bigint as failed,
        sum(unpriced)::bigint as unpriced, sum(cost) as cost
    from telemetry.hourly_usage where hour >= %(since)s group by 1
"""
_TURNS = f"""
    select {_STEP}, seconds, sum(turns)::bigint as turns, sum(failed)::bigint as failed
    from telemetry.hourly_turns where hour >= %(since)s group by 1, 2
"""
_HOUSEHOLDS = """
    with sums as (
        select household, sum(calls)::bigint as calls, sum(unpriced)::bigint as unpriced, sum(cost) as cost
        from telemetry.household_usage
        where hours = 24 and start >= %(whole_day)s or hours = 1 and start >= %(since)s and start < %(whole_day)s
        group by 1
    )
    select *, count(*) over () as found, (select max(cost) from sums) as highest,
        (select percentile_cont(0.5) within group (order by cost)::numeric from sums where household <> '' and cost > 0)
            as median
    from sums where %(household)s in ('', household) order by cost desc, household limit %(limit)s offset %(offset)s
"""
_LOSSES = """
    select counter, sum(count)::bigint as count, max(day) as latest, counter <> all(%(trace_only)s) as lowers_costs
    from telemetry.losses where day >= %(first_day)s and count > 0 group by 1 order by 2 desc
"""
_ALERTS = """
    select created_at, text, state, problem from telemetry.outbox where topic = 'alert'
    order by created_at desc, key limit %(alerts)s
"""
_REMINDERS = """
    select state, count(*) as count, max(problem) as problem from telemetry.outbox
    where topic = 'reminder' and created_at >= %(since)s group by 1 order by 1
"""


@dataclass
class Period:
    """A period holds the calls, cost and response times of one span of time."""

    start: datetime
    calls: int = 0
    failed_calls: int = 0
    unpriced: int = 0
    cost: Decimal = Decimal(0)
    failed_turns: int = 0
    seconds: Counter[float] = field(default_factory=Counter)  # how many turns took that long

    @property
    def turns(self) -> int:
        return self.seconds.total()

    @property
    def failed_share(self) -> float | None:
        return self.failed_turns / self.turns if self.turns else None

    def percentile(self, percent: int) -> float | None:
        ordered, rank = sorted(self.seconds), self.turns * percent
        reached = accumulate(self.seconds[seconds] for seconds in ordered)
        return next((seconds for seconds, turns in zip(ordered, reached, strict=True) if turns * 100 >= rank), None)


@dataclass(frozen=True)
class Overview:
    """The overview is all the data that the admin page shows."""

    total: Period
    steps: list[Period]  # days, or the hours of one day
    households: list[Any]
    losses: list[Any]
    alerts: list[Any]
    reminders: list[Any]
    quota: Quota
    settings: Settings

    @property
    def lost_usage(self) -> bool:
        return any(loss.lowers_costs for loss in self.losses)


async def read_overview(context: Context, days: int, page: int = 1, household: str = "") -> Overview:
    now = context.now().astimezone(context.timezone)
    since = datetime.combine(now.date() - timedelta(days=days - 1), time(), context.timezone)
    values = {
        "since": since,
        "first_day": since.date(),
        "whole_day": datetime.combine(since.astimezone(UTC).date() + timedelta(days=1), time(), UTC),
        "step": "hour" if days == 1 else "day",
        "zone": context.timezone.key,
        "household": household,
        "limit": HOUSEHOLDS_PER_PAGE,
        "offset": (page - 1) * HOUSEHOLDS_PER_PAGE,
        "trace_only": list(TRACE_ONLY),
        "alerts": ALERTS_SHOWN,
    }
    starts = [since + timedelta(hours=hour) for hour in range(0, 24 * days, 1 if days == 1 else 24)]
    total, steps = Period(since), {start: Period(start) for start in starts}
    async with context.as_operator() as connection:
        await connection.execute("set local jit = off")  # compiling would take longer than the queries
        for start, calls, failed, unpriced, cost in await _rows(connection, _USAGE, values):
            for period in (total, steps.get(start) or Period(start)):
                period.calls += calls
                period.failed_calls += failed
                period.unpriced += unpriced
                period.cost += cost
        for start, seconds, turns, failed in await _rows(connection, _TURNS, values):
            for period in (total, steps.get(start) or Period(start)):
                period.seconds[seconds] += turns
                period.failed_turns += failed
        return Overview(
            total,
            list(steps.values()),
            households=await _rows(connection, _HOUSEHOLDS, values),
            losses=await _rows(connection, _LOSSES, values),
            alerts=await _rows(connection, _ALERTS, values),
            reminders=await _rows(connection, _REMINDERS, values),
            quota=await read_quota(connection, now),
            settings=await read_settings(connection),
        )


async def _rows(connection: Connection, query: str, values: dict[str, Any]) -> list[Any]:
    # Not prepared: the best plan for a day is not the best for three months.
    cursor = await connection.cursor(row_factory=namedtuple_row).execute(query, values, prepare=False)
    return await cursor.fetchall()


@dataclass(frozen=True)
class Bar:
    """This is one bar of a chart."""

    label: str
    value: float
    detail: str
    inner: float = 0  # a second, smaller figure drawn over the first


@dataclass(frozen=True)
class Chart:
    """This is one bar chart on the admin page."""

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
