"""What a tool works with: one member's view of the database, for one call."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from psycopg import AsyncConnection, sql

Row = dict[str, Any]


class Refusal(Exception):
    """A call that cannot be done. The text, in pt-BR, tells the model what to mend."""


@dataclass(frozen=True)
class Household:
    """An open transaction that row security confines to one household, so queries need no filter."""

    connection: AsyncConnection[Row]
    id: int
    member_id: int
    today: dt.date

    async def rows(self, query: str | sql.Composed, values: Mapping[str, Any] | None = None) -> list[Row]:
        cursor = await self.connection.execute(query, values)
        return await cursor.fetchall()
