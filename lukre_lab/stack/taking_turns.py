"""Trials whose rows would clash take turns at one database. Each has its own contents, put in place for each call.

Tool calls take milliseconds and model calls seconds, so the trials still run side by side.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from lukre_lab.results.transcript import Rows
from lukre_lab.stack.seeding import Given
from lukre_lab.stack.snapshot import Snapshot
from lukre_lab.stack.store import Household, Store, counted_once
from lukre_lab.suite.case import Case
from lukre_lab.suite.catalog import schema_of
from lukre_lab.suite.config import Config

if TYPE_CHECKING:
    from lukre_lab.stack.postgres_store import PostgresStore


def would_clash(cases: Iterable[Case], config: Config) -> bool:
    """They would in a table that all tenants share, or in a column that is unique across tenants."""
    if any(table.shared for table in config.tables.values()):
        return True
    named: dict[str, set[str]] = {name: set() for name in config.tables}
    for case in cases:
        routes = [route for turn in case.turns for route in turn.routes]
        written: list[Mapping[str, Sequence[Iterable[str]]]] = [case.given]
        for tables in written + [each for route in routes for each in (route.created, route.updated)]:
            for name, rows in tables.items():
                named.setdefault(name, set()).update(*rows)
    for name, table in config.tables.items():
        schema, own = schema_of(config.catalog or {}, name), {config.database.tenant_column, *table.links}
        if schema and any(own.isdisjoint(key) and not named[name].isdisjoint(key) for key in schema.unique):
            return True
    return False


@dataclass
class _Contents:
    snapshot: Snapshot
    households: dict[str, Household]  # the trial's own, and its canaries
    foreign_writes: list[str] = field(default_factory=list)


class TakingTurns:
    """This store gives each trial the whole of another store's database."""

    def __init__(self, store: "PostgresStore") -> None:
        self._store, self.config = store, store.config
        self._lock = asyncio.Lock()
        self._empty: _Contents | None = None
        self._in_place: _Contents | None = None
        self._trials: dict[int, tuple[Household, _Contents]] = {}
        self._foreign_writes: list[str] = []  # of the trials that are over

    async def create(self, label: str, members: Sequence[str], given: Given, today: date) -> Household:
        async with self._lock:
            self._empty = self._empty or _Contents(await self._present(), dict(self._store.households))
            await self._put_in_place(contents := _Contents(self._empty.snapshot, dict(self._empty.households)))
            household = await self._store.create(label, members, given, today)
            for key in [key for key, (other, _) in self._trials.items() if other.idle]:
                self._foreign_writes += self._trials.pop(key)[1].foreign_writes
            self._trials[id(household)] = household, contents
            return household

    @asynccontextmanager
    async def lease(self, household: Household) -> AsyncIterator[None]:
        async with self._lock:
            await self._put_in_place(self._trials[id(household)][1])
            yield

    async def read(self, household: Household) -> Rows:
        async with self.lease(household):
            self._trials[id(household)][1].foreign_writes = await self._store.foreign_writes()
            return await self._store.read(household)

    def for_trials_side_by_side(self, cases: Sequence[Case]) -> Store:
        return self

    async def rehearse(self, case: Case) -> None:
        await self._store.rehearse(case)

    async def foreign_writes(self) -> list[str]:
        return counted_once(
            [*self._foreign_writes, *(w for _, each in self._trials.values() for w in each.foreign_writes)]
        )

    async def ungraded_writes(self) -> list[str]:
        return await self._store.ungraded_writes()

    async def take_snapshot(self) -> None:
        """Every trial starts from the same contents anyway."""

    async def restore_snapshot(self) -> None:
        pass

    async def _put_in_place(self, contents: _Contents) -> None:
        """It may be cancelled at any point, so what the database holds is read and never assumed."""
        if contents is not self._in_place:
            present = await self._present()
            if self._in_place:
                self._in_place.snapshot, self._in_place = present, None
            async with self._store.querying("put a trial's rows in place"):
                await contents.snapshot.since(present).restore(self._store.connection)
            self._in_place, self._store.households = contents, contents.households

    async def _present(self) -> Snapshot:
        async with self._store.querying("copy the database"):
            return await Snapshot.of(self._store.connection, without=self._store.watched)
