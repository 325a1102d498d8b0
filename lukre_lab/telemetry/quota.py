"""This module samples turns by the operator's settings, and lowers the rate as the Langfuse budget runs out."""

import calendar
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from lukre_lab.telemetry.context import Connection, Context

Share = Annotated[Decimal, Field(ge=0, le=1)]
# Hermes' clock may run ahead of ours, so a later change of rate can fall before a turn that is already
# under way. The first decision therefore stands.
_DECIDE = """
    insert into telemetry.decisions
    select turn_id, draw < coalesce(
        (select rate from telemetry.rates where since <= to_timestamp(started_at) order by since desc limit 1), %s
    ), %s
    from unnest(%b::text[], %b::float8[], %b::float8[]) as turn (turn_id, started_at, draw)
    order by turn_id
    on conflict do nothing
"""
RATE_STEPS = 1000  # the guarded rate is rounded down to a thousandth


class Settings(BaseModel):
    """These are the operator's settings: the sample rate, the Langfuse budget, the alert thresholds and retention."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    sample_rate: Share = Decimal(1)
    monthly_units: Annotated[int, Field(ge=0, le=10**12)] = 40_000  # of Hobby's 50,000; the rest is the lab's
    guard_fraction: Share = Decimal("0.5")
    budget_alert_fraction: Share = Decimal("0.8")
    max_failed_share: Share = Decimal("0.1")
    min_turns: Annotated[int, Field(ge=1, le=10**9)] = 20  # before a share or a percentile means anything
    max_p95_seconds: Annotated[Decimal, Field(gt=0, le=10**6)] = Decimal(20)
    max_daily_cost: Annotated[Decimal, Field(gt=0, le=10**9)] = Decimal(10)  # US dollars
    max_times_median: Annotated[Decimal, Field(gt=1, le=10**6)] = Decimal(5)
    keep_days: Annotated[int, Field(ge=0, le=36_500)] = 0  # for each turn's rows; 0 keeps them for ever


async def read_settings(connection: Connection) -> Settings:
    [(stored,)] = await (await connection.execute("select value from telemetry.settings")).fetchall()
    return Settings.model_validate(stored)


async def write_settings(connection: Connection, settings: Settings) -> None:
    await connection.execute("update telemetry.settings set value = %s", [settings.model_dump_json()])


def draw(turn_id: str) -> float:
    """Uniform in [0, 1), and the same in every process."""
    return int.from_bytes(hashlib.sha256(turn_id.encode()).digest()[:6]) / 2**48


async def set_rate(connection: Connection, rate: Decimal, now: datetime) -> None:
    """Turns that begin from `now` on are sampled at `rate`."""
    await connection.execute(
        "insert into telemetry.rates select %(now)s, %(rate)s where %(rate)s is distinct from"
        " (select rate from telemetry.rates where since <= %(now)s order by since desc limit 1)"
        " on conflict (since) do update set rate = excluded.rate",
        {"now": now, "rate": Decimal(rate)},
    )


async def sampled_turns(connection: Connection, starts: Mapping[str, float], now: datetime) -> set[str]:
    """Of the turns in `starts`, which maps each id to when it began."""
    turns = list(starts)
    configured = (await read_settings(connection)).sample_rate
    await connection.execute(_DECIDE, [configured, now, turns, list(starts.values()), list(map(draw, turns))])
    # Not prepared: a plan made while the table was small would go on reading all of it.
    query = "select turn_id from telemetry.decisions where turn_id = any(%b) and sampled"
    return {turn for (turn,) in await (await connection.execute(query, [turns], prepare=False)).fetchall()}


@dataclass(frozen=True)
class Quota:
    """The quota is this month's use of the Langfuse budget, with the sample rate that it allows."""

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
        await set_rate(connection, quota.effective_rate, now)
