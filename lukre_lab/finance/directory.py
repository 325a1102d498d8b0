"""Tells telemetry whose turn it is looking at, and whom to mask in it."""

from collections.abc import Sequence

from lukre_lab.common.masking import Member
from lukre_lab.telemetry.context import Connection, Directory


async def households_of(connection: Connection, senders: Sequence[str]) -> dict[str, str]:
    cursor = await connection.execute("select sender, household from households_of(%b::text[])", [list(senders)])
    return dict(await cursor.fetchall())


async def members_of(connection: Connection, household: str) -> list[Member]:
    cursor = await connection.execute("select name, phone from members_of(%s) order by id", [household])
    return [Member(name, phone) for name, phone in await cursor.fetchall()]


DIRECTORY = Directory(households_of, members_of)
