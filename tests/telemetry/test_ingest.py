import asyncio
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from lukre_lab.common.masking import Member
from lukre_lab.telemetry.context import Job, repeat
from lukre_lab.telemetry.events import Batch
from lukre_lab.telemetry.ingest import ingest
from lukre_lab.telemetry.quota import set_rate
from tests.support.service import ANA, BRUNO, CARLA, turn_events

pytestmark = pytest.mark.anyio


async def send(context, events, **losses):
    return await ingest(context, Batch(collector="one", losses=losses, events=events))


async def change_rate(context, rate):
    async with context.as_operator() as connection:
        await set_rate(connection, Decimal(rate), context.now())


def counts(ledger):
    return [ledger.sql(f"select count(*) from telemetry.{table}")[0][0] for table in ("usage", "turns", "spool")]


async def test_usage_is_priced_and_given_to_its_household(ledger, context):
    known, other, stranger = turn_events("a")[0], turn_events("b", CARLA)[0], turn_events("c", "123")[0]
    await send(context, [known, other | {"provider": "custom"}, stranger | {"model": "our-own"}])
    cost = Decimal("0.00445")  # 1,000 at $0.25, 160,000 at $0.025 and 100 at $2 a million
    rows = ledger.sql("select household, cached_input, cost from telemetry.usage order by event_id")
    assert rows == [("1", 160_000, cost), ("2", 160_000, cost), ("", 160_000, None)]


async def test_repeats_are_ignored_also_after_export(ledger, context):
    events = turn_events("a")
    await asyncio.gather(send(context, events * 2), send(context, events[::-1]))
    assert counts(ledger) == [2, 1, 4]
    ledger.sql("delete from telemetry.spool")
    await send(context, events)
    assert counts(ledger) == [2, 1, 0]


async def test_bad_events_are_counted_and_cost_the_others_nothing(ledger, context):
    good = turn_events("a")
    good[3]["message"] = "half an emoji \ud83d and a \x00"
    deep = []
    for _ in range(300):
        deep = [deep]
    faults = [{"usage": {"output": -1}}, {"usage": {"output": 10**30}}, {"ended_at": float("nan")}, {"answer": deep}]
    bad = [None, {"kind": "other"}, *(turn_events("b")[0] | fault for fault in [*faults, {"id": "\x00"}])]
    assert await send(context, bad + good) == 7
    assert counts(ledger) == [2, 1, 4]
    assert ledger.sql("select counter, count from telemetry.losses") == [("invalid_events", 7)]


async def test_totals_become_daily_losses(ledger, context):
    for days, total in [(0, 3), (0, 5), (0, 4), (1, 5), (0, 12)]:
        ledger.now += timedelta(days=days)
        await send(context, [], dropped_events=total)
    assert ledger.sql("select day::text, count from telemetry.losses order by 1") == [
        ("2026-03-17", 5),
        ("2026-03-18", 7),
    ]


@pytest.mark.parametrize("skew", [-3600, 0, 3600])
async def test_a_change_of_rate_splits_no_turn(ledger, context, skew):
    ledger.now -= timedelta(days=1)
    await change_rate(context, "0.25")
    ledger.now += timedelta(days=1)
    turns = [turn_events(f"t{number}", at=ledger.now.timestamp() + skew) for number in range(400)]
    await send(context, [turn[0] for turn in turns])
    ledger.now += timedelta(seconds=1)
    await change_rate(context, 1)
    await send(context, [event for turn in turns for event in turn[1:]])
    sizes = ledger.sql("select count(*) from telemetry.spool group by turn_id")
    assert set(sizes) == {(4,)} and 70 < len(sizes) < 130
    assert counts(ledger)[:2] == [800, 400]


async def test_a_turn_gets_the_rate_of_its_start(ledger, context):
    await change_rate(context, 0)
    now = ledger.now.timestamp()
    await send(context, turn_events("before", at=now - 1) + turn_events("after", at=now + 1))
    assert ledger.sql("select distinct turn_id from telemetry.spool") == [("before",)]


async def test_no_text_is_kept_with_nowhere_to_export(ledger, context):
    await send(replace(context, spooling=False), turn_events("a"))
    assert counts(ledger) == [2, 1, 0]


async def test_row_security_holds(context):
    async def seen(connection, table, column="household"):
        return await (await connection.execute(f"select distinct {column} from {table}")).fetchall()

    await send(context, turn_events("a") + turn_events("b", CARLA))
    async with context.pool.connection() as connection:
        assert await seen(connection, "telemetry.usage") == []
        await connection.execute("select sign_in(%s)", [CARLA])
        assert await seen(connection, "telemetry.usage") == await seen(connection, "telemetry.spool") == [("2",)]
    async with context.as_operator() as connection:
        assert await context.directory.households_of(connection, [BRUNO, "9", CARLA]) == {BRUNO: "1", CARLA: "2"}
        members = await context.directory.members_of(connection, "1")
        assert members == [Member("Ana Souza", ANA), Member("Bruno Souza", BRUNO)]
        assert await context.directory.members_of(connection, "") == []
        assert await seen(connection, "members", "name") == []


async def test_a_job_outlives_errors_and_hangs(caplog):
    steps, finished = iter(["raise", "hang"]), asyncio.Event()

    async def run(context):
        if (step := next(steps, None)) == "raise":
            raise ValueError("Ana Souza")
        await asyncio.sleep(60 if step else 0)
        finished.set()

    task = asyncio.create_task(repeat(Job("test", run, 0.01, 0.2), None))
    await asyncio.wait_for(finished.wait(), 20)
    task.cancel()
    assert "ValueError" in caplog.text and "TimeoutError" in caplog.text and "Ana" not in caplog.text
