"""This module tells telemetry who belongs to each household, and reminds members of their bills."""

import datetime as dt
from collections.abc import Sequence

from lukre_lab.common.amounts import format_amount
from lukre_lab.common.masking import Member
from lukre_lab.finance.household import day_in_month, month_of
from lukre_lab.telemetry.context import Connection, Context, Directory, Job, hold_off_erasure
from lukre_lab.telemetry.mount import Telemetry
from lukre_lab.telemetry.outbox import Message, enqueue, withdraw

NOTICE_DAYS = 3
MORNING, NIGHT = dt.time(9), dt.time(21)
LONGEST_DESCRIPTION = 100

_DUE = """
    select bill.id, bill.description, bill.amount, due.date, member.id, member.phone, exists (
        select from transactions
        where bill_id = bill.id and type = 'expense' and date between due.month_start and due.month_end
    )
    from recurring_bills as bill
    join unnest(%s::integer[], %s::date[], %s::date[], %s::date[]) as due (day, date, month_start, month_end)
        on due.day = bill.due_day
    cross join members as member
"""


async def households_of(connection: Connection, senders: Sequence[str]) -> dict[str, str]:
    cursor = await connection.execute("select sender, household from households_of(%b::text[])", [list(senders)])
    return dict(await cursor.fetchall())


async def members_of(connection: Connection, household: str) -> list[Member]:
    cursor = await connection.execute("select name, phone from members_of(%s) order by id", [household])
    return [Member(name, phone) for name, phone in await cursor.fetchall()]


async def names_of(connection: Connection, households: Sequence[str]) -> dict[str, str]:
    cursor = await connection.execute("select household, name from names_of(%b::text[])", [list(households)])
    return dict(await cursor.fetchall())


DIRECTORY = Directory(households_of, members_of, names_of)


async def queue_bill_reminders(context: Context) -> int:
    """Returns how many reminders are new. A bill paid before its reminder left has it withdrawn."""
    now = context.now().astimezone(context.timezone)
    due_dates = _due_dates(now.date())
    async with context.pool.connection() as connection:
        cursor = await connection.execute("select households_with_bills_due(%s::integer[])", [list(due_dates)])
        households = [str(household) for (household,) in await cursor.fetchall()]
    queued = 0
    for household in households:
        async with context.pool.connection() as connection:
            await hold_off_erasure(connection)
            await connection.execute("select set_config('app.household', %s, true)", [household])
            queued += await _remind(connection, household, due_dates, now)
    return queued


def _due_dates(today: dt.date) -> dict[int, dt.date]:
    """The days of the month that fall due within the notice, with their dates: the 31st may be 28 February."""
    dates = ((day, day_in_month(today, day, ahead)) for ahead in (0, 1) for day in range(1, 32))
    return {day: date for day, date in dates if 0 <= (date - today).days <= NOTICE_DAYS}


async def _remind(connection: Connection, household: str, due_dates: dict[int, dt.date], now: dt.datetime) -> int:
    columns = zip(*((day, date, *month_of(date)) for day, date in due_dates.items()), strict=True)
    cursor = await connection.execute(_DUE, [list(column) for column in columns])
    queued = 0
    for bill, description, amount, due, member, phone, paid in await cursor.fetchall():
        key = f"reminder:{household}:{bill}:{due:%Y-%m}:{member}"
        if paid:
            await withdraw(connection, key)
            continue
        name = " ".join(description.split())[:LONGEST_DESCRIPTION]
        text = (
            f'Lembrete: a conta "{name}", de R$ {format_amount(amount, "pt-BR")}, vence em {due:%d/%m}. '
            "Se já pagou, é só me avisar."
        )
        message = Message(key, "reminder", text, household, phone)
        expires_at = dt.datetime.combine(due, NIGHT, now.tzinfo)
        queued += await enqueue(connection, message, now, expires_at, not_before=_waking_hour(now))
    return queued


def _waking_hour(now: dt.datetime) -> dt.datetime:
    day = now.date() + dt.timedelta(days=now.time() >= NIGHT)
    return max(now, dt.datetime.combine(day, MORNING, now.tzinfo))


def finance_telemetry(database_url: str) -> Telemetry:
    reminders = Job("bill reminders", queue_bill_reminders, every_seconds=600, deadline_seconds=300)
    return Telemetry(database_url, DIRECTORY, [reminders])
