"""Instalment plans as a whole, requests that arrive twice, and the migration that both need."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from lukre_lab.common.migrations import Migrations
from lukre_lab.finance.database import MIGRATIONS

SHOWN = "id, amount::text, date::text, installment, installments"


@pytest.fixture
def ana(ana):
    ana.spend(300, "Sofá", installments=3, date="2026-01-31")
    ana.spend(300, "Sofá", installments=3, date="2026-01-31")
    return ana


def test_a_new_total_and_count_split_one_plan_again(ana):
    twin = ana.stored(SHOWN)[3:]
    assert ana.relative("Bruno")("update_plan", id=2, amount="400.01", installments=4)["total"] == "400.01"
    assert ana.stored(SHOWN) == [
        (1, "100.01", "2026-01-31", 1, 4),
        (2, "100.00", "2026-02-28", 2, 4),
        (3, "100.00", "2026-03-31", 3, 4),
        *twin,
        (7, "100.00", "2026-04-30", 4, 4),
    ]
    assert set(ana.stored("member_id")) == {(1,)}
    ana("update_plan", id=7, installments=1)
    assert ana.stored(SHOWN) == [(1, "400.01", "2026-01-31", None, None), *twin]
    ana("update_plan", id=1, installments=2)
    assert [row["id"] for row in ana("delete_transaction", id=8, plan="all")["deleted"]] == [1, 8]


def test_a_new_label_or_date_keeps_the_amounts(ana):
    ana("update_transaction", id=2, amount=55)
    ana("update_plan", id=1, category="housing", date="2026-02-10")
    assert ana.stored("amount::text, category, date::text")[:4] == [
        ("100.00", "housing", "2026-02-10"),
        ("55.00", "housing", "2026-03-10"),
        ("100.00", "housing", "2026-04-10"),
        ("100.00", "groceries", "2026-01-31"),
    ]


def test_cancelling_the_rest_leaves_what_was_paid(ana):
    assert ana("delete_transaction", id=2, plan="following")["total"] == "200.00"
    assert ana.stored() == [(1,), (4,), (5,), (6,)]
    assert "Só restam 1 das 3" in ana("update_plan", id=1, amount=90)["error"]
    assert not ana("update_plan", id=99, amount=90)["ok"]


def test_one_request_delivered_many_times_stores_one_row(neighbour):
    neighbour.caller["request_id"] = "first"
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: neighbour.spend(), range(6)))
    assert answers == [answers[0]] * 6
    neighbour.caller["request_id"] = "second"
    neighbour.spend()
    assert neighbour.stored() == [(1,), (2,)]
    assert [neighbour("delete_transaction", id=2)["ok"] for _ in range(2)] == [True, True]


def test_a_released_database_gains_its_plans_and_changes_nothing_else(database_url, tmp_path):
    for file in MIGRATIONS.files[:3]:
        shutil.copy(file, tmp_path)
    with psycopg.connect(database_url, autocommit=True) as admin:
        admin.execute("create role plan_owner login password 'x'")
        admin.execute(f'alter database "{admin.info.dbname}" owner to plan_owner')
        with psycopg.connect(make_conninfo(database_url, user="plan_owner", password="x"), autocommit=True) as owner:
            Migrations(tmp_path, "finance").apply(owner)
            admin.execute("insert into households (name) values ('Casa')")
            admin.execute(
                "insert into transactions (household_id, amount, type, category, description, date, installment,"
                " installments) select 1, 5, 'expense', 'other', 'x', '2026-01-01', n, 2 + n - n"
                " from unnest(array[null, 1, 2, 1, 2]) as n"
            )
            unchanged = "select to_jsonb(t) - 'plan_id' from transactions t order by id"
            before = admin.execute(unchanged).fetchall()
            MIGRATIONS.apply(owner)
        assert admin.execute(unchanged).fetchall() == before
        assert [plan for (plan,) in admin.execute("select plan_id from transactions order by id")] == [None, 2, 2, 4, 4]
