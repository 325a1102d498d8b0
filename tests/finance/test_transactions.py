import datetime as dt
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.finance.household import split_monthly


@pytest.mark.parametrize("amount", ["45.90", "45.9", 45.9])
def test_create_stores_one_row_dated_today(ana, amount):
    row = {"id": 1, "amount": "45.90", "type": "expense", "category": "groceries", "description": "Pão"}
    assert ana.spend(amount, "Pão", date=None, installments="") == {
        "ok": True,
        "transactions": [row | {"date": "2026-03-17", "member": "Ana"}],
        "total": "45.90",
    }
    assert ana.stored("amount, member_id, installments") == [(Decimal("45.90"), 1, None)]


def test_instalments_sum_to_the_cent_and_keep_the_day(ana):
    assert ana.spend(100, "TV", date="2026-01-31", installments=3)["total"] == "100.00"
    assert ana.stored("amount::text, date::text, installment, installments, description") == [
        ("33.34", "2026-01-31", 1, 3, "TV"),
        ("33.33", "2026-02-28", 2, 3, "TV"),
        ("33.33", "2026-03-31", 3, 3, "TV"),
    ]


@given(st.integers(120, 10**12 - 1), st.integers(1, 120), st.dates(max_value=dt.date(2200, 12, 31)))
def test_any_total_splits_evenly_over_consecutive_months(cents, count, first):
    total = Decimal(cents) / 100
    amounts, dates = zip(*split_monthly(total, count, first), strict=True)
    assert sum(amounts) == total
    assert list(amounts) == sorted(amounts, reverse=True)
    assert amounts[0] - amounts[-1] <= Decimal("0.01")
    assert [(d.year - first.year) * 12 + d.month - first.month for d in dates] == list(range(count))
    for date in dates:
        assert date.day == first.day or (date.day < first.day and (date + dt.timedelta(1)).day == 1)


BAD = {
    "amount": ["45,90", "1.500", "R$ 5", "1e3", "NaN", "٤٥", 0, -5, 1.234, 1e30, 10**40, True, [1], None],
    "date": ["17/03/2026", "2026-02-30", "9999-12-31", "20260317", 20260317],
    "description": ["a\0b", " ", "x" * 501, {"a": 1}],
    "installments": [0, 121, 1.5, True],
    "category": ["mercado"],
    "type": ["gasto"],
    "household_id": [2],
}


@pytest.mark.parametrize("name", BAD)
def test_bad_arguments_are_named_and_store_nothing(ana, name):
    for value in BAD[name]:
        result = ana.spend(**{name: value})
        assert result["ok"] is False, value
        assert name in result["error"]
    assert ana.stored() == []


def test_instalments_below_a_cent_are_refused(ana):
    assert "parcelas" in ana.spend("0.02", installments=3)["error"]


def test_update_changes_only_what_is_named(ana):
    [before] = ana.spend()["transactions"]
    assert ana("update_transaction", id=1, amount="132.40")["transaction"] == before | {"amount": "132.40"}
    assert ana.stored("amount::text, updated_at > created_at") == [("132.40", True)]
    assert "Nada a alterar" in ana("update_transaction", id=1)["error"]
    assert "id 2" in ana("update_transaction", id=2, amount=1)["error"]


def test_a_deleted_id_is_never_reused(ana):
    [row] = ana.spend()["transactions"]
    assert ana("delete_transaction", id=1) == {"ok": True, "deleted": row}
    assert ana("delete_transaction", id=1)["ok"] is False
    ana.spend()
    assert ana.stored() == [(2,)]


def test_search_ignores_accents_and_case_and_takes_text_literally(ana):
    ana.spend(description="FARMÁCIA São João", category="health", date="2026-03-01")
    ana.spend(description="farmacia 10%")

    def found(**filters):
        return [row["id"] for row in ana("search_transactions", **filters)["transactions"]]

    assert found(query="Farmácia") == [2, 1]
    assert found(query="joao farm") == found(category="health") == found(end="2026-03-01") == [1]
    assert found(query="%") == found(start="2026-03-02") == [2]
    assert found(query="' or ''='") == []
    assert "depois" in ana("search_transactions", start="2026-03-02", end="2026-03-01")["error"]


def test_search_totals_cover_the_rows_past_the_cap(ana):
    ana.spend(600, installments=60)
    result = ana("search_transactions")
    assert len(result.pop("transactions")) == 50
    totals = {"ok": True, "count": 60, "expenses": "600.00", "income": "0.00"}
    assert result == totals | {"truncated": True, "next_page": 2}
    rest = ana("search_transactions", page=2)
    assert ([row["id"] for row in rest.pop("transactions")], rest) == (list(range(10, 0, -1)), totals)


def test_summary_defaults_to_this_month(ana):
    ana.spend(90, installments=3, date="2026-02-28")
    ana.relative("Beto").spend("5.50", category="dining", date="2026-03-31")
    ana.spend(1000, type="income", category="salary", date="2026-03-01")
    assert ana("summarize") == {
        "ok": True,
        "start": "2026-03-01",
        "end": "2026-03-31",
        "count": 3,
        "expenses": "35.50",
        "income": "1000.00",
        "balance": "964.50",
        "expenses_by_category": {"groceries": "30.00", "dining": "5.50"},
        "expenses_by_member": {"Ana": "30.00", "Beto": "5.50"},
    }
    assert ana("summarize", start="2026-01-01")["expenses"] == "65.50"
    assert ana("summarize", end="2026-02-28")["balance"] == "-30.00"
