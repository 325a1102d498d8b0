"""This module applies a folder of numbered SQL files to PostgreSQL, each once and in order."""

from pathlib import Path
from typing import Any

from psycopg import Connection, sql

from lukre_lab.errors import StartupError

_LOCK = 0x6C756B7265  # one lock for all sets of migrations, since they share the ledger's schema


class Migrations:
    """These are the files `001_*.sql`, `002_*.sql`... of `folder`, recorded in the table `migrations.<name>`."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.files = sorted(folder.glob("[!.]*.sql"))
        self._ledger = sql.Identifier("migrations", name)
        for version, file in enumerate(self.files, 1):
            if not file.name.startswith(f"{version:03}_"):
                raise StartupError(f"{file}: migrations count from 001 without gaps; expected {version:03}_")

    def pending(self, connection: Connection[Any]) -> list[Path]:
        """The files that the database lacks. Refuses a database that is ahead of the folder."""
        query = sql.SQL("select coalesce(max(version), 0) from {}").format(self._ledger)
        [(version,)] = connection.execute(query).fetchall()
        if version > len(self.files):
            raise StartupError(
                f"The database's {self.name} schema is at version {version}, newer than this program's "
                f"{len(self.files)}. Upgrade lukre-lab."
            )
        return self.files[version:]

    def apply(self, connection: Connection[Any]) -> list[Path]:
        """Applies what is pending, all or nothing. The lock lasts until the outermost transaction ends."""
        with connection.transaction():
            connection.execute("select pg_advisory_xact_lock(%s)", [_LOCK])
            connection.execute("create schema if not exists migrations")
            connection.execute(
                sql.SQL(
                    "create table if not exists {} (version integer primary key, file text not null,"
                    " applied_at timestamptz not null default now())"
                ).format(self._ledger)
            )
            pending = self.pending(connection)
            record = sql.SQL("insert into {} (version, file) values (%s, %s)").format(self._ledger)
            for file in pending:
                connection.execute(file.read_bytes())
                connection.execute(record, [self.files.index(file) + 1, file.name])
        return pending

    def grant_read(self, connection: Connection[Any], role: str) -> None:
        """Lets `role` call `pending`."""
        grant = sql.SQL("grant usage on schema migrations to {role}; grant select on {ledger} to {role}")
        connection.execute(grant.format(role=sql.Identifier(role), ledger=self._ledger))
