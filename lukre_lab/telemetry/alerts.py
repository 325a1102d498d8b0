"""This module checks the alert thresholds, and queues one alert for each incident."""

import secrets
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from statistics import median
from typing import Any, NamedTuple

from lukre_lab.common.text import counted
from lukre_lab.telemetry.context import CLOCK_SKEW, TRACE_ONLY, Connection, Context, hold_off_erasure
from lukre_lab.telemetry.figures import dollars, exactly, percent, seconds, times
from lukre_lab.telemetry.outbox import Message, enqueue, expire_outbox
from lukre_lab.telemetry.quota import Settings, read_quota, read_settings
from lukre_lab.telemetry.turns import Selection

MIN_HOUSEHOLDS = 3  # of two, neither can cost twice the median
MOST_HOUSEHOLDS = 20  # that a day's alerts name
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
CALM = timedelta(minutes=15)  # an incident ends with a stretch this long in which half the limit is kept
ESCALATION = 3  # times as bad as its alert said, for an incident to alert again
BUDGET_REMINDER = timedelta(hours=12)  # at the least, and only on a later day
SLOW_SHARE = Decimal("0.05")  # of turns over the limit, at which p95 passes it


class Alert(NamedTuple):
    """An alert is a passed threshold, with the turns behind it."""

    text: str
    threshold: str
    turns: Selection
    level: Decimal = Decimal(0)


class Raised(NamedTuple):
    """This is an earlier alert."""

    at: datetime
    household: str | None
    level: Decimal


@dataclass(frozen=True)
class Check:
    """This is one check of one kind of alert."""

    connection: Connection
    kind: str
    settings: Settings
    now: datetime

    @property
    def midnight(self) -> datetime:
        return datetime.combine(self.now.date(), time(), self.now.tzinfo)

    @property
    def latest(self) -> datetime:
        """An event that is dated after this is not today's."""
        return min(self.now + CLOCK_SKEW, self.midnight + DAY)

    async def rows(self, query: str, *values: object) -> list[Any]:
        return await (await self.connection.execute(query, values)).fetchall()

    async def raised(self, threshold: str, since: datetime) -> list[Raised]:
        """The latest comes first. An alert under another threshold does not count."""
        query = """
            select created_at, household, (details ->> 'level')::numeric from telemetry.outbox
            where topic = 'alert' and created_at >= %s and details ->> 'kind' = %s and details ->> 'threshold' = %s
            order by 1 desc, 3 desc
        """
        return [Raised(*row) for row in await self.rows(query, since, self.kind, threshold)]

    async def lost_today(self) -> bool:
        query = "select from telemetry.losses where day = %s and count > 0 and counter <> all(%s) limit 1"
        return bool(await self.rows(query, self.now.date(), list(TRACE_ONLY)))


async def check_alerts(context: Context) -> list[str]:
    """Returns the kinds newly raised."""
    now, raised = context.now().astimezone(context.timezone), []
    async with context.as_operator() as connection:
        await expire_outbox(connection, now)  # also where no channel ever drains it
    for kind, alerts_of in CHECKS.items():
        async with context.as_operator() as connection:
            await connection.execute("select pg_advisory_xact_lock(hashtext('alerts'))")  # one process at a time
            await hold_off_erasure(connection)
            async for alert in alerts_of(Check(connection, kind, await read_settings(connection), now)):
                key = f"alert:{kind}:{now.date()}:{secrets.token_hex(4)}"
                details = {"kind": kind, "threshold": alert.threshold, "level": str(alert.level)}
                message = Message(key, "alert", f"Lukre: {alert.text}", alert.turns.household)
                await enqueue(connection, message, now, now + DAY, details=details | {"turns": alert.turns.query})
                raised.append(kind)
    return raised


async def _trace_budget(check: Check) -> AsyncIterator[Alert]:
    quota, fraction = await read_quota(check.connection, check.now), check.settings.budget_alert_fraction
    month = check.now.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    threshold = f"{exactly(fraction)} of {quota.budget}"
    lately = max(month, min(check.midnight, check.now - BUDGET_REMINDER + timedelta.resolution))
    if quota.used and quota.used >= quota.budget * fraction and not await check.raised(threshold, lately):
        used = f"{quota.used:,} of this month's {quota.budget:,} trace units are used."
        yield Alert(f"{used} The sample rate is now {quota.effective_rate:.1%}.", threshold, Selection(since=month))


class Turns(NamedTuple):
    """These are the figures of the turns in one period."""

    all: int
    failed: int
    p95: float


def _failed_turns(settings: Settings, turns: Turns, period: str, since: datetime) -> Alert | None:
    limit, share = settings.max_failed_share, Decimal(turns.failed) / turns.all
    text = (
        f"{turns.failed:,} of {counted(turns.all, 'turn')} failed {period} "
        f"({percent(turns.failed, turns.all, limit)}). The limit is {exactly(100 * limit)}%."
    )
    return Alert(text, exactly(limit), Selection(since=since, failed=True), share) if share > limit else None


