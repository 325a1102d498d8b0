"""This job deletes what is no longer needed, and each turn's rows if the operator has asked for that."""

from datetime import timedelta

from lukre_lab.telemetry.context import Context
from lukre_lab.telemetry.quota import read_settings

REMEMBERED = timedelta(days=30)  # the ids by which a repeated event is kept out of the spool
ROWS_AT_ONCE = 20_000


async def apply_retention(context: Context) -> None:
    """The hourly and daily sums are never deleted."""
    now = context.now()
    async with context.as_operator() as connection:
        for table in ("decisions", "spooled"):
            await connection.execute(f"delete from telemetry.{table} where at < %s", [now - REMEMBERED])
    for table in ("usage", "turns"):
        while await _delete_some(context, table) == ROWS_AT_ONCE:
            pass


async def _delete_some(context: Context, table: str) -> int:
    async with context.as_operator() as connection:
        if not (days := (await read_settings(connection)).keep_days):
            return 0
        old = f"select event_id from telemetry.{table} where at < %s order by at limit {ROWS_AT_ONCE}"
        cursor = await connection.execute(
            f"with gone as (delete from telemetry.{table} where event_id in ({old}) returning at)"
            " update telemetry.settings"
            " set deleted_before = greatest(deleted_before, (select max(at) + interval '1 millisecond' from gone))"
            " returning (select count(*) from gone)",
            [context.now() - timedelta(days=days)],
        )
        [(deleted,)] = await cursor.fetchall()
    return int(deleted)
