"""This is the `Store` for PostgreSQL. It creates tenants, reads their rows and watches the idle ones."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import date
from typing import Any

import psycopg
from psycopg import sql
from pydantic import JsonValue

from lukre_lab.errors import InputError, StartupError
from lukre_lab.results.transcript import Rows, changes_between
from lukre_lab.stack.reading_catalog import identifier, read_catalog
from lukre_lab.stack.seeding import Given, Seeding, Stored, lookalikes
from lukre_lab.stack.snapshot import Connection, Snapshot
from lukre_lab.stack.stack import StackFailure
from lukre_lab.stack.store import Household, RowRefused, Store, counted_once, new_phones
from lukre_lab.stack.taking_turns import TakingTurns, would_clash
from lukre_lab.stack.tenant_rows import TenantRows
from lukre_lab.suite.case import TENANT, Case
from lukre_lab.suite.config import Config
from lukre_lab.suite.inference import is_ignored, tenant_key
from lukre_lab.suite.workspace import Workspace

MOST_LOOKALIKES = 50


class PostgresStore:
    """This store reaches the service's database as its superuser."""

    lease = None

    def __init__(self, connection: Connection, config: Config, phones: Iterator[str]) -> None:
        self.connection, self.config, self._rows = connection, config, TenantRows(config)
        self.households: dict[str, Household] = {}  # by tenant
        self._lock = asyncio.Lock()
        self._phones = phones
        self._unowned: dict[str, Rows] = {}
        self._column = config.database.tenant_column  # none: the whole database is one tenant's
        self._canary = f"a canary {config.tenant_noun}"
        graded = {name.removeprefix("public.") for name in config.tables}
        others = (name for name, schema in (config.catalog or {}).items() if name not in graded and not schema.is_view)
        self.watched = [name for name in others if not is_ignored(config, name)]

    async def plant_canaries(self) -> None:
        """Canaries are idle tenants, which a service that leaks would change. The first has the tables' samples."""
        samples: Given = {name: [{**t.defaults, **t.sample}] for name, t in self.config.tables.items() if t.sample}
        async with self.querying(f"set up {self._canary}"):
            self._unowned = await self._rows.by_tenant(self.connection)  # what the service's migrations put there
            try:
                await self._add_canary(samples)
            except RowRefused as refused:
                raise InputError(f"lab.toml: tables.{refused.table}.sample: {refused.cause}") from None
            self._at_first = await self._fingerprints()

    async def create(self, label: str, members: Sequence[str], given: Given, today: date) -> Household:
        async with self.querying(f"set up {label}"), self.connection.transaction():
            household, named = await self._add(label, members, given, today)
            # So that a write to the next, the last or the newest tenant lands in a canary.
            copy = lookalikes(given, self.config) if sum(map(len, given.values())) <= MOST_LOOKALIKES else {}
            copy = {} if any(table.sample for table in self.config.tables.values()) else copy
            shared = {ref: stored for ref, stored in named.items() if self.config.tables[stored.table].shared}
            await self._add_canary(copy, shared)
        return household

    def for_trials_side_by_side(self, cases: Sequence[Case]) -> Store:
        return TakingTurns(self) if would_clash(cases, self.config) else self

    async def rehearse(self, case: Case) -> None:
        async with self.querying(f"set up {case.id}"):
            sequences, households = await Snapshot.of_sequences(self.connection), dict(self.households)
            async with self.connection.transaction(force_rollback=True):
                await self._add(case.id, case.members, case.given, case.today)
            await sequences.restore(self.connection)
            self.households = households

    async def _add_canary(self, given: Given, named: Mapping[str, Stored] | None = None) -> None:
        if self._column:
            (await self._add(self._canary, self.config.members[:1], given, self.config.today, named))[0].idle = True

    async def _add(
        self, label: str, members: Sequence[str], given: Given, today: date, named: Mapping[str, Stored] | None = None
    ) -> tuple[Household, dict[str, Stored]]:
        """`named` is given for lookalikes, and holds the shared rows that they may point at."""
        settings = self.config.database
        senders = {member: next(self._phones) for member in members}
        first = {"name": members[0], "sender": senders[members[0]], "today": today}
        made = await self._value("create_tenant", settings.create_tenant, first) if settings.create_tenant else None
        tenant = "" if made is None else str(made)
        if self._column and (made is None or tenant in self.households):
            raise InputError(
                "lab.toml: database.create_tenant must return a new tenant's id each time. "
                "End it with `returning` and that column."
            )
        for name, sender in senders.items() if settings.create_member else ():
            values = {"tenant": tenant, "name": name, "sender": sender, "today": today}
            await self._value("create_member", settings.create_member, values)
        seeding = Seeding(self.connection, self.config, tenant, today)
        seeding.named |= named or {}
        await (seeding.store(given) if named is None else seeding.store_what_fits(given))
        rows = await self._rows.of_tenant(self.connection, tenant)
        refs = {ref: stored.row.get(self.config.tables[stored.table].key) for ref, stored in seeding.named.items()}
        for other in seeding.tenants if self._column else ():
            theirs, whose = await self._rows.of_tenant(self.connection, other), self.config.tenant_noun
            self.households[other] = Household(
                f"another {whose} that is given beside {label}", other, {}, {}, theirs, True
            )
        own = {} if made is None else {TENANT: self._key_of_tenant(made, rows)}
        self.households[tenant] = Household(label, tenant, senders, own | refs, rows)
        return self.households[tenant], seeding.named

    def _key_of_tenant(self, made: object, rows: Rows) -> JsonValue:
        table, column = tenant_key(self.config, self.config.catalog or {}) or ("", "")
        own = [row for row in rows.get(table, ()) if str(row[column]) == str(made)]
        return own[0][self.config.tables[table].key] if own else made if isinstance(made, int) else str(made)

    async def read(self, household: Household) -> Rows:
        async with self.querying("read the tables"):
            household.rows = await self._rows.of_tenant(self.connection, household.tenant)
        return household.rows

    async def foreign_writes(self) -> list[str]:
        """Reads everything again. An idle tenant that changed was written to by another's trial."""
        if not self._column:
            return []
        async with self.querying("read the tables"):
            now = await self._rows.by_tenant(self.connection)
        found = []
        for tenant in sorted(now.keys() | self.households.keys() | self._unowned.keys()):
            household = self.households.get(tenant)
            if household and not household.idle:
                continue
            before = self._rows.owned(household.rows) if household else self._unowned.get(tenant, {})
            if changed := changes_between(before, now.get(tenant, {}), self.config).tables:
                owner = household.label if household else f"{self.config.tenant_noun} {tenant}, which no trial made"
                found.append(f"{' and '.join(changed)} changed in {owner}")
        return counted_once(found)

    async def ungraded_writes(self) -> list[str]:
        async with self.querying("read the tables"):
            return [name for name, now in (await self._fingerprints()).items() if now != self._at_first[name]]

    async def take_snapshot(self) -> None:
        async with self.querying("copy the database"):
            self._snapshot, self._in_snapshot = await Snapshot.of(self.connection), dict(self.households)

    async def restore_snapshot(self) -> None:
        async with self.querying("reset the database"):
            await self._snapshot.restore(self.connection)
        self.households = dict(self._in_snapshot)

    async def _fingerprints(self) -> dict[str, object]:
        query = sql.SQL("select count(*), sum(hashtext(t::text)) from {} t")
        cursors = {name: await self.connection.execute(query.format(identifier(name))) for name in self.watched}
        return {name: await cursor.fetchone() for name, cursor in cursors.items()}

    async def _value(self, key: str, query: Any, values: Mapping[str, Any]) -> Any:
        try:
            cursor = await self.connection.execute(query, values)
        except psycopg.OperationalError:
            raise
        except psycopg.Error as error:
            raise InputError(f"lab.toml: database.{key} failed: {error.diag.message_primary or error}") from None
        row = await cursor.fetchone() if cursor.description else None
        return row[0] if row else None

    @asynccontextmanager
    async def querying(self, purpose: str) -> AsyncIterator[None]:
        try:
            async with self._lock:
                yield
        except psycopg.Error as error:
            if self.connection.closed or isinstance(error, psycopg.OperationalError):
                raise StackFailure("PostgreSQL stopped answering") from error
            cause = error.diag.message_primary or error
            raise InputError(f"Could not {purpose}: {cause}. Check its `given` rows, and lab.toml.") from None


@asynccontextmanager
async def open_store(
    admin_url: str, workspace: Workspace, phones: Iterator[str] | None = None
) -> AsyncIterator[PostgresStore]:
    try:
        connection = await psycopg.AsyncConnection.connect(admin_url, autocommit=True)
    except psycopg.OperationalError:
        raise StartupError("PostgreSQL stopped answering while the stack was starting.") from None
    try:
        await connection.execute("select set_config('TimeZone', %s, false)", [workspace.config.time_zone or "UTC"])
        store = PostgresStore(
            connection, workspace.knowing(await read_catalog(connection)).config, phones or new_phones()
        )
        await store.plant_canaries()
        yield store
    finally:
        await connection.close()
