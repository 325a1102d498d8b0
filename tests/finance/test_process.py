import asyncio
import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from mcp import Client
from psycopg.conninfo import make_conninfo

from lukre_lab.common.migrations import Migrations
from lukre_lab.errors import LabError


def test_the_official_client_lists_and_calls_the_tools(service, ana):
    async def talk():
        async with Client(f"http://127.0.0.1:{service.port}/mcp") as client:
            return await client.list_tools(), await client.call_tool("summarize", {"_caller": ana.caller})

    listing, result = asyncio.run(talk())
    schemas = {tool.name: tool.input_schema for tool in listing.tools}
    assert len(schemas) == 11
    assert schemas["create_transaction"]["required"] == ["amount", "type", "category", "description"]
    assert schemas["update_transaction"]["required"] == ["id"]
    assert "_caller" not in json.dumps(schemas)
    assert json.loads(result.content[0].text)["balance"] == "0.00"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_health_waits_for_migrate_and_a_signal_stops_the_service(unmigrated, stop):
    with unmigrated.serving() as process:
        unmigrated.wait_for_health(503)
        unmigrated.run("migrate")
        unmigrated.wait_for_health(200)
        process.send_signal(stop)
        assert process.wait(10) in (0, 130, -stop)


def test_migrations_at_once_apply_once_and_a_newer_database_is_refused(unmigrated):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(unmigrated.run, ["migrate"] * 3))
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert sum("Applied" in run.stdout for run in runs) == 1
    unmigrated.sql("insert into migrations.finance values (999, 'future.sql')")
    refused = unmigrated.run("migrate")
    assert refused.returncode == 2
    assert "newer" in refused.stderr


def test_a_role_that_bypasses_row_security_is_refused(unmigrated):
    for command in (["migrate"], ["serve", "--port", str(unmigrated.port)]):
        refused = unmigrated.run(*command, LUKRE_DATABASE_URL=unmigrated.admin_url)
        assert refused.returncode == 2
        assert "bypasses row security" in refused.stderr
        assert "Traceback" not in refused.stderr


def test_an_empty_secret_is_refused(unmigrated):
    refused = unmigrated.run("serve", "--port", str(unmigrated.port), LUKRE_IDENTITY_SECRET="")
    assert (refused.returncode, refused.stderr) == (
        2,
        "Set the environment variable LUKRE_IDENTITY_SECRET.\n",
    )


def test_a_failing_migration_applies_nothing_and_a_gap_is_refused(database_url, tmp_path):
    (tmp_path / "001_good.sql").write_text("create table good ()")
    (tmp_path / "002_bad.sql").write_text("not sql")
    with psycopg.connect(database_url, autocommit=True) as connection:
        with pytest.raises(psycopg.errors.SyntaxError):
            Migrations(tmp_path, "demo").apply(connection)
        assert connection.execute("select to_regclass('good')").fetchone() == (None,)
    (tmp_path / "004_gap.sql").touch()
    with pytest.raises(LabError, match="expected 003"):
        Migrations(tmp_path, "demo")


def test_an_owner_who_is_no_superuser_can_migrate(unmigrated):
    [(database,)] = unmigrated.sql("select current_database()")
    owner = f"owner_{database}"
    unmigrated.sql(f"create role {owner} login createrole password 'x'")
    unmigrated.sql(f"alter database {database} owner to {owner}")
    run = unmigrated.run(
        "migrate", LUKRE_ADMIN_DATABASE_URL=make_conninfo(unmigrated.admin_url, user=owner, password="x")
    )
    assert run.returncode == 0, run.stderr


def test_a_dropped_connection_costs_no_call(service, ana):
    ana.spend()
    dropped = service.sql(
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity"
        " where datname = current_database() and usename = 'finance_test' limit 1"
    )
    assert dropped == [(True,)]
    assert [ana("summarize").get("count") for _ in range(8)] == [1] * 8
