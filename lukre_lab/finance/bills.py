"""These are the tools for bills that come back every month."""

import re
from decimal import Decimal

from lukre_lab.finance.household import Household, Refusal, Row, day_in_month, month_of
from lukre_lab.finance.transactions import insert_transaction

_SHOWN = "id, description, amount, category, due_day"
# "a conta de luz" names the bill "Luz".
_FILLER = frozenset({"a", "o", "as", "os", "de", "da", "do", "das", "dos", "conta", "boleto"})


async def list_recurring(household: Household) -> Row:
    bills = await _bills(household)
    for bill in bills:
        del bill["folded"]
        settled_or_past = bill["paid"] or day_in_month(household.today, bill["due_day"]) < household.today
        bill["next_due"] = day_in_month(household.today, bill["due_day"], 1 if settled_or_past else 0)
    return {"bills": bills, "total": sum((bill["amount"] for bill in bills), Decimal("0.00"))}


async def create_recurring(household: Household, description: str, amount: Decimal, category: str, due_day: int) -> Row:
    [bill] = await household.rows(
        "insert into recurring_bills (household_id, description, amount, category, due_day)"
        " values (current_household(), %(description)s, %(amount)s, %(category)s, %(day)s)"
        f" returning {_SHOWN}",
        {"description": description, "amount": amount, "category": category, "day": due_day},
    )
    return {"bill": bill}


async def resolve_bill(household: Household, target: str, amount: Decimal | None = None) -> Row:
    bill = await _find(household, target)
    if bill["paid"]:
        raise Refusal(f"{bill['description']} já foi paga neste mês. Para corrigir o valor, use update_transaction.")
    payment = await insert_transaction(
        household,
        amount=amount or bill["amount"],
        type="expense",
        category=bill["category"],
        description=bill["description"],
        date=household.today,
        bill_id=bill["id"],
    )
    return {"transaction": payment}


async def _bills(household: Household) -> list[Row]:
    start, end = month_of(household.today)
    return await household.rows(
        f"""
        select {_SHOWN}, fold(description) as folded, exists (
            select from transactions
            where bill_id = recurring_bills.id and type = 'expense' and date between %(start)s and %(end)s
        ) as paid
        from recurring_bills order by due_day, id
        """,
        {"start": start, "end": end},
    )


async def _find(household: Household, target: str) -> Row:
    bills = await _bills(household)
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
