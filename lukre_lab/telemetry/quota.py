"""Counts Langfuse units against the month's budget, and lowers the sample rate as it runs out."""

import calendar
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal

from lukre_lab.telemetry import sampling
from lukre_lab.telemetry.context import Connection, Context
from lukre_lab.telemetry.settings import Settings, read_settings

RATE_STEPS = 1000  # the guarded rate is rounded down to a thousandth


@dataclass(frozen=True)
class Quota:
    used: int
    budget: int
    projected: int  # still to come this month, at the daily average so far
    configured_rate: Decimal
    effective_rate: Decimal

    @property
    def remaining(self) -> int:
        return max(0, self.budget - self.used)


def quota_of(settings: Settings, used: int, today: date) -> Quota:
    budget, rate = settings.monthly_units, settings.sample_rate
    days_left = calendar.monthrange(today.year, today.month)[1] - today.day + 1
    if used >= budget:
        rate = Decimal(0)
    elif used and used >= budget * settings.guard_fraction:
        # Remaining over projected, in whole numbers so that nothing rounds up on the way.
        steps = RATE_STEPS * (budget - used) * today.day // (used * days_left)
        rate = min(rate, Decimal(steps) / RATE_STEPS)
    return Quota(used, budget, used * days_left // today.day, settings.sample_rate, rate)


async def read_quota(connection: Connection, now: datetime) -> Quota:
    today = now.astimezone(UTC).date()
    cursor = await connection.execute(
        "select coalesce(sum(units), 0) from telemetry.units where day >= %s", [today.replace(day=1)]
    )
    [(used,)] = await cursor.fetchall()
    return quota_of(await read_settings(connection), int(used), today)


async def count_units(connection: Connection, day: date, units: int) -> None:
    """`day` is in UTC. A negative count gives back units that Langfuse did not take."""
    await connection.execute(
        "insert into telemetry.units as counted values (%s, %s)"
        " on conflict (day) do update set units = counted.units + excluded.units",
        [day, units],
    )


async def apply_quota(context: Context) -> None:
    now = context.now()
    async with context.as_operator() as connection:
        quota = await read_quota(connection, now)
        await sampling.set_rate(connection, quota.effective_rate, now)
