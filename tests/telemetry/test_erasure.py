"""Erasure, retention, and a database that the first release made."""

import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import psycopg
import pytest

from lukre_lab.finance.database import migrate
from lukre_lab.finance.observed import queue_bill_reminders
from lukre_lab.telemetry.admin.overview import read_overview
from lukre_lab.telemetry.export.job import export_once
from lukre_lab.telemetry.retention import apply_retention
from tests.support.lab import Lab
from tests.support.langfuse_server import stand_in_langfuse
from tests.support.service import ANA, CARLA, Ledger, clean_environment, running_service, service_url, turn_events
from tests.support.spooled_turns import KEY, destination_of, post

pytestmark = pytest.mark.anyio
OWN_TABLES = """
    select table_schema || '.' || table_name, column_name from information_schema.columns
    where column_name in ('household', 'household_id')
"""


def rows_of(ledger, household):
    count = "select count(*) from {} where {}::text = %s"
    return {
        table: n
        for table, column in ledger.sql(OWN_TABLES)
        if (n := ledger.sql(count.format(table, column), household)[0][0])
    }


@pytest.fixture
async def langfuse(ledger, context):
    """Both households have a bill, a reminder, a trace in Langfuse and a turn in the spool."""
    at = ledger.now.timestamp() - 60
    ledger.sql("insert into recurring_bills select id, 1, 'Luz', 10, 'other', 18 from households")
    ledger.sql(
        "insert into transactions select id, 1, 10, 'expense', 'other', 'Luz', '2026-02-01', 1, null, null, 1"
        " from households"
    )
    await queue_bill_reminders(context)
    with stand_in_langfuse() as langfuse:
        await post(context, [*turn_events("a", ANA, at), *turn_events("c", CARLA, at)])
        assert await export_once(context, destination_of(langfuse), KEY, 30) == 2
        await post(context, [*turn_events("a2", ANA, at), *turn_events("c2", CARLA, at)])
        yield langfuse


def forget(ledger, *arguments, typed="", **env):
    env = clean_environment() | {"LUKRE_ADMIN_DATABASE_URL": ledger.admin_url, "LUKRE_PSEUDONYM_KEY": KEY} | env
    command = [sys.executable, "-m", "lukre_lab.finance", "forget", *arguments]
    return subprocess.run(command, env=env, input=typed, text=True, capture_output=True, check=False)


async def test_it_shows_asks_and_erases_one_household_only(ledger, langfuse, tmp_path):
    own, other = rows_of(ledger, "1"), rows_of(ledger, "2")
    assert {"telemetry.spool", "telemetry.outbox", "telemetry.exports", "public.transactions"} <= own.keys()
    lab = Lab(tmp_path, parts=())
    command = ("forget", "1", "--database-url", ledger.admin_url, "--data", tmp_path / "data")
    for typed in ("", "n\n"):
        done = lab(*command, stdin=typed, LUKRE_PSEUDONYM_KEY=KEY, **langfuse.env)
        assert (done.code, rows_of(ledger, "1")) == (1, own)
    assert "household 1, 'Casa'" in done.out and "4  unmasked events in the spool" in done.out
    assert lab(*command, stdin="y\n", LUKRE_PSEUDONYM_KEY=KEY, **langfuse.env).code == 0
    assert (rows_of(ledger, "1"), rows_of(ledger, "2")) == ({}, other)
    assert {turn for (turn,) in ledger.sql("select turn_id from telemetry.decisions")} == {"c", "c2"}
    assert [(trace,) for trace in {row["traceId"] for row in langfuse.observations()}] == ledger.sql(
        "select trace_id from telemetry.turns where trace_id is not null"
    )
    assert [forget(ledger, typed, "--yes", **langfuse.env).returncode for typed in ("1", "Casa")] == [2, 2]


async def test_traces_that_could_not_be_deleted_are_remembered(ledger, langfuse):
    assert forget(ledger, "1", "--yes").returncode == 3  # no keys
    langfuse.inject("public/traces", 403)
    assert "HTTP 403" in forget(ledger, "1", "--yes", **langfuse.env).stderr
    assert rows_of(ledger, "1") == {"telemetry.erased_traces": 1}
    assert forget(ledger, "1", "--yes", **langfuse.env).returncode == 0
    assert (rows_of(ledger, "1"), len({row["traceId"] for row in langfuse.observations()})) == ({}, 1)


async def test_a_failure_erases_nothing_and_a_plain_delete_leaves_no_message(ledger, langfuse):
    own = rows_of(ledger, "1")
    ledger.sql("create table blocker as select 1 as id; alter table blocker add foreign key (id) references households")
    assert (forget(ledger, "1", "--yes", **langfuse.env).returncode, rows_of(ledger, "1")) == (2, own)
    ledger.sql("drop table blocker; delete from households where id = 1")
    assert rows_of(ledger, "1") == {"telemetry.erased_traces": 1}


async def test_retention_is_off_by_default_keeps_the_sums_and_lets_no_repeat_count_again(ledger, context):
    old, new = (turn_events(f"t{days}", at=(ledger.now - timedelta(days, 60)).timestamp()) for days in (20, 1))
    await post(context, old + new)
    before = (await read_overview(context, 30)).total
    await apply_retention(context)
    assert ledger.sql("select count(*) from telemetry.turns") == [(2,)]
    ledger.sql("""update telemetry.settings set value = '{"keep_days": 30}'""")
    await apply_retention(context)
    assert ledger.sql("select deleted_before from telemetry.settings") == [(None,)]
    ledger.sql("""update telemetry.settings set value = '{"keep_days": 7}'""")
    await apply_retention(context)
    await post(context, old)
    assert ledger.sql("select turn_id from telemetry.turns union select turn_id from telemetry.usage") == [("t1",)]
    after = (await read_overview(context, 30)).total
    assert (after.cost, after.calls, after.turns, after.percentile(95)) == (before.cost, 4, 2, 3)


async def test_a_database_of_the_first_release_migrates_whole(database_url):
    """released.sql is a dump of what release 0.1.0 stored from tool calls, events, export and alerts."""
    with psycopg.connect(database_url) as connection:
        connection.execute(Path(__file__).with_name("released.sql").read_bytes())
    ledger = Ledger.__new__(Ledger)
    ledger.admin_url, ledger.url = database_url, service_url(database_url)
    listing = """
        select table_schema || '.' || table_name, string_agg(quote_ident(column_name), ', ')
        from information_schema.columns where table_schema in ('public', 'telemetry') group by 1
    """
    tables = dict(ledger.sql(listing))

    def contents():
        return {name: sorted(ledger.sql(f"select {columns} from {name}"), key=str) for name, columns in tables.items()}

    before = contents()
    assert sum(map(bool, before.values())) >= 15
    assert len(migrate(database_url, ledger.url)) >= 6
    assert contents() == before
    [(ledger.now,)] = ledger.sql("select max(at) from telemetry.turns")
    with stand_in_langfuse() as langfuse:
        async with ledger.context() as context:
            overview = await read_overview(context, 7)
            assert await export_once(context, destination_of(langfuse), KEY, 30) == 1
    assert (overview.total.turns, overview.total.failed_turns, overview.names) == (3, 1, {"1": "Casa", "2": "Casa"})
    with running_service(database_url) as service:
        assert '"expenses":"345.90"' in service.call("search_transactions")
    assert (forget(ledger, "1", "--yes").returncode, list(rows_of(ledger, "1"))) == (3, ["telemetry.erased_traces"])
