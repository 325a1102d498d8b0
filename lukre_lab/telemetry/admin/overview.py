"""This module reads what the admin page shows, mostly from the hourly and daily sums."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any

from lukre_lab.common.text import fold
from lukre_lab.telemetry.context import CLOCK_SKEW, TRACE_ONLY, Connection, Context
from lukre_lab.telemetry.quota import Quota, Settings, read_quota, read_settings
from lukre_lab.telemetry.turns import Selection, rows

HOUSEHOLDS_PER_PAGE = 15
ALERTS_SHOWN = 20
PERCENTILES = (50, 95, 99)

_STEP = "width_bucket({}, %(starts)s::timestamptz[])"  # counts from 1
_HOURS = "hour >= %(since)s and hour < %(until)s"
_USAGE = f"""
    select {_STEP.format("hour")}, sum(calls)::bigint as calls, sum(failed)::bigint as failed,
        sum(unpriced)::bigint as unpriced, sum(cost) as cost
    from telemetry.hourly_usage where {_HOURS} group by 1
"""
_TURNS = f"""
    select {_STEP.format("hour")}, seconds, sum(turns)::bigint as turns, sum(failed)::bigint as failed
    from telemetry.hourly_turns where {_HOURS} group by 1, 2
"""
_SECONDS = f"""
    select {_STEP.format("at")} as step, count(*) as turns,
        percentile_disc(array{[percent / 100 for percent in PERCENTILES]}) within group (order by seconds) as seconds
    from telemetry.turns where at >= %(since)s and at < %(end_of_hour)s group by rollup (1)
"""
_SUMS = """
    select household, sum(calls)::bigint as calls, sum(unpriced)::bigint as unpriced, sum(cost) as cost
    from telemetry.household_usage
    where hours = 24 and start >= %(first_whole)s and start < %(last_whole)s
        or hours = 1 and start >= %(since)s and start < least(%(first_whole)s, %(until)s)
        or hours = 1 and start >= greatest(%(first_whole)s, %(last_whole)s) and start < %(until)s
    group by 1
"""
_HOUSEHOLDS = f"""
    with sums as ({_SUMS})
    select *, count(*) over () as found, (select max(cost) from sums) as highest,
        (select percentile_cont(0.5) within group (order by cost)::numeric from sums where household <> '' and cost > 0)
            as median
    from sums where %(only)s::text[] is null or household = any(%(only)s)
    order by cost desc, household limit %(limit)s offset %(offset)s
"""
_LOSSES = """
    select counter, sum(count)::bigint as count, max(day) as latest, array_agg(distinct day) as days,
        counter <> all(%(trace_only)s) as lowers_costs
    from telemetry.losses where day >= %(first_day)s and count > 0 group by 1 order by 2 desc
"""
_ALERTS = f"""
    select created_at, text, state, problem, household, details ->> 'turns' as turns,
        created_at >= %(today)s as is_todays
    from telemetry.outbox where topic = 'alert' order by created_at desc, key
    limit {ALERTS_SHOWN} + (select count(*) from telemetry.outbox where topic = 'alert' and created_at >= %(today)s)
"""
_REMINDERS = """
    select state, count(*) as count, max(problem) as problem from telemetry.outbox
    where topic = 'reminder' and created_at >= %(since)s group by 1 order by 1
