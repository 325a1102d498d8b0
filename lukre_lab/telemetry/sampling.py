"""Which turns become traces."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from lukre_lab.telemetry.context import Connection
from lukre_lab.telemetry.settings import read_settings

# Hermes' clock may run ahead of ours, so a later change of rate can fall before a turn that is already
# under way. The first decision therefore stands.
_DECIDE = """
    insert into telemetry.decisions
    select turn_id, draw < coalesce(
        (select rate from telemetry.rates where since <= to_timestamp(started_at) order by since desc limit 1), %s
    ), %s
    from unnest(%b::text[], %b::float8[], %b::float8[]) as turn (turn_id, started_at, draw)
    order by turn_id
    on conflict do nothing
"""


def draw(turn_id: str) -> float:
    """Uniform in [0, 1), and the same in every process."""
    return int.from_bytes(hashlib.sha256(turn_id.encode()).digest()[:6]) / 2**48


async def set_rate(connection: Connection, rate: Decimal, now: datetime) -> None:
    """Turns that begin from `now` on are sampled at `rate`."""
    await connection.execute(
        "insert into telemetry.rates select %(now)s, %(rate)s where %(rate)s is distinct from"
        " (select rate from telemetry.rates where since <= %(now)s order by since desc limit 1)"
        " on conflict (since) do update set rate = excluded.rate",
        {"now": now, "rate": Decimal(rate)},
    )


async def sampled_turns(connection: Connection, starts: Mapping[str, float], now: datetime) -> set[str]:
    """Of the turns in `starts`, which maps each id to when it began."""
    turns = list(starts)
    configured = (await read_settings(connection)).sample_rate
    await connection.execute(_DECIDE, [configured, now, turns, list(starts.values()), list(map(draw, turns))])
    # Not prepared: a plan made while the table was small would go on reading all of it.
    query = "select turn_id from telemetry.decisions where turn_id = any(%b) and sampled"
    return {turn for (turn,) in await (await connection.execute(query, [turns], prepare=False)).fetchall()}
