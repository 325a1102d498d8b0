"""Brings a database up to date and gives the service its unprivileged login."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors, sql
from psycopg.conninfo import conninfo_to_dict

from lukre_lab.common.errors import SetupError
from lukre_lab.common.migrations import Migrations

MIGRATIONS = Migrations(Path(__file__).with_name("migrations"), "finance")

_GRANTS = sql.SQL("""
    grant usage on schema public to {role};
    grant select on households, members to {role};
    grant select, insert on recurring_bills to {role};
    grant select, insert, update on id_counters to {role};
    grant select, insert, update, delete on transactions to {role};
""")


def migrate(admin_url: str, service_url: str) -> list[Path]:
    """Returns the files applied. One transaction, so a waiting service never sees half a set-up."""
    from lukre_lab.telemetry import schema as telemetry  # a service without telemetry never imports it

    login = conninfo_to_dict(service_url)
    role = str(login.get("user") or "")
    if not role:
        raise SetupError("LUKRE_DATABASE_URL names no user. Write postgresql://USER:PASSWORD@HOST/DATABASE.")
    try:
        with psycopg.connect(admin_url, autocommit=True) as connection, connection.transaction():
            applied = MIGRATIONS.apply(connection)
            _ensure_role(connection, role, str(login.get("password") or ""))
            require_row_security(connection, role)
            connection.execute(_GRANTS.format(role=sql.Identifier(role)))
            MIGRATIONS.grant_read(connection, role)
            applied += telemetry.migrate(connection, role)
    except psycopg.Error as error:
        raise SetupError(f"Could not migrate through LUKRE_ADMIN_DATABASE_URL: {error}") from error
    return applied


def require_row_security(connection: psycopg.Connection[Any], role: str) -> None:
    bypasses = "select from pg_roles where rolname = %s and (rolsuper or rolbypassrls)"
    if connection.execute(bypasses, [role]).rowcount:
        raise SetupError(
            f"The role {role} in LUKRE_DATABASE_URL bypasses row security, so households would see each "
            "other's rows. Name another user there; `migrate` creates it."
        )


def _ensure_role(connection: psycopg.Connection[Any], role: str, password: str) -> None:
    if connection.execute("select from pg_roles where rolname = %s", [role]).rowcount:
        return
    # Hashed here, so that the password cannot reach the server's log.
    hashed = connection.pgconn.encrypt_password(password.encode(), role.encode()) if password else None
    create = sql.SQL("create role {} login password {}")
    # Roles belong to the cluster: a migration of another database may be creating the same one.
    with suppress(errors.DuplicateObject, errors.UniqueViolation), connection.transaction():
        connection.execute(create.format(sql.Identifier(role), hashed.decode() if hashed else None))
