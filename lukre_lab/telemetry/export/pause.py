"""The wait after a failure, kept in the database so that it holds across runs and processes."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from lukre_lab.telemetry.context import Connection

FIRST_SECONDS, LONGEST_SECONDS = 5, 900
LONGEST_RETRY_AFTER = 86_400


@dataclass(frozen=True)
class Pause:
    until: datetime | None
    failures: int  # in a row
    reason: str


async def read_pause(connection: Connection) -> Pause:
    [row] = await (await connection.execute("select until, failures, reason from telemetry.export_pause")).fetchall()
    return Pause(*row)


async def back_off(connection: Connection, now: datetime, reason: str, retry_after: float | None) -> float:
    """Returns the seconds to wait."""
    failures = (await read_pause(connection)).failures
    seconds = max(min(FIRST_SECONDS << min(failures, 20), LONGEST_SECONDS), min(retry_after or 0, LONGEST_RETRY_AFTER))
    await connection.execute(
        "update telemetry.export_pause set until = %s, failures = failures + 1, reason = %s",
        [now + timedelta(seconds=seconds), reason.replace("\x00", "")],
    )
    return seconds


async def end_pause(connection: Connection) -> None:
    await connection.execute(
        "update telemetry.export_pause set until = null, failures = 0, reason = '' where failures > 0"
    )
