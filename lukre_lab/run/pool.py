"""The pool keeps stacks ready for trials. It resets those that cannot be shared, and replaces those that break."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from lukre_lab.concurrency import cancel_all, side_by_side, unless
from lukre_lab.errors import LabError
from lukre_lab.models.refusals import RunStopped
from lukre_lab.models.relay import Relay, RelayAddress
from lukre_lab.progress import Progress
from lukre_lab.run.agent import Agent, Disturbed, RunningAgent
from lukre_lab.run.rehearsal import Rehearsal
from lukre_lab.stack.processes import usable_cores
from lukre_lab.stack.stack import Stack, StackFailure
from lukre_lab.stack.store import Store
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config
from lukre_lab.suite.workspace import Workspace

Result = TypeVar("Result")

STACKS_A_CORE = 2
START_ATTEMPTS = 3
WATCH_SECONDS, DRAIN_SECONDS = 0.5, 0.02


@dataclass(frozen=True)
class Subject:
    """The subject of a run is the agent, with the kind of stack that it runs on."""

    workspace: Workspace
    agent: Agent
    new_stack: Callable[[Workspace], Stack]
    relay_address: RelayAddress | None = None  # for an agent that stays up from run to run

    @property
    def trials_can_share(self) -> bool:
        config = self.workspace.config
        kept_apart = bool(config.database.tenant_column) or not config.uses_database
        return all(server.shared for server in config.servers.values()) and kept_apart and not self.agent.remembers

    def install(self, progress: Progress) -> None:
        self.agent.install(progress)
        if not self.trials_can_share:
            progress.note(
                "Trials cannot share this agent, so each worker has a stack of its own, reset between trials."
            )

    @property
    def starting(self) -> str:
        config = self.workspace.config
        services = "the service" + "s" * (len(config.servers) > 1)
        return f"Starting {'PostgreSQL, ' * config.uses_database}{services} and {self.agent.name}"


@dataclass
class Audit:
    """This holds the writes that only a look at the whole database shows. It is complete once the pool has closed."""

    foreign_writes: list[str] = field(default_factory=list)
    ungraded_writes: list[str] = field(default_factory=list)


class PooledStack:
    """This is one stack with the agent running on it."""

    stack: Stack
    agent: RunningAgent

    def __init__(
        self, subject: Subject, relay: Relay, trials_at_once: int, audit: Audit, cases: Sequence[Case]
    ) -> None:
        self.relay, self.foreign_writes, self.trials = relay, audit.foreign_writes, 0  # those in progress
        self._subject, self._trials_at_once, self._found, self._cases = subject, trials_at_once, audit, cases
        self._exits = AsyncExitStack()
        self._preparing = asyncio.Lock()
        self._running = self._used = self._broken = self._reserved = False

    @property
    def store(self) -> Store:
        return self.stack.store

    @property
    def config(self) -> Config:
        return self.stack.store.config

    async def reserve(self) -> Stack:
        if not self._reserved:
            self.stack = await self._exits.enter_async_context(self._subject.new_stack(self._subject.workspace))
            self._reserved = True
        return self.stack

    async def open(self) -> None:
        subject, stack = self._subject, await self.reserve()
        self._broken = True  # until it is open
        self.agent = await self._exits.enter_async_context(subject.agent.start(stack, self.relay, self._trials_at_once))
        if not subject.trials_can_share:
            await self.store.take_snapshot()
        else:
            stack.store = stack.store.for_trials_side_by_side(self._cases)
        self._running, self._used, self._broken = True, False, False

    async def close(self) -> None:
        try:
            await self._audit()
        finally:
            if self._broken:
                self.stack.is_broken = True
            self._running = self._reserved = self._broken = False
            await self._exits.aclose()

    async def prepare(self) -> None:
        """Makes the stack fit for another trial."""
        async with self._preparing:
            if self._used and not self._subject.trials_can_share and not self.agent.has_changed:
                await self._audit()
                try:
                    await self.store.restore_snapshot()
                except StackFailure:
                    self._broken = True
            while self.agent.has_changed and self.trials and not self._broken:  # noqa: ASYNC110
                await asyncio.sleep(DRAIN_SECONDS)  # the trial that changed it must be able to finish
            if self._broken or self.stack.dead_part or self.agent.has_changed:
                await self._replace()
            self._used = True

    async def watching(self, work: Awaitable[Result]) -> Result:
        """Raises StackFailure if any part failed meanwhile, even one that `work` seems not to have noticed."""
        stack, stopped = self.stack, StackFailure("a part of the stack stopped")

        async def watch() -> Exception:
            while not stack.dead_part:  # noqa: ASYNC110 - processes can only be polled
                await asyncio.sleep(WATCH_SECONDS)
            return stopped

        watcher = asyncio.create_task(watch())
        self.trials += 1
        try:
            result = await unless(watcher, work)
            if stack.dead_part:
                raise stopped
            return result
        except Disturbed:
            raise
        except StackFailure as failure:
            if stack is not self.stack or not self._running:
                raise StackFailure("the stack was replaced during the trial") from failure
            self._broken = True
            raise StackFailure(str(part.failure("stopped") if (part := stack.dead_part) else failure)) from failure
        finally:
            self.trials -= 1
            await cancel_all([watcher])

    async def _replace(self) -> None:
        failures = (LabError, StackFailure)
        attempts = AsyncRetrying(
            retry=retry_if_exception_type(failures), stop=stop_after_attempt(START_ATTEMPTS), reraise=True
        )
        try:
            async for attempt in attempts:
                await self.close()
                with attempt:
                    await self.open()
        except failures as error:
            raise RunStopped(f"the stack could not be started again: {error}") from error

    async def _audit(self) -> None:
        if self._running:
            with suppress(StackFailure):  # the database is gone, and with it what could be checked
                self.foreign_writes += await self.store.foreign_writes()
                ungraded = self._found.ungraded_writes
                ungraded += [table for table in await self.store.ungraded_writes() if table not in ungraded]


class StackPool:
    """The pool lends its stacks to trials."""

    def __init__(self, stacks: list[PooledStack], trials_a_stack: int) -> None:
        self.info, self.config = stacks[0].agent.info, stacks[0].config
        self.versions = self.info.versions | stacks[0].stack.versions
        self._places: asyncio.Queue[PooledStack] = asyncio.Queue()
        for stack in stacks * trials_a_stack:
            self._places.put_nowait(stack)
        self._trials_a_stack = trials_a_stack
        self._taking = asyncio.Lock()

    @asynccontextmanager
    async def borrow(self, *, alone: bool = False) -> AsyncIterator[PooledStack]:
        taken: list[PooledStack] = []
        try:
            async with self._taking:
                while len(taken) < (self._trials_a_stack if alone else 1):
                    taken.append(await self._places.get())
            await taken[0].prepare()
            yield taken[0]
        finally:
            for stack in taken:
                self._places.put_nowait(stack)


@asynccontextmanager
async def open_pool(
    subject: Subject, relay: Relay, trials_at_once: int, audit: Audit, cases: Sequence[Case], paths: Sequence[Path] = ()
) -> AsyncIterator[StackPool]:
    """`cases` are those that it will run, and `paths` are where they were read."""
    apart = (min(trials_at_once, STACKS_A_CORE * usable_cores()), 1)
    count, trials_a_stack = (1, trials_at_once) if subject.trials_can_share else apart
    stacks = [PooledStack(subject, relay, trials_a_stack, audit, cases) for _ in range(count)]
    async with relay.serving(subject.relay_address), AsyncExitStack() as exits:
        for stack in stacks:
            exits.push_async_callback(stack.close)
        if (rehearsal := Rehearsal(subject.workspace, cases, paths)) and (
            first := await stacks[0].reserve()
        ).starts_alone:
            await first.start()
            await rehearsal.hold(first.store)
        await side_by_side(stacks, PooledStack.open)
        if rehearsal:
            await rehearsal.hold(stacks[0].store)
        yield StackPool(stacks, trials_a_stack)
