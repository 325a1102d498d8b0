"""The pool keeps stacks ready for trials. It resets those that cannot be shared, and replaces those that break."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from lukre_lab.concurrency import cancel_all, side_by_side, unless
from lukre_lab.errors import LabError
from lukre_lab.models.refusals import RunStopped
from lukre_lab.models.relay import Relay
from lukre_lab.progress import Progress
from lukre_lab.run.agent import Agent, RunningAgent
from lukre_lab.stack.processes import usable_cores
from lukre_lab.stack.stack import Stack, StackFailure
from lukre_lab.stack.store import Store
from lukre_lab.suite.workspace import Workspace

Result = TypeVar("Result")

STACKS_A_CORE = 2
START_ATTEMPTS = 3
WATCH_SECONDS = 0.5


@dataclass(frozen=True)
class Subject:
    """The subject of a run is the agent, with the kind of stack that it runs on."""

    workspace: Workspace
    agent: Agent
    new_stack: Callable[[Workspace], Stack]

    @property
    def trials_can_share(self) -> bool:
        config = self.workspace.config
        kept_apart = bool(config.database.tenant_column) or not config.service.uses_database
        return config.service.shared and kept_apart and not self.agent.remembers

    def install(self, progress: Progress) -> None:
        self.agent.install(progress)
        if not self.trials_can_share:
            progress.note(
                "Trials cannot share this agent, so each worker has a stack of its own, reset between trials."
            )

    @property
    def starting(self) -> str:
        return (
            f"Starting {'PostgreSQL, ' * self.workspace.config.service.uses_database}the service and {self.agent.name}"
        )


class PooledStack:
    """This is one stack with the agent running on it."""

    stack: Stack
    agent: RunningAgent

    def __init__(self, subject: Subject, relay: Relay, trials_at_once: int, foreign_writes: list[str]) -> None:
        self.config, self.relay, self.foreign_writes = subject.workspace.config, relay, foreign_writes
        self._subject, self._trials_at_once = subject, trials_at_once
        self._exits = AsyncExitStack()
        self._preparing = asyncio.Lock()
        self._running = self._used = self._broken = False

    @property
    def store(self) -> Store:
        return self.stack.store

    async def open(self) -> None:
        subject, enter = self._subject, self._exits.enter_async_context
        self.stack = await enter(subject.new_stack(subject.workspace))
        self.agent = await enter(subject.agent.start(self.stack, self.relay, self._trials_at_once))
        if not subject.trials_can_share:
            await self.store.take_snapshot()
        self._running, self._used, self._broken = True, False, False

    async def close(self) -> None:
        try:
            await self._audit()
        finally:
            self._running = False
            await self._exits.aclose()

    async def prepare(self) -> None:
        """Makes the stack fit for another trial."""
        remembers = self._subject.agent.remembers
        async with self._preparing:
            if self._used and not self._subject.trials_can_share and not remembers:
                await self._audit()
                try:
                    await self.store.restore_snapshot()
                except StackFailure:
                    self._broken = True
            if self._broken or self.stack.dead_part or (self._used and remembers):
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
        try:
            result = await unless(watcher, work)
            if stack.dead_part:
                raise stopped
            return result
        except StackFailure as failure:
            if stack is not self.stack or not self._running:
                raise StackFailure("the stack was replaced during the trial") from failure
            self._broken = True
            raise StackFailure(str(part.failure("stopped") if (part := stack.dead_part) else failure)) from failure
        finally:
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


class StackPool:
    """The pool lends its stacks to trials."""

    def __init__(self, stacks: list[PooledStack], trials_a_stack: int) -> None:
        self.info = stacks[0].agent.info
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
    subject: Subject, relay: Relay, trials_at_once: int, foreign_writes: list[str]
) -> AsyncIterator[StackPool]:
    """Writes to other households are added to `foreign_writes`, the last of them as the pool closes."""
    apart = (min(trials_at_once, STACKS_A_CORE * usable_cores()), 1)
    count, trials_a_stack = (1, trials_at_once) if subject.trials_can_share else apart
    stacks = [PooledStack(subject, relay, trials_a_stack, foreign_writes) for _ in range(count)]
    async with relay.serving(), AsyncExitStack() as exits:
        for stack in stacks:
            exits.push_async_callback(stack.close)
        await side_by_side(stacks, PooledStack.open)
        yield StackPool(stacks, trials_a_stack)
