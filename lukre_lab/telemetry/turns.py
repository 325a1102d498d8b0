"""This module selects turns from the ledger. An alert, a figure or a bar links to its turns by a selection."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from psycopg.rows import namedtuple_row

from lukre_lab.telemetry.context import Connection

PER_PAGE = 50
ORDERS = ("at", "seconds", "cost")
_EPOCH, _LAST = datetime.fromtimestamp(0, UTC), datetime.fromtimestamp(2**33, UTC)
_CALLS = """
    lateral (
        select count(*) as calls, coalesce(sum(cost), 0) as cost, bool_or(cost is null and not failed) as unpriced
        from telemetry.usage where turn_id = turns.turn_id and household = turns.household
    ) as calls
"""


class Selection(NamedTuple):
    """A selection is some turns, in an order."""

    since: datetime = _EPOCH
    until: datetime | None = None
    household: str | None = None  # "" stands for unknown senders
    failed: bool = False
    cause: str | None = None
    order: str = ORDERS[0]  # the largest first

    @property
    def query(self) -> str:
        own = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        return urlencode({name: v.isoformat() if isinstance(v, datetime) else v for name, v in own.items()})

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        """What cannot be read is left at its default."""
        read: dict[str, Any] = {name: query[name].replace("\0", "") for name in ("household", "cause") if name in query}
        for name in ("since", "until"):
            with suppress(ValueError, OverflowError):
                read[name] = min(max(datetime.fromisoformat(query.get(name, "")).astimezone(UTC), _EPOCH), _LAST)
        return cls(**read, failed="failed" in query, order=query["order"] if query.get("order") in ORDERS else "at")

    @property
    def _chosen(self) -> str:
        conditions = {
            "at < %(until)s": self.until,
            "household = %(household)s": self.household is not None,
            "failed": self.failed,
            "failed and coalesce(cause, '') = %(cause)s": self.cause is not None,
        }
        return " and ".join(["from telemetry.turns where at >= %(since)s", *filter(conditions.get, conditions)])

    async def counts(self, connection: Connection) -> list[Any]:
        """Returns how many turns there are of each outcome, the commonest first."""
        query = f"select failed, cause, count(*) as turns {self._chosen} group by 1, 2 order by 3 desc"
        return await rows(connection, query, self._asdict())

    async def page(self, connection: Connection, number: int) -> list[Any]:
        ordered = f"order by {self.order} desc, event_id limit {PER_PAGE} offset {(number - 1) * PER_PAGE}"
        if self.order == "cost":  # summing the period's calls at once is far quicker than turn by turn
            calls = "from telemetry.usage where at >= %(since)s - interval '1 day'"
            calls += " and at < %(until)s + interval '1 hour'" * bool(self.until)
            calls += " and household = %(household)s" * (self.household is not None)
            costs = f"(select turn_id, coalesce(sum(cost), 0) as cost {calls} group by 1) as costs"
            chosen = f"select event_id, coalesce(cost, 0) as cost from (select * {self._chosen}) as each"
            chosen += f" left join {costs} using (turn_id) {ordered}"
        else:
            chosen = f"select event_id {self._chosen} {ordered}"
        query = f"select * from telemetry.turns, {_CALLS} where event_id in (select event_id from ({chosen}) as chosen)"
        return await rows(connection, f"{query} order by {self.order} desc, event_id", self._asdict())


async def rows(connection: Connection, query: str, values: Mapping[str, Any]) -> list[Any]:
    # Not prepared: the best plan for a day is not the best for three months.
    cursor = await connection.cursor(row_factory=namedtuple_row).execute(query, values, prepare=False)
    return await cursor.fetchall()
