"""This module creates telemetry's tables, and grants the service the right to use them."""

from pathlib import Path
from typing import Any

from psycopg import Connection, sql

from lukre_lab.common.migrations import Migrations

MIGRATIONS = Migrations(Path(__file__).with_name("migrations"), "telemetry")

_GRANTS = sql.SQL("""
    grant usage on schema telemetry to {role};
    grant select, insert, update, delete on all tables in schema telemetry to {role};
    grant usage on all sequences in schema telemetry to {role};
""")


def migrate(connection: Connection[Any], role: str) -> list[Path]:
    """Returns the files applied. `connection` is an administrator's, and `role` is the service's login."""
    with connection.transaction():
        applied = MIGRATIONS.apply(connection)
        connection.execute(_GRANTS.format(role=sql.Identifier(role)))
        MIGRATIONS.grant_read(connection, role)
    return applied
