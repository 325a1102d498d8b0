"""This module holds what tools work with: one member's view of the database for one call, and calendar months."""

import calendar
import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from psycopg import AsyncConnection, sql

Row = dict[str, Any]


class Refusal(Exception):
    """A refusal is a tool call that cannot be done. Its text, in pt-BR, tells the model what to fix."""


@dataclass(frozen=True)
class Household:
    """This is an open transaction that row security confines to one household, so queries need no filter."""

    connection: AsyncConnection[Row]
    id: int
    member_id: int
    today: dt.date

    async def rows(self, query: str | sql.Composed, values: Mapping[str, Any] | None = None) -> list[Row]:
        cursor = await self.connection.execute(query, values)
        return await cursor.fetchall() if cursor.description else []

    async def update(self, table: str, id: int, changes: Mapping[str, object], shown: str) -> list[Row]:
        cells = (sql.Identifier(name) + sql.SQL(" = ") + sql.Placeholder(name) for name in changes)
        query = sql.SQL(f"update {table} set {{}} where id = %(id)s returning {shown}")
        return await self.rows(query.format(sql.SQL(", ").join(cells)), {"id": id, **changes})


def day_in_month(date: dt.date, day: int, months_ahead: int = 0) -> dt.date:
    """That day of `date`'s month, or of a later one; the month's last day where it is too short."""
    year, month = divmod(date.year * 12 + date.month - 1 + months_ahead, 12)
    return dt.date(year, month + 1, min(day, calendar.monthrange(year, month + 1)[1]))


def month_of(date: dt.date) -> tuple[dt.date, dt.date]:
    return day_in_month(date, 1), day_in_month(date, 31)


def split_monthly(total: Decimal, count: int, first: dt.date) -> list[tuple[Decimal, dt.date]]:
    """Instalments that sum to `total`; the earlier ones take the cents left over."""
    cents, left_over = divmod(int(total * 100), count)
    return [
        (Decimal(cents + (index < left_over)).scaleb(-2), day_in_month(first, first.day, index))
        for index in range(count)
    ]
