"""Kept stacks stay up from one run to the next, for commands that make many small runs."""

from contextlib import ExitStack
from typing import Self

import psycopg

from lukre_lab.stack.native import NativeStack
from lukre_lab.stack.snapshot import Snapshot
from lukre_lab.stack.stack import StackFailure
from lukre_lab.stack.store import NoStore
from lukre_lab.suite.digest import digest
from lukre_lab.suite.service_code import code_hashes
from lukre_lab.suite.workspace import Workspace


class KeptStack(NativeStack):
    """This stack outlives its run. The next run finds the tables as the migrations left them."""

    def __init__(self, workspace: Workspace, recipe: str) -> None:
        super().__init__(workspace)
        self.recipe, self.is_in_use = recipe, False
        self._processes = ExitStack()
        self._as_migrated: Snapshot | None = None
        self._has_started = self._is_open = False

    @property
    def is_fit(self) -> bool:
        return self._has_started and not (self.is_broken or self.dead_part)

    async def _reserve(self) -> None:
        self._is_open, self.store = False, NoStore(self.workspace.config)
        self._exits.callback(setattr, self, "is_in_use", False)
        if not self._has_started:
            self._reserve_addresses(self._processes)

    async def start(self) -> None:
        if self._is_open:
            return
        self.is_broken = True  # until it is open
        if not self._has_started:
            await self._start_processes()
        if self.workspace.config.uses_database:
            try:
                await self._reset()
            except psycopg.Error as error:
                raise StackFailure(f"the database could not be reset ({type(error).__name__})") from error
        await self._open_store()
        self._has_started = self._is_open = True
        self.is_broken = False

    async def _reset(self) -> None:
        """Ids and phone numbers are never used twice, so whatever a service has cached stays true."""
        async with await psycopg.AsyncConnection.connect(self._postgres.url(), autocommit=True) as connection:
            present = await Snapshot.of(connection)
            self._as_migrated = self._as_migrated or present
            await self._as_migrated.since(present).restore(connection)

    def stop(self) -> None:
        self._processes.close()


class KeptStacks:
    """This lends a stack that is already up, as long as its settings and its services' code are the same."""

    def __init__(self) -> None:
        self._stacks: list[KeptStack] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._stacks:
            self._stacks.pop().stop()

    def lend(self, workspace: Workspace) -> NativeStack:
        config = workspace.config
        if not all(server.shared for server in config.servers.values()):  # it may remember an earlier run
            return NativeStack(workspace)
        recipe = digest([config.model_dump(mode="json", include={"service", "services"}), code_hashes(workspace)])
        for stale in [s for s in self._stacks if not s.is_in_use and (s.recipe != recipe or not s.is_fit)]:
            self._stacks.remove(stale)
            stale.stop()
        if not (stack := next((stack for stack in self._stacks if not stack.is_in_use), None)):
            self._stacks.append(stack := KeptStack(workspace, recipe))
        stack.workspace, stack.is_in_use = workspace, True
        return stack