"""


@dataclass
class Period:
    """A period holds the calls, cost and response times of one span of time."""

    start: datetime
    end: datetime
    calls: int = 0
    failed_calls: int = 0
    unpriced: int = 0
    lost: bool = False  # events of its days
    cost: Decimal = Decimal(0)
    failed_turns: int = 0
    seconds: Counter[float] = field(default_factory=Counter)  # how many turns took that long, to two digits
    exact: dict[int, float] = field(default_factory=dict)  # its percentiles, while all its turns are kept

    @property
    def turns(self) -> int:
        return self.seconds.total()

    @property
    def at_least(self) -> bool:
        return self.lost or self.unpriced > 0

    def percentile(self, percent: int) -> float | None:
        if self.exact:
            return self.exact[percent]
        ordered, rank = sorted(self.seconds), self.turns * percent
        reached = accumulate(self.seconds[seconds] for seconds in ordered)
        return next((seconds for seconds, turns in zip(ordered, reached, strict=True) if turns * 100 >= rank), None)

    def link(self, **narrowing: Any) -> str:
        return f"/admin/turns?{Selection(self.start, self.end, **narrowing).query}"


@dataclass(frozen=True)
class Overview:
    """The overview is all the data that the admin page shows."""

    total: Period
    steps: list[Period]  # days, or the hours of one day
    households: list[Any]
    names: Mapping[str, str]
    losses: list[Any]
    alerts: list[Any]
    reminders: list[Any]
    quota: Quota
    settings: Settings


async def read_overview(context: Context, days: int, page: int = 1, search: str = "") -> Overview:
    now = context.now().astimezone(context.timezone)
    today = datetime.combine(now.date(), time(), context.timezone)
    since, tomorrow = today - timedelta(days=days - 1), today + timedelta(days=1)
    until = min(now + CLOCK_SKEW, tomorrow)  # an event that is dated later is not today's
    bounds = [since + timedelta(hours=hour) for hour in range(0, 24 * days + 1, 1 if days == 1 else 24)]
    values: dict[str, Any] = {
        "since": since,
        "until": until,
        "end_of_hour": (until - timedelta.resolution).astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        + timedelta(hours=1),
        "today": today,
        "starts": bounds[:-1],
        "first_day": since.date(),
        "first_whole": datetime.combine(since.astimezone(UTC).date() + timedelta(days=1), time(), UTC),
        "last_whole": datetime.combine(until.astimezone(UTC).date(), time(), UTC),
        "limit": HOUSEHOLDS_PER_PAGE,
        "offset": (page - 1) * HOUSEHOLDS_PER_PAGE,
        "trace_only": list(TRACE_ONLY),
    }
    total, steps = Period(since, until), [Period(start, end) for start, end in pairwise(bounds)]
    async with context.as_operator() as connection:
        await connection.execute("set local jit = off; set local work_mem = '64MB'")  # compiling would cost the most
        await _add_up(connection, values, total, steps)
        values["only"] = await _found(context, connection, values, search) if search else None
        households, alerts, losses = [await rows(connection, q, values) for q in (_HOUSEHOLDS, _ALERTS, _LOSSES)]
        lossy = {day for loss in losses if loss.lowers_costs for day in loss.days}
        for step in steps:
            step.lost = step.start.date() in lossy
        total.lost = bool(lossy)
        return Overview(
            total,
            steps,
            households,
            await names_of(context, connection, (row.household for row in (*households, *alerts))),
            losses,
            alerts,
            reminders=await rows(connection, _REMINDERS, values),
            quota=await read_quota(connection, now),
            settings=await read_settings(connection),
        )


async def _add_up(connection: Connection, values: Mapping[str, Any], total: Period, steps: list[Period]) -> None:
    for step, calls, failed, unpriced, cost in await rows(connection, _USAGE, values):
        for period in (total, steps[step - 1]):
            period.calls += calls
            period.failed_calls += failed
            period.unpriced += unpriced
            period.cost += cost
    for step, seconds, turns, failed in await rows(connection, _TURNS, values):
        for period in (total, steps[step - 1]):
            period.seconds[seconds] += turns
            period.failed_turns += failed
    for step, turns, seconds in await rows(connection, _SECONDS, values):
        if turns and (period := steps[step - 1] if step else total).turns == turns:
            period.exact = dict(zip(PERCENTILES, seconds, strict=True))


async def _found(context: Context, connection: Connection, values: Mapping[str, Any], search: str) -> list[str]:
    names = await names_of(context, connection, (row.household for row in await rows(connection, _SUMS, values)))
    return [search, *(household for household, name in names.items() if fold(search) in fold(name))]


async def names_of(context: Context, connection: Connection, households: Iterable[str | None]) -> Mapping[str, str]:
    ask, wanted = context.directory.names_of, sorted({household for household in households if household})
    return await ask(connection, wanted) if ask and wanted else {}
