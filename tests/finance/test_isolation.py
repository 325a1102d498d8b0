import datetime as dt
from zoneinfo import ZoneInfo

import psycopg
import pytest

TABLES = {"request_log", "households", "id_counters", "members", "recurring_bills", "transactions"}


@pytest.mark.parametrize(
    "change",
    [{"secret": "errado"}, {"secret": None}, {"sender": "000"}, {"sender": "\0"}, {"today": "ontem"}],
)
def test_a_bad_identity_is_refused(ana, change):
    ana.caller |= change
    assert ana.spend()["ok"] is False
    assert ana.stored() == []


def test_a_call_without_identity_is_refused(service):
    assert "identidade" in service.call("summarize", {})["error"]


def test_an_unknown_tool_is_an_ordinary_result(ana):
    assert "create_transaction" in ana("add_expense")["error"]


def test_the_default_clock_is_sao_paulo(ana):
    del ana.caller["today"]
    before = dt.datetime.now(ZoneInfo("America/Sao_Paulo")).date()
    ana.spend()
    assert ana.stored("date")[0][0] in {before, dt.datetime.now(ZoneInfo("America/Sao_Paulo")).date()}


def test_tools_never_reach_another_household(ana, neighbour):
    ana.spend()
    ana("create_recurring", description="Luz", amount=1, category="utilities", due_day=1)
    assert neighbour("search_transactions")["count"] == neighbour("summarize")["count"] == 0
    assert neighbour("list_recurring")["bills"] == []
    assert not neighbour("update_transaction", id=1, amount=1)["ok"]
    assert not neighbour("delete_transaction", id=1)["ok"]
    assert not neighbour("resolve_bill", target=1)["ok"]
    assert neighbour.spend()["transactions"][0]["id"] == 1
    assert ana.stored("amount::text") == [("10.00",)]


def test_row_security_confines_the_service_role(service, ana, neighbour):
    forced = "select relname, relrowsecurity and relforcerowsecurity from pg_class where relkind = 'r'"
    assert dict(service.sql(f"{forced} and relnamespace = 'public'::regnamespace")) == dict.fromkeys(TABLES, True)
    ana.spend()
    neighbour.spend()
    with psycopg.connect(service.url, autocommit=True) as connection:
        with connection.transaction():
            connection.execute("select sign_in(%s)", [ana.caller["sender"]])
            assert connection.execute("select household_id from transactions").fetchall() == [(ana.household,)]
            with pytest.raises(psycopg.errors.InsufficientPrivilege), connection.transaction():
                connection.execute("update transactions set household_id = %s, id = 9", [neighbour.household])
        for table in TABLES:
            assert connection.execute(f"select * from {table}").fetchall() == []


def test_rows_seeded_by_the_owner_share_the_counter(service, ana):
    insert = (
        "insert into transactions (household_id, id, amount, type, category, description, date)"
        " values (%s, %s, 5, 'expense', 'other', 'x', '2026-03-01') returning id"
    )
    assert [service.sql(insert, ana.household, id)[0][0] for id in (None, 7, 3, None)] == [1, 7, 3, 8]
    assert ana.spend()["transactions"][0]["id"] == 9
    assert ana("summarize")["expenses_by_member"] == {"sem membro": "20.00", "Ana": "10.00"}
