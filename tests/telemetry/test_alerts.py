import asyncio
from datetime import timedelta

import pytest

from lukre_lab.telemetry.alerts import check_alerts
from tests.support.admin import add_calls, add_turns

pytestmark = pytest.mark.anyio


def texts(ledger):
    return " ".join(text for (text,) in ledger.sql("select text from telemetry.outbox"))


async def test_the_budget_alerts_at_its_fraction(ledger, context):
    ledger.sql("insert into telemetry.units values ('2026-02-28', 40000), ('2026-03-01', 31999)")
    assert await check_alerts(context) == []
    ledger.sql("insert into telemetry.units values ('2026-03-02', 1)")
    assert await check_alerts(context) == ["trace_budget"]
    assert "32,000 of this month's 40,000" in texts(ledger)


async def test_failures_need_enough_turns(ledger, context):
    add_turns(ledger, 19, failed=True, at=ledger.now - timedelta(hours=5))
    assert await check_alerts(context) == []
    add_turns(ledger)
    assert await check_alerts(context) == ["failed_turns"]
    assert "19 of 20 turns failed today" in texts(ledger)


async def test_a_good_morning_does_not_hide_a_bad_hour(ledger, context):
    add_turns(ledger, 1000, at=ledger.now - timedelta(hours=5))
    add_turns(ledger, 19)
    add_turns(ledger, 1, seconds=45, failed=True)
    assert await check_alerts(context) == []
    add_turns(ledger, 2, seconds=45, failed=True)
    assert await check_alerts(context) == ["failed_turns", "slow_replies"]
    assert "45.0 s in the last hour" in texts(ledger)


async def test_the_day_is_local_and_a_loss_makes_its_cost_a_lower_bound(ledger, context):
    add_calls(ledger, cost="50", at=ledger.now.replace(hour=2))  # 23:00 yesterday in São Paulo
    add_calls(ledger, cost="10", at=ledger.now.replace(hour=3))
    assert await check_alerts(context) == []
    add_calls(ledger, cost="0.019")
    ledger.sql("insert into telemetry.losses values ('2026-03-17', 'c', 'dropped_events', 1)")
    assert await check_alerts(context) == ["daily_cost"]
    assert "at least US$ 10.01 today" in texts(ledger)


async def test_a_costly_household_is_named_by_id(ledger, context):
    add_turns(ledger, 20)
    for household, cost in {"1": "0.50", "2": "0.10", "3": "0.10", "": "3"}.items():
        add_calls(ledger, household=household, cost=cost)
    assert await check_alerts(context) == []
    add_calls(ledger, cost="0.10")
    assert await check_alerts(context) == ["costly_household"]
    assert "Household 1 has cost US$ 0.60 today, 6.0 times the median of 3" in texts(ledger)


async def test_one_of_a_kind_a_day_across_processes_and_restarts(ledger, context):
    ledger.sql("insert into telemetry.units values ('2026-03-01', 39000)")
    async with ledger.context() as other:
        assert sorted(await asyncio.gather(check_alerts(context), check_alerts(other))) == [[], ["trace_budget"]]
    async with ledger.context() as restarted:
        ledger.now += timedelta(hours=11)
        assert await check_alerts(restarted) == []
        ledger.now += timedelta(hours=1)
        assert await check_alerts(restarted) == ["trace_budget"]
