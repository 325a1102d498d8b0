"""These are the tools that write, find and total a household's transactions."""

import datetime as dt
from decimal import Decimal

from psycopg import sql

from lukre_lab.finance.household import Household, Refusal, Row, day_in_month, month_of, split_monthly

MAX_ROWS = 50

_MEMBER = "(select name from members where members.id = transactions.member_id)"
_SHOWN = f"id, amount, type, category, description, date, installment, installments, {_MEMBER} as member"
_TOTALS = """
    count(*) as count,
    coalesce(sum(amount) filter (where type = 'expense'), 0.00) as expenses,
    coalesce(sum(amount) filter (where type = 'income'), 0.00) as income
"""


async def insert_transaction(household: Household, **columns: object) -> Row:
    columns = {"household_id": household.id, "member_id": household.member_id} | columns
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
    parts = _split(amount, installments, date or household.today)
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
    return {"transaction": _found(await household.update("transactions", id, changes, _SHOWN), id)}


async def delete_transaction(household: Household, id: int, plan: str | None = None) -> Row:
    if not plan:
        rows = await household.rows(f"delete from transactions where id = %(id)s returning {_SHOWN}", {"id": id})
        return {"deleted": _found(rows, id)}
    parts = await _plan_of(household, id)
    ids = [part["id"] for part in parts]
    gone = await _delete(household, ids if plan == "all" else ids[ids.index(id) :])
    return {"deleted": gone, "total": sum(row["amount"] for row in gone)}


async def update_plan(
    household: Household,
    id: int,
    amount: Decimal | None = None,
    installments: int | None = None,
    date: dt.date | None = None,
    **labels: object,
) -> Row:
    """Only a new total or number of instalments splits the plan again, so other edits to its rows are kept."""
    if not (amount or installments or date or labels):
        raise Refusal("Nada a alterar: envie amount, installments, category, description ou date.")
    parts = await _plan_of(household, id)
    first = parts[0]
    changes = [dict(labels) for _ in parts]
    if date:
        changes = [labels | {"date": day_in_month(date, date.day, (part["installment"] or 1) - 1)} for part in parts]
    if amount or installments:
        count = installments or first["installments"] or 1
        if not installments and len(parts) < count:
            raise Refusal(f"Só restam {len(parts)} das {count} parcelas. Envie também installments.")
        start = date or day_in_month(first["date"], first["date"].day, 1 - (first["installment"] or 1))
        split = _split(amount or Decimal(sum(part["amount"] for part in parts)), count, start)
        plan = {"installments": count, "plan_id": first["plan_id"] or first["id"]}
        changes = []
        for number, (share, due) in enumerate(split, 1):
            place = plan | {"installment": number} if count > 1 else dict.fromkeys([*plan, "installment"])
            keeps_date = not date and number <= len(parts) and parts[number - 1]["installment"] == number
            changes.append(labels | place | {"amount": share} | ({} if keeps_date else {"date": due}))
    await _delete(household, [part["id"] for part in parts[len(changes) :]])
    rows = [
        _compact(row)
        for part, change in zip(parts, changes, strict=False)
        for row in await household.update("transactions", part["id"], change, _SHOWN)
    ]
    inherited = {name: first[name] for name in ("type", "category", "description", "member_id")}
    rows += [await insert_transaction(household, **inherited | change) for change in changes[len(parts) :]]
    return {"transactions": rows, "total": sum(row["amount"] for row in rows)}


async def _plan_of(household: Household, id: int) -> list[Row]:
    """Returns the instalments in order. A purchase that was paid at once is a plan of one."""
    query = """
        select part.* from transactions part join transactions named on named.id = %(id)s
        where part.id = named.id or (part.plan_id, part.installments) = (named.plan_id, named.installments)
        order by part.installment
    """
    _found(parts := await household.rows(query, {"id": id}), id)
    return parts


async def _delete(household: Household, ids: list[int]) -> list[Row]:
    query = f"delete from transactions where id = any(%(ids)s) returning {_SHOWN}"
    return sorted(map(_compact, await household.rows(query, {"ids": ids})), key=lambda row: row["id"])


async def search_transactions(
    household: Household,
    query: str = "",
    category: str | None = None,
    start: dt.date = dt.date.min,
    end: dt.date = dt.date.max,
    page: int = 1,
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
    newest = f"select {_SHOWN} {matches} order by date desc, id desc limit {MAX_ROWS} offset {(page - 1) * MAX_ROWS}"
    rows = [_compact(row) for row in await household.rows(newest, values)]
    more = {"truncated": True, "next_page": page + 1} if totals["count"] > page * MAX_ROWS else {}
    return {**totals, **more, "transactions": rows}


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


def _split(total: Decimal, count: int, first: dt.date) -> list[tuple[Decimal, dt.date]]:
    if total * 100 < count:
        raise Refusal(f"{total} não dá {count} parcelas de pelo menos 0.01. amount é o valor total.")
    return split_monthly(total, count, first)


def _require_order(start: dt.date, end: dt.date) -> None:
    if start > end:
        raise Refusal(f"start ({start}) vem depois de end ({end}).")


def _found(rows: list[Row], id: int) -> Row:
    if not rows:
        raise Refusal(f"Não existe lançamento com id {id}. Ache o id com search_transactions.")
    return _compact(rows[0])


def _compact(row: Row) -> Row:
    return {name: value for name, value in row.items() if value is not None}
