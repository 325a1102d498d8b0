"""This module checks the alert thresholds, and queues at most one alert of each kind a day."""

from collections.abc import Awaitable, Callable
from datetime import datetime, time, timedelta
from decimal import Decimal

from lukre_lab.common.text import counted
from lukre_lab.telemetry.context import TRACE_ONLY, Connection, Context, dollars
from lukre_lab.telemetry.outbox import Message, enqueue, expire_outbox
from lukre_lab.telemetry.quota import Settings, read_quota, read_settings

MIN_HOUSEHOLDS = 3  # of two, neither can cost twice the median
WORTH_SENDING = timedelta(days=1)

Check = Callable[[Connection, Settings, datetime], Awaitable[str | None]]


async def check_alerts(context: Context) -> list[str]:
    """Returns the kinds newly raised."""
    now, raised = context.now().astimezone(context.timezone), []
    async with context.as_operator() as connection:
        await expire_outbox(connection, now)  # also where no channel ever drains it
    for kind, check in CHECKS.items():
        key = f"alert:{kind}:{now.date()}"
        async with context.as_operator() as connection:
            if (await connection.execute("select from telemetry.outbox where key = %s", [key])).rowcount:
                continue
            text = await check(connection, await read_settings(connection), now)
            if text and await enqueue(connection, Message(key, "alert", f"Lukre: {text}"), now, now + WORTH_SENDING):
                raised.append(kind)
    return raised


async def _trace_budget(connection: Connection, settings: Settings, now: datetime) -> str | None:
    quota = await read_quota(connection, now)
    if not quota.used or quota.used < quota.budget * settings.budget_alert_fraction:
        return None
    return (
        f"{quota.used:,} of this month's {quota.budget:,} trace units are used. "
        f"The sample rate is now {quota.effective_rate:.1%}."
    )


async def _failed_turns(connection: Connection, settings: Settings, now: datetime) -> str | None:
    for period, since in _periods(now).items():
        turns, failed = await _count_turns(connection, since)
        if turns >= settings.min_turns and failed > turns * settings.max_failed_share:
            return (
                f"{failed:,} of {counted(turns, 'turn')} failed {period} ({failed / turns:.1%}). "
                f"The limit is {settings.max_failed_share:.1%}."
            )
    return None


async def _slow_replies(connection: Connection, settings: Settings, now: datetime) -> str | None:
    for period, since in _periods(now).items():
        cursor = await connection.execute(
            "select count(*), percentile_disc(0.95) within group (order by seconds)"
            " from telemetry.turns where at >= %s",
            [since],
        )
        [(turns, p95)] = await cursor.fetchall()
        if turns >= settings.min_turns and Decimal(str(p95)) > settings.max_p95_seconds:
            return (
                f"p95 response time is {p95:.1f} s {period}, over {counted(turns, 'turn')}. "
                f"The limit is {settings.max_p95_seconds:f} s."
            )
    return None


async def _daily_cost(connection: Connection, settings: Settings, now: datetime) -> str | None:
    cursor = await connection.execute(
        "select coalesce(sum(cost), 0), bool_or(cost is null and not failed) from telemetry.usage where at >= %s",
        [_midnight(now)],
    )
    [(cost, unpriced)] = await cursor.fetchall()
    if cost <= settings.max_daily_cost:
        return None
    spent = dollars(cost, at_least=unpriced or await _lost_today(connection, now))
    return f"Model calls have cost {spent} today. The limit is {dollars(settings.max_daily_cost)}."


async def _costly_household(connection: Connection, settings: Settings, now: datetime) -> str | None:
    cursor = await connection.execute(
        "select household, sum(cost), bool_or(cost is null and not failed) from telemetry.usage"
        " where at >= %s and household <> '' group by 1 having sum(cost) > 0 order by 2",
        [_midnight(now)],
    )
    rows = await cursor.fetchall()
    turns, _ = await _count_turns(connection, _midnight(now))
    if len(rows) < MIN_HOUSEHOLDS or turns < settings.min_turns:
        return None
    median = (rows[len(rows) // 2][1] + rows[(len(rows) - 1) // 2][1]) / 2
    household, cost, unpriced = rows[-1]
    if cost <= median * settings.max_times_median:
        return None
    spent = dollars(cost, at_least=unpriced or await _lost_today(connection, now))
    return (
        f"Household {household} has cost {spent} today, {cost / median:.1f} times the median of "
        f"{len(rows):,} households. The limit is {settings.max_times_median:f} times."
    )


def _midnight(now: datetime) -> datetime:
    return datetime.combine(now.date(), time(), now.tzinfo)


def _periods(now: datetime) -> dict[str, datetime]:
    """A good morning would hide a bad hour, and a quiet service never has enough turns in one."""
    return {"in the last hour": now - timedelta(hours=1), "today": _midnight(now)}


async def _count_turns(connection: Connection, since: datetime) -> tuple[int, int]:
    cursor = await connection.execute(
        "select count(*), count(*) filter (where failed) from telemetry.turns where at >= %s", [since]
    )
    [(turns, failed)] = await cursor.fetchall()
    return turns, failed


async def _lost_today(connection: Connection, now: datetime) -> bool:
    cursor = await connection.execute(
        "select from telemetry.losses where day >= %s and count > 0 and counter <> all(%s) limit 1",
        [now.date(), list(TRACE_ONLY)],
    )
    return cursor.rowcount > 0


CHECKS: dict[str, Check] = {
    "trace_budget": _trace_budget,
    "failed_turns": _failed_turns,
    "slow_replies": _slow_replies,
    "daily_cost": _daily_cost,
    "costly_household": _costly_household,
}
