import asyncio
import json
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest

from lukre_lab.errors import LabError
from lukre_lab.telemetry.export.job import expire_spool, export_once
from lukre_lab.telemetry.schema import MIGRATIONS
from tests.support.langfuse_server import LOST, Hang, RateLimited, stand_in_langfuse
from tests.support.spooled_turns import KEY, MEMBERS, UNITS, destination_of, leaks, post, spool, turn_events

pytestmark = pytest.mark.anyio


@pytest.fixture
def langfuse():
    with stand_in_langfuse() as server:
        yield server


@pytest.fixture
def export(ledger, context, langfuse):
    ledger.add_household(MEMBERS)

    async def run(after=0, deadline=30, context=context):
        ledger.now += timedelta(seconds=after)
        return await export_once(context, destination_of(langfuse), KEY, deadline)

    return run


def sent(langfuse, method="POST"):
    return [request.body for request in langfuse.requests if request.method == method]


def roots(langfuse):
    return [row for row in langfuse._observations.rows if row["isRootObservation"]]


def standing(ledger):
    """Turns in the spool, and units counted."""
    query = "select (select count(distinct turn_id) from telemetry.spool), coalesce(sum(units), 0) from telemetry.units"
    return ledger.sql(query)[0]


def losses(ledger):
    return dict(ledger.sql("select counter, count from telemetry.losses"))


async def test_a_turn_becomes_a_masked_trace(ledger, context, langfuse, export):
    await spool(context, 1)
    assert await export() == 1
    assert leaks(langfuse) == []
    assert standing(ledger) == (0, UNITS)
    rows = sorted(langfuse.observations(), key=lambda row: int(row["metadata"].get("sequence", -1)))
    root, first, tool, second = rows
    assert json.loads(root["input"])["content"].startswith("[NAME_1] pagou R$ 45,90 pro [NAME_3], [PHONE_3]")
    assert (root["metadata"]["member"], json.loads(root["output"])["content"]) == ("[NAME_2]", "Anotado, [NAME_2].")
    assert (root["startTime"], root["endTime"]) == ("2026-03-17T15:00:00.000Z", "2026-03-17T15:00:04.000Z")
    assert tool["name"] == "resolve_bill"
    assert "mcp__finance__resolve_bill" in first["output"]
    assert json.loads(tool["output"])["transaction"]["description"] == "Almoço com [NAME_3]"
    assert second["statusMessage"] == "[NAME_2], [PHONE_2], is over quota"
    assert (first["usageDetails"]["input"], first["usageDetails"]["input_cached_tokens"]) == (528, 167_936)
    assert first["totalCost"] == pytest.approx(float(ledger.sql("select max(cost) from telemetry.usage")[0][0]))
    [(user, session)] = {(row["userId"], row["sessionId"]) for row in rows}
    assert user.startswith("hh_")
    assert len(session) == 32


async def test_turns_that_an_earlier_release_encoded_as_json_are_masked_again_and_sent_once(
    ledger, context, langfuse, export
):
    await spool(context, 2)
    langfuse.inject("otel", 503)
    await export()
    ledger.sql('update telemetry.exports set spans = \'{"traceId": ""}\' returning id')
    ledger.sql("update telemetry.exports set batch = null, sent_at = null where id = 1")
    async with context.pool.connection() as connection:  # the service's role, to which row security applies
        await connection.execute(MIGRATIONS.files[4].read_bytes())
    assert sum([await export(after=200) for _ in range(3)]) == 2
    assert (len(roots(langfuse)), leaks(langfuse), standing(ledger)[0]) == (2, [], 0)


async def test_a_strangers_turn_is_counted_once_and_never_stored_or_sent(ledger, context, langfuse, export):
    for _ in range(2):
        await post(context, turn_events("t", ledger.now.timestamp(), sender="351912345678"))
    assert (await export(), sent(langfuse), losses(ledger)) == (0, [], {"unknown_sender_turns": 1})
    assert ledger.sql("select count(*) from telemetry.spool") == [(0,)]


@pytest.mark.parametrize("frozen", [False, True])
async def test_a_strangers_turn_that_an_earlier_release_spooled_is_not_sent(ledger, context, langfuse, export, frozen):
    await spool(context, 1)
    if frozen:
        langfuse.inject("otel", 401)
        await export()
        langfuse.requests.clear()
    for table in ("spool", "exports"):
        ledger.sql(f"update telemetry.{table} set household = ''")
    assert (await export(after=3600), sent(langfuse)) == (0, [])


@pytest.mark.parametrize("query", ["select where false", "select 1 / 0"])
async def test_a_household_without_readable_members_waits(ledger, context, langfuse, export, query):
    async def members_of(connection, household):
        return await (await connection.execute(query)).fetchall()

    await spool(context, 2)
    assert await export(context=replace(context, directory=replace(context.directory, members_of=members_of))) == 0
    assert await export() == 2


async def test_a_turn_that_never_ends_goes_marked_and_a_late_event_sends_nothing(ledger, context, langfuse, export):
    *steps, end = turn_events("t", ledger.now.timestamp())
    await post(context, steps)
    assert await export(after=600) == 0
    assert await export(after=1300) == 1
    assert roots(langfuse)[0]["metadata"]["incomplete"]
    await post(context, [end])
    assert await export() == 0
    await expire_spool(context)
    assert (len(sent(langfuse)), standing(ledger), losses(ledger)) == (1, (0, UNITS), {})


