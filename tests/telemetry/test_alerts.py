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


async def test_an_incident_before_midnight_alerts_once_and_the_next_one_alerts_too(ledger, context):
    ledger.now = ledger.now.replace(hour=2, minute=40)  # 23:40 in São Paulo
    add_turns(ledger, 20, seconds=45, failed=True)
    assert await check_alerts(context) == ["failed_turns", "slow_replies"]
    for _ in range(4):
        ledger.now += timedelta(minutes=10)
        add_turns(ledger, 6)
        assert await check_alerts(context) == []
    add_turns(ledger, 20, failed=True)
    assert await check_alerts(context) == ["failed_turns"]
    assert "20 of 44 turns failed since 23:40" in texts(ledger)


async def test_a_long_incident_alerts_again_only_when_far_worse_or_under_a_new_threshold(ledger, context):
    raised = []
    for _ in range(24):
        add_turns(ledger, 17)
        add_turns(ledger, 3, failed=True)
        raised += await check_alerts(context)
        ledger.now += timedelta(minutes=5)
    assert raised == ["failed_turns"]
    add_turns(ledger, 300, failed=True)
    assert (await check_alerts(context), await check_alerts(context)) == (["failed_turns"], [])
    ledger.sql("""update telemetry.settings set value = '{"max_failed_share": "0.2"}'""")
    assert (await check_alerts(context), await check_alerts(context)) == (["failed_turns"], [])


async def test_another_costly_household_and_a_new_limit_alert_the_same_day(ledger, context):
    add_turns(ledger, 20)
    for household, cost in {"1": "11", "2": "0.10", "3": "0.10", "4": "0.10", "5": "0.10"}.items():
        add_calls(ledger, household=household, cost=cost)
    assert await check_alerts(context) == ["daily_cost", "costly_household"]
    add_calls(ledger, household="2", cost="9")
    assert await check_alerts(context) == ["costly_household"]
    ledger.sql("""update telemetry.settings set value = '{"max_daily_cost": "20"}'""")
    assert (await check_alerts(context), await check_alerts(context)) == (["daily_cost"], [])


async def test_an_event_from_the_future_is_not_todays(ledger, context):
    for ahead in (timedelta(hours=2), timedelta(days=400)):
        add_turns(ledger, 30, seconds=99, failed=True, at=ledger.now + ahead)
        add_calls(ledger, cost="99", at=ledger.now + ahead)
    assert await check_alerts(context) == []
