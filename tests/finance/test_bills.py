from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def ana(ana):
    for name, day in [("Luz", 20), ("Internet casa", 5), ("Internet sítio", 31), ("Gasolina", 17)]:
        assert ana("create_recurring", description=name, amount=100, category="utilities", due_day=day)["ok"]
    return ana


@pytest.mark.parametrize("target", ["a conta de LUZ", "1", 1])
def test_paying_stores_one_expense_and_leaves_the_bill(ana, service, target):
    bills = service.sql("select * from recurring_bills")
    assert ana("resolve_bill", target=target, amount="132.40")["ok"]
    assert ana.stored("amount::text, type, category, description, date::text, bill_id") == [
        ("132.40", "expense", "utilities", "Luz", "2026-03-17", 1)
    ]
    assert service.sql("select * from recurring_bills") == bills


def test_the_list_shows_what_is_paid_and_due(ana):
    ana("resolve_bill", target="luz")
    listing = ana("list_recurring")
    assert listing["total"] == "400.00"
    assert [(bill["id"], bill["paid"], bill["next_due"]) for bill in listing["bills"]] == [
        (2, False, "2026-03-05"),
        (4, False, "2026-03-17"),
        (1, True, "2026-04-20"),
        (3, False, "2026-03-31"),
    ]
    assert ([bill["id"] for bill in listing["bills"] if bill.get("overdue")], listing["left_to_pay"]) == ([2], "300.00")


def test_a_month_that_was_skipped_does_not_hide_either(ana):
    ana("resolve_bill", target="luz", date="2026-01-20")
    ana("resolve_bill", target="gasolina", date="2026-02-17")
    missed = {bill["id"]: bill.get("unpaid_since") for bill in ana("list_recurring")["bills"]}
    assert missed == {1: "2026-02-20", 2: None, 3: None, 4: None}
    assert "naquele mês" in ana("resolve_bill", target="luz", date="2026-01-31")["error"]


def test_a_bill_is_changed_unpaid_and_cancelled_without_losing_its_payments(ana):
    ana("resolve_bill", target="luz", date="2026-02-20")
    ana("resolve_bill", target="luz")
    assert ana("update_recurring", target="luz", amount="150", due_day=10)["bill"]["amount"] == "150.00"
    [payment] = [bill["payment_id"] for bill in ana("list_recurring")["bills"] if bill["paid"]]
    ana("delete_transaction", id=payment)
    assert [bill["id"] for bill in ana("list_recurring")["bills"] if bill.get("overdue")] == [2, 1]
    assert ana("delete_recurring", target="luz")["deleted"]["id"] == 1
    assert ana.stored("amount::text, bill_id") == [("100.00", None)]
    assert not ana("update_recurring", target="luz", amount=1)["ok"]


def test_a_bill_is_paid_once_a_month_even_by_calls_at_once(ana):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: ana("resolve_bill", target="sitio"), range(8)))
    assert sum("já foi paga" in result.get("error", "") for result in results) == 7
    ana.caller["today"] = "2026-04-01"
    ana("resolve_bill", target="sitio")
    assert ana.stored("date::text, amount::text") == [("2026-03-17", "100.00"), ("2026-04-01", "100.00")]


def test_an_unclear_target_lists_candidates_and_pays_nothing(ana):
    assert ana("resolve_bill", target="internet")["error"].endswith(
        "Opções: Internet casa (id 2); Internet sítio (id 3)."
    )
    for target in ["gás", "conta", "99"]:
        assert "Luz (id 1)" in ana("resolve_bill", target=target)["error"]
    assert ana.stored() == []