def _slow_replies(settings: Settings, turns: Turns, period: str, since: datetime) -> Alert | None:
    limit, p95 = settings.max_p95_seconds, Decimal(str(turns.p95))
    text = (
        f"p95 response time is {seconds(turns.p95, limit)} {period}, over {counted(turns.all, 'turn')}. "
        f"The limit is {exactly(limit)} s."
    )
    return Alert(text, exactly(limit), Selection(since=since, order="seconds"), p95) if p95 > limit else None


async def _incident(
    check: Check, judge: Callable[[Settings, Turns, str, datetime], Alert | None]
) -> AsyncIterator[Alert]:
    """A good morning would hide a bad hour, and a quiet service never has enough turns in one."""
    settings, is_of_failures = check.settings, judge is _failed_turns
    threshold = exactly(settings.max_failed_share if is_of_failures else settings.max_p95_seconds)
    floor, least = check.now - DAY, Decimal(0)
    if earlier := await check.raised(threshold, check.now - DAY):
        calm = await _calm_since(check, earlier[0].at, is_of_failures=is_of_failures)
        floor = (calm or earlier[0].at) + timedelta.resolution
        least = Decimal(0) if calm else ESCALATION * earlier[0].level
    for period, start in (("in the last hour", check.now - HOUR), ("today", check.midnight)):
        [row] = await check.rows(
            "select count(*), count(*) filter (where failed), percentile_disc(0.95) within group (order by seconds)"
            " from telemetry.turns where at >= %s and at < %s",
            since := max(start, floor),
            check.latest,
        )
        named = period if since == start else f"since {since.astimezone(check.now.tzinfo):%H:%M}"
        alert = judge(settings, Turns(*row), named, since) if row[0] >= settings.min_turns else None
        if alert and alert.level >= least:
            yield alert._replace(turns=alert.turns._replace(until=check.latest))
            return


async def _calm_since(check: Check, alerted_at: datetime, *, is_of_failures: bool) -> datetime | None:
    """Returns the start of the first calm stretch after an alert, or None while its incident goes on."""
    query = """
        select date_bin(%s, at, %s), count(*) filter (where failed), count(*) filter (where seconds > %s::real),
            count(*)
        from telemetry.turns where at > %s and at < %s group by 1
    """
    rows = await check.rows(query, CALM, alerted_at, check.settings.max_p95_seconds, alerted_at, check.now)
    limit = check.settings.max_failed_share if is_of_failures else SLOW_SHARE
    bad = {start for start, failed, slow, turns in rows if 2 * (failed if is_of_failures else slow) > turns * limit}
    starts = (alerted_at + number * CALM for number in range((check.now - alerted_at) // CALM))
    return next((start for start in starts if start not in bad), None)


async def _daily_cost(check: Check) -> AsyncIterator[Alert]:
    limit, query = check.settings.max_daily_cost, f"select coalesce(sum(cost), 0), {_UNPRICED} {_TODAYS_CALLS}"
    if await check.raised(exactly(limit), check.midnight):
        return
    [(cost, unpriced)] = await check.rows(query, check.midnight, check.latest)
    if cost > limit:
        spent = dollars(cost, unpriced or await check.lost_today(), limit=limit)
        text = f"Model calls have cost {spent} today. The limit is US$ {exactly(limit)}."
        yield Alert(text, exactly(limit), Selection(check.midnight, check.midnight + DAY, order="cost"))


async def _costly_household(check: Check) -> AsyncIterator[Alert]:
    limit, today = check.settings.max_times_median, (check.midnight, check.latest)
    query = f"select household, sum(cost), {_UNPRICED} {_TODAYS_CALLS} and household <> '' group by 1"
    rows = await check.rows(f"{query} having sum(cost) > 0 order by 2 desc", *today)
    [(turns,)] = await check.rows("select count(*) from telemetry.turns where at >= %s and at < %s", *today)
    if len(rows) < MIN_HOUSEHOLDS or turns < check.settings.min_turns:
        return
    usual = median(cost for _, cost, _ in rows)
    named = {alert.household for alert in await check.raised(exactly(limit), check.midnight)}
    costly = [row for row in rows if row[1] > usual * limit and row[0] not in named]
    for household, cost, unpriced in costly[: max(MOST_HOUSEHOLDS - len(named), 0)]:
        yield Alert(
            f"Household {household} has cost {dollars(cost, unpriced or await check.lost_today())} today, "
            f"{times(cost / usual, limit)} times the median of {len(rows):,} households. "
            f"The limit is {exactly(limit)} times.",
            exactly(limit),
            Selection(check.midnight, check.midnight + DAY, household, order="cost"),
        )


_UNPRICED = "bool_or(cost is null and not failed)"
_TODAYS_CALLS = "from telemetry.usage where at >= %s and at < %s"
CHECKS: dict[str, Callable[[Check], AsyncIterator[Alert]]] = {
    "trace_budget": _trace_budget,
    "failed_turns": partial(_incident, judge=_failed_turns),
    "slow_replies": partial(_incident, judge=_slow_replies),
    "daily_cost": _daily_cost,
    "costly_household": _costly_household,
}
