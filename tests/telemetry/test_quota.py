from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from lukre_lab.telemetry.export.job import expire_spool, export_once
from lukre_lab.telemetry.quota import Settings, apply_quota, count_units, quota_of, read_quota, write_settings
from tests.support.langfuse_server import stand_in_langfuse
from tests.support.spooled_turns import KEY, MEMBERS, destination_of, spool


@pytest.mark.parametrize(
    ("configured", "used", "day", "rate"),
    [
        ("0.8", 0, 1, "0.8"),
        ("0.8", 499, 1, "0.8"),
        ("0.8", 500, 10, "0.476"),  # 500 left, and 50 a day for 21 days
        ("0.3", 500, 10, "0.3"),
        ("1", 600, 10, "0.317"),
        ("1", 990, 30, "0.303"),  # the last day is still a day left
        ("1", 1000, 30, "0"),
        ("1", 1200, 30, "0"),
    ],
)
def test_the_guarded_rate(configured, used, day, rate):
    settings = Settings(sample_rate=configured, monthly_units=1000)
    assert quota_of(settings, used, date(2026, 4, day)).effective_rate == Decimal(rate)


def test_limits_of_zero():
    assert quota_of(Settings(monthly_units=0), 0, date(2026, 4, 1)).effective_rate == 0
    assert quota_of(Settings(guard_fraction=0), 0, date(2026, 4, 1)).effective_rate == 1


@pytest.mark.anyio
async def test_a_new_month_in_utc_restores_the_rate(ledger, context):
    async with context.as_operator() as connection:
        await count_units(connection, date(2026, 3, 1), 40_000)
    for ledger.now in (datetime(2026, 3, 31, 23, 59, tzinfo=UTC), datetime(2026, 4, 1, tzinfo=UTC)):
        await apply_quota(context)
    assert ledger.sql("select rate from telemetry.rates order by since") == [(0,), (1,)]


@pytest.mark.anyio
@pytest.mark.parametrize(
    "turns_by_day",
    [[6] * 30, [1] * 9 + [30] + [1] * 9 + [60] + [1] * 9 + [60], [150] + [2] * 29],
    ids=["steady", "bursty", "first-day flood"],
)
async def test_a_simulated_month_uses_its_budget_and_no_more(ledger, context, turns_by_day):
    ledger.add_household(MEMBERS)
    async with context.as_operator() as connection:
        await write_settings(connection, Settings(monthly_units=402))
    with stand_in_langfuse() as langfuse:
        for day, turns in enumerate(turns_by_day):
            ledger.now = datetime(2026, 4, 1, 12, tzinfo=UTC) + timedelta(days=day)
            await apply_quota(context)
            await spool(context, turns, f"day{day}-")
            await export_once(context, destination_of(langfuse), KEY, 30)
            await expire_spool(context)
        rows = langfuse.observations()
    billed = len(rows) + len({row["traceId"] for row in rows})
    assert 360 <= billed <= 402
    async with context.as_operator() as connection:
        assert (await read_quota(connection, ledger.now)).used == billed
