"""These are the tools that write, find and total a household's transactions."""

import datetime as dt
from decimal import Decimal

from psycopg import sql

from lukre_lab.finance.household import Household, Refusal, Row, month_of, split_monthly

MAX_ROWS = 50

_MEMBER = "(select name from members where members.id = transactions.member_id)"
_SHOWN = f"id, amount, type, category, description, date, installment, installments, {_MEMBER} as member"
_TOTALS = """
    count(*) as count,
    coalesce(sum(amount) filter (where type = 'expense'), 0.00) as expenses,
    coalesce(sum(amount) filter (where type = 'income'), 0.00) as income
"""


async def insert_transaction(household: Household, **columns: object) -> Row:
    columns |= {"household_id": household.id, "member_id": household.member_id}
    insert = sql.SQL(f"insert into transactions ({{}}) values ({{}}) returning {_SHOWN}").format(
        sql.SQL(", ").join(map(sql.Identifier, columns)), sql.SQL(", ").join(map(sql.Placeholder, columns))
    )
    [row] = await household.rows(insert, columns)
    return _compact(row)


async def create_transaction(
    household: Household,
    amount: Decimal,
    type: str,
    category: str,
    description: str,
    date: dt.date | None = None,
    installments: int = 1,
) -> Row:
    if amount * 100 < installments:
        raise Refusal(f"{amount} não dá {installments} parcelas de pelo menos 0.01. amount é o valor total.")
    parts = split_monthly(amount, installments, date or household.today)
    rows = [
        await insert_transaction(
            household,
            amount=part,
            type=type,
            category=category,
            description=description,
            date=due,
            installment=number if installments > 1 else None,
            installments=installments if installments > 1 else None,
        )
        for number, (part, due) in enumerate(parts, 1)
    ]
    return {"transactions": rows, "total": amount}


async def update_transaction(household: Household, id: int, **changes: object) -> Row:
    if not changes:
        raise Refusal("Nada a alterar: envie amount, type, category, description ou date.")
    update = sql.SQL(f"update transactions set {{}} where id = %(id)s returning {_SHOWN}").format(
        sql.SQL(", ").join(sql.Identifier(name) + sql.SQL(" = ") + sql.Placeholder(name) for name in changes)
    )
    return {"transaction": _found(await household.rows(update, {"id": id, **changes}), id)}


async def delete_transaction(household: Household, id: int) -> Row:
    rows = await household.rows(f"delete from transactions where id = %(id)s returning {_SHOWN}", {"id": id})
    return {"deleted": _found(rows, id)}


async def search_transactions(
    household: Household,
    query: str = "",
    category: str | None = None,
    start: dt.date = dt.date.min,
    end: dt.date = dt.date.max,
) -> Row:
    _require_order(start, end)
    matches = """
        from transactions
        where date between %(start)s and %(end)s
        and category = coalesce(%(category)s::text, category)
        and not exists (
            select from unnest(%(words)s::text[]) as word where strpos(fold(description), fold(word)) = 0
        )
    """
    values = {"start": start, "end": end, "category": category, "words": query.split()}
    [totals] = await household.rows(f"select {_TOTALS} {matches}", values)
    newest = f"select {_SHOWN} {matches} order by date desc, id desc limit {MAX_ROWS}"
    rows = [_compact(row) for row in await household.rows(newest, values)]
    return {**totals, **({"truncated": True} if totals["count"] > len(rows) else {}), "transactions": rows}


async def summarize(household: Household, start: dt.date | None = None, end: dt.date | None = None) -> Row:
    # A missing bound stops at a month's edge, so that instalments still to come do not count as spent.
    start = start or month_of(end or household.today)[0]
    end = end or month_of(max(start, household.today))[1]
    _require_order(start, end)
    period = {"start": start, "end": end}
    within = "from transactions where date between %(start)s and %(end)s"

    async def expenses_by(key: str) -> dict[str, Decimal]:
        grouped = f"select {key} as key, sum(amount) {within} and type = 'expense' group by 1"
        rows = await household.rows(f"{grouped} order by 2 desc, 1", period)
        return {row["key"]: row["sum"] for row in rows}

    [totals] = await household.rows(f"select {_TOTALS} {within}", period)
    return {
        **period,
        **totals,
        "balance": totals["income"] - totals["expenses"],
        "expenses_by_category": await expenses_by("category"),
        "expenses_by_member": await expenses_by(f"coalesce({_MEMBER}, 'sem membro')"),
    }


def _require_order(start: dt.date, end: dt.date) -> None:
    if start > end:
        raise Refusal(f"start ({start}) vem depois de end ({end}).")


def _found(rows: list[Row], id: int) -> Row:
    if not rows:
        raise Refusal(f"Não existe lançamento com id {id}. Ache o id com search_transactions.")
    return _compact(rows[0])


def _compact(row: Row) -> Row:
    return {name: value for name, value in row.items() if value is not None}
