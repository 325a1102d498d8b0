"""Counts of what telemetry lost, so that no figure is shown as more complete than it is."""

from datetime import date

from lukre_lab.telemetry.context import Connection

# These cost a trace but no usage row. Any other loss makes costs a lower bound.
TRACE_ONLY = ("expired_turns", "rejected_turns", "over_budget_turns", "unknown_sender_turns")


async def count_loss(connection: Connection, day: date, source: str, counter: str, count: int) -> None:
    if count:
        await connection.execute(
            "insert into telemetry.losses as losses values (%s, %s, %s, %s)"
            " on conflict (day, source, counter) do update set count = losses.count + excluded.count",
            [day, source, counter, count],
        )