@pytest.mark.parametrize("status", [400, 401, 403, 404, 429])
async def test_a_refusal_drops_nothing_and_backs_off(ledger, context, langfuse, export, status):
    await spool(context, 3)
    langfuse.inject("otel", status, times=2)
    assert [await export(after) for after in (0, 4, 1, 9)] == [0, 0, 0, 0]
    assert (len(sent(langfuse)), standing(ledger)) == (2, (3, 0))
    assert await export(after=1) == 3
    assert standing(ledger) == (0, 3 * UNITS)


async def test_retry_after_holds_across_runs(context, langfuse, export):
    await spool(context, 1)
    langfuse.inject("otel", RateLimited(300))
    assert [await export(after) for after in (0, 299, 1)] == [0, 0, 1]


async def test_a_lost_answer_costs_one_lookup_and_no_resend(ledger, context, langfuse, export):
    await spool(context, 20)
    langfuse.inject("otel", LOST)
    assert await export() == 0
    assert standing(ledger) == (20, 20 * UNITS)
    assert await export(after=60) == 20
    assert (len(sent(langfuse)), len(sent(langfuse, "GET")), standing(ledger)) == (1, 1, (0, 20 * UNITS))


async def test_the_same_bytes_are_resent_only_after_a_lookup_that_worked(ledger, context, langfuse, export):
    await spool(context, 3)
    langfuse.inject("otel", 503)
    langfuse.inject("observations", RateLimited(60))
    await export()
    ledger.sql("update members set name = 'Outro ' || id")
    assert [await export(after) for after in (120, 59, 1, 119, 1)] == [0, 0, 0, 0, 3]
    first, second = sent(langfuse)
    assert first == second
    assert standing(ledger) == (0, 3 * UNITS)


async def test_an_outage_does_not_count_towards_the_wait(context, langfuse, export):
    await spool(context, 3)
    langfuse.hold_queue()
    langfuse.inject("otel", LOST)
    langfuse.inject("observations", 503, after=2)
    assert [await export(after) for after in (0, 10, 600, 600)] == [0, 0, 0, 0]
    langfuse.catch_up()
    assert (await export(after=120), len(sent(langfuse))) == (3, 1)


async def test_a_server_without_the_lookup_gets_a_resend(context, langfuse, export):
    await spool(context, 1)
    langfuse.legacy = True
    langfuse.inject("otel", 503)
    assert [await export(), await export(after=120)] == [0, 1]


async def test_a_bad_turn_is_dropped_alone(ledger, context, langfuse, export, caplog):
    await spool(context, 7)
    langfuse.inject("otel", 401)
    await export()
    [(bad,)] = ledger.sql("update telemetry.exports set spans = '{}' where id = 3 returning trace_id")
    assert await export(after=5) == 6
    assert (len(roots(langfuse)), standing(ledger), losses(ledger)) == (6, (0, 6 * UNITS), {"rejected_turns": 1})
    assert bad in caplog.text


async def test_a_stop_between_halves_neither_loses_nor_repeats(ledger, context, langfuse, export):
    await spool(context, 9)
    langfuse.inject("otel", 413)
    async with context.as_operator() as blocker:
        await blocker.execute("lock telemetry.spool in share mode")  # the first half's answer cannot be recorded
        job = asyncio.create_task(export())
        await asyncio.to_thread(langfuse.wait_for, lambda: roots(langfuse))
        job.cancel()
        with suppress(asyncio.CancelledError):
            await job
    assert len(roots(langfuse)) == 4
    assert [await export(), await export(after=120)] == [4, 5]
    assert len(roots(langfuse)) == len({row["traceId"] for row in roots(langfuse)}) == 9


async def test_a_hanging_server_holds_neither_the_job_nor_the_loop(ledger, context, langfuse, export):
    await spool(context, 1)
    langfuse.inject("otel", Hang(60))
    job = asyncio.create_task(export(deadline=3))
    await asyncio.to_thread(langfuse.wait_for, lambda: sent(langfuse))
    assert not job.done()
    assert await job == 0
    assert ledger.sql("select reason from telemetry.export_pause") == [("no answer: ReadTimeout",)]


async def test_two_processes_never_send_the_same_turn(ledger, context, langfuse, export):
    await spool(context, 30)
    async with ledger.context() as other:
        assert sum(await asyncio.gather(export(), export(context=other))) == 30
    assert len(roots(langfuse)) == 30


async def test_a_backlog_stops_at_the_budget_and_expires(ledger, context, langfuse, export):
    await spool(context, 5)
    ledger.sql("update telemetry.settings set value = %s", json.dumps({"monthly_units": 3 * UNITS + 1}))
    assert await export() == 3
    await expire_spool(context)
    assert standing(ledger) == (2, 3 * UNITS)
    ledger.now += timedelta(days=3, seconds=1)
    await expire_spool(context)
    assert (standing(ledger), losses(ledger)) == ((0, 3 * UNITS), {"over_budget_turns": 2})


async def test_expiry_counts_each_turn_once_and_leaves_nothing(ledger, context, export):
    await spool(context, 2)
    for _ in range(2):
        ledger.now += timedelta(days=4)
        await expire_spool(context)
        assert await export() == 0
    assert losses(ledger) == {"expired_turns": 2}
    assert ledger.sql("select 1 from telemetry.exports union all select 1 from telemetry.spool") == []


async def test_an_empty_key_is_refused(context, langfuse):
    with pytest.raises(LabError, match="secret key"):
        await export_once(context, destination_of(langfuse), "", 30)
