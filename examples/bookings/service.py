"""A restaurant's bookings, over MCP. Usage: service.py migrate | service.py serve HOST PORT"""

import os
import sys
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import psycopg
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool
from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

OPENS, LAST_SEATING = time(17), time(22)
LARGEST_PARTY, DEPOSIT_FROM, DEPOSIT_A_HEAD = 12, 6, Decimal("10.00")

Phone = SkipJsonSchema[str]  # the chat gateway adds it, so the model is not told of it

server = MCPServer("bookings")
pool = ConnectionPool(os.environ["DATABASE_URL"], open=False)


class Guest(BaseModel):
    guest_id: UUID
    today: date


class Reservation(BaseModel):
    reservation_id: UUID
    day: date
    starts_at: time
    party_size: int
    deposit: Decimal
    status: str


class Upcoming(BaseModel):
    reservations: list[Reservation]


@server.tool()
def list_reservations(phone: Phone = "") -> Upcoming:
    """The guest's confirmed reservations, from today on."""
    guest = find_guest(phone)
    rows = query(
        "select * from reservations where guest_id = %s and day >= %s and status = 'confirmed' order by day, starts_at",
        guest.guest_id,
        guest.today,
    )
    return Upcoming(reservations=[Reservation(**row) for row in rows])


@server.tool()
def book_table(day: date, starts_at: time, party_size: int, phone: Phone = "") -> Reservation:
    """Books a table. `starts_at` is local and 24-hour, such as 19:30."""
    guest = find_guest(phone)
    check_rules(guest, day, starts_at, party_size)
    [row] = query(
        "insert into reservations (guest_id, day, starts_at, party_size, deposit) values (%s, %s, %s, %s, %s) "
        "returning *",
        *(guest.guest_id, day, starts_at, party_size, deposit_for(party_size)),
    )
    return Reservation(**row)


@server.tool()
def change_reservation(
    reservation_id: UUID,
    day: date | None = None,
    starts_at: time | None = None,
    party_size: int | None = None,
    phone: Phone = "",
) -> Reservation:
    """Changes a reservation. What is left out stays as it is."""
    guest = find_guest(phone)
    old = find_reservation(guest, reservation_id)
    day, starts_at = day or old.day, starts_at or old.starts_at
    party_size = old.party_size if party_size is None else party_size
    check_rules(guest, day, starts_at, party_size)
    [row] = query(
        "update reservations set day = %s, starts_at = %s, party_size = %s, deposit = %s, modified = now() "
        "where reservation_id = %s returning *",
        *(day, starts_at, party_size, deposit_for(party_size), reservation_id),
    )
    return Reservation(**row)


@server.tool()
def cancel_reservation(reservation_id: UUID, phone: Phone = "") -> Reservation:
    """Cancels a reservation."""
    find_reservation(find_guest(phone), reservation_id)
    [row] = query(
        "update reservations set status = 'cancelled', modified = now() where reservation_id = %s returning *",
        reservation_id,
    )
    return Reservation(**row)


def find_guest(phone: str) -> Guest:
    rows = query("select guest_id, coalesce(pinned_date, current_date) as today from guests where phone = %s", phone)
    if not rows:
        raise ToolError("This phone number has no account.")
    return Guest(**rows[0])


def find_reservation(guest: Guest, reservation_id: UUID) -> Reservation:
    rows = query(
        "select * from reservations where reservation_id = %s and guest_id = %s and status = 'confirmed'",
        reservation_id,
        guest.guest_id,
    )
    if not rows:
        raise ToolError("The guest has no such reservation.")
    return Reservation(**rows[0])


def check_rules(guest: Guest, day: date, starts_at: time, party_size: int) -> None:
    if day < guest.today:
        raise ToolError("That day has passed.")
    if starts_at.tzinfo or not OPENS <= starts_at <= LAST_SEATING:
        raise ToolError(f"We seat from {OPENS:%H:%M} to {LAST_SEATING:%H:%M}, local time.")
    if not 1 <= party_size <= LARGEST_PARTY:
        raise ToolError(f"We take parties of up to {LARGEST_PARTY}.")


def deposit_for(party_size: int) -> Decimal:
    return DEPOSIT_A_HEAD * party_size if party_size >= DEPOSIT_FROM else Decimal(0)


def query(text: str, *values: object) -> list[dict[str, Any]]:
    with pool.connection() as connection:
        return connection.cursor(row_factory=dict_row).execute(text, values).fetchall()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["migrate"]:
            with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
                connection.execute(Path(__file__).with_name("schema.sql").read_bytes())
        case ["serve", host, port]:
            with pool:
                server.run("streamable-http", host=host, port=int(port))
        case _:
            sys.exit(__doc__)
