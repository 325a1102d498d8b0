"""These are the tools for bills that come back every month."""

import datetime as dt
import re
from decimal import Decimal

from lukre_lab.finance.household import Household, Refusal, Row, day_in_month, month_of
from lukre_lab.finance.transactions import insert_transaction

_SHOWN = "id, description, amount, category, due_day"
# "a conta de luz" names the bill "Luz".
_FILLER = frozenset({"a", "o", "as", "os", "de", "da", "do", "das", "dos", "conta", "boleto"})


async def list_recurring(household: Household) -> Row:
    today, bills = household.today, await _bills(household, household.today)
    for bill in bills:
        del bill["folded"]
        last_paid, payment = bill.pop("last_paid"), bill.pop("payment_id")
        bill["next_due"] = day_in_month(today, bill["due_day"], 1 if bill["paid"] else 0)
        if bill["paid"]:
            bill["payment_id"] = payment
        elif bill["next_due"] < today:
            bill["overdue"] = True
        # A bill has no start date, so a skipped month shows only after an earlier payment.
        if not bill["paid"] and last_paid and last_paid < day_in_month(today, 1, -1):
            bill["unpaid_since"] = day_in_month(last_paid, bill["due_day"], 1)
    unpaid = [bill for bill in bills if not bill["paid"]]
    return {"bills": bills, "total": _total(bills), "left_to_pay": _total(unpaid)}


async def create_recurring(household: Household, description: str, amount: Decimal, category: str, due_day: int) -> Row:
    [bill] = await household.rows(
        "insert into recurring_bills (household_id, description, amount, category, due_day)"
        " values (current_household(), %(description)s, %(amount)s, %(category)s, %(day)s)"
        f" returning {_SHOWN}",
        {"description": description, "amount": amount, "category": category, "day": due_day},
    )
    return {"bill": bill}


async def update_recurring(household: Household, target: str, **changes: object) -> Row:
    if not changes:
        raise Refusal("Nada a alterar: envie description, amount, category ou due_day.")
    bill = await _find(household, target, household.today)
    [changed] = await household.update("recurring_bills", bill["id"], changes, _SHOWN)
    return {"bill": changed}


async def delete_recurring(household: Household, target: str) -> Row:
    """Its payments stay, as ordinary expenses."""
    bill = await _find(household, target, household.today)
    await household.rows("update transactions set bill_id = null where bill_id = %(id)s", bill)
    [deleted] = await household.rows(f"delete from recurring_bills where id = %(id)s returning {_SHOWN}", bill)
    return {"deleted": deleted}


async def resolve_bill(
    household: Household, target: str, amount: Decimal | None = None, date: dt.date | None = None
) -> Row:
    bill = await _find(household, target, date := date or household.today)
    if bill["paid"]:
        month = "neste mês" if month_of(date) == month_of(household.today) else "naquele mês"
        raise Refusal(f"{bill['description']} já foi paga {month}. Para corrigir o valor, use update_transaction.")
    payment = await insert_transaction(
        household,
        amount=amount or bill["amount"],
        type="expense",
        category=bill["category"],
        description=bill["description"],
        date=date,
        bill_id=bill["id"],
    )
    return {"transaction": payment}


def _total(bills: list[Row]) -> Decimal:
    return sum((bill["amount"] for bill in bills), Decimal("0.00"))


async def _bills(household: Household, day: dt.date) -> list[Row]:
    """`paid` is of the month of `day`."""
    start, end = month_of(day)
    return await household.rows(
        f"""
        select {_SHOWN}, fold(description) as folded, payment_id is not null as paid, payment_id, last_paid
        from recurring_bills, lateral (
            select min(id) filter (where date >= %(start)s) as payment_id, max(date) as last_paid from transactions
            where bill_id = recurring_bills.id and type = 'expense' and date <= %(end)s
        ) as payments
        order by due_day, id
        """,
        {"start": start, "end": end},
    )


async def _find(household: Household, target: str, day: dt.date) -> Row:
    bills = await _bills(household, day)
    if not bills:
        raise Refusal("Não há contas fixas cadastradas. Para um gasto avulso, use create_transaction.")
    [row] = await household.rows("select fold(%(target)s) as folded", {"target": target})
    matches = _matching(bills, row["folded"])
    if len(matches) == 1:
        return matches[0]
    candidates = "; ".join(f"{bill['description']} (id {bill['id']})" for bill in matches or bills)
    problem = "Mais de uma conta fixa" if matches else "Nenhuma conta fixa"
    raise Refusal(f'{problem} combina com "{target}". Opções: {candidates}.')


def _matching(bills: list[Row], target: str) -> list[Row]:
    if target.isdecimal():
        return [bill for bill in bills if bill["id"] == int(target)]
    if exact := [bill for bill in bills if bill["folded"] == target]:
        return exact
    # Whole words only: "gas" must not pay "Gasolina".
    wanted = _words(target) - _FILLER
    return [bill for bill in bills if wanted and wanted <= _words(bill["folded"])]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
