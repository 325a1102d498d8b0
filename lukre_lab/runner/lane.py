"""One stack, kept fit for the next trial: reset where trials cannot share it, replaced when it breaks."""

import asyncio
from contextlib import AsyncExitStack, suppress

import aiohttp

from lukre_lab.common.errors import SetupError
from lukre_lab.relay.errors import RunStopped
from lukre_lab.relay.server import Relay
from lukre_lab.runner.player import Played, Player, Script
from lukre_lab.runner.warm_up import WarmedUp, warm_up
from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.native import native_stack
from lukre_lab.stack.plan import StackPlan
from lukre_lab.stack.stack import Stack
from lukre_lab.suite.case import Case

WATCH_SECONDS = 0.5


class Lane:
    stack: Stack
    warmed: WarmedUp

    def __init__(
        self, plan: StackPlan, relay: Relay, session: aiohttp.ClientSession, foreign_writes: list[str]
    ) -> None:
        self._plan, self._relay, self._session, self._foreign_writes = plan, relay, session, foreign_writes
        self._exits = AsyncExitStack()
        self._mending = asyncio.Lock()
        self._running = self._used = self._broken = False

    async def open(self) -> None:
        start = native_stack
        if self._plan.agent.hermes is None:
            from lukre_lab.stack.docker.stack import docker_stack  # the SDK is slow to import

            start = docker_stack
        self.stack = await self._exits.enter_async_context(start(self._plan, self._session))
        warming = (warm_up(gateway, self._relay, self._plan.agent) for gateway in self.stack.gateways)
        self.warmed = (await asyncio.gather(*warming))[0]
        if not self._plan.agent.trials_can_share:
            await self.stack.households.take_snapshot()
        self._running, self._used, self._broken = True, False, False

    async def close(self) -> None:
        try:
            await self._audit()
        finally:
            self._running = False
            await self._exits.aclose()

    async def play(self, case: Case, repeat: int, script: Script) -> Played:
        """Raises StackFault if any part failed meanwhile, even one that the trial seems not to have noticed."""
        stack = await self._fit_stack()
        player = Player(stack, self._relay, self._plan.agent.workspace.config, self._foreign_writes)
        playing = asyncio.create_task(player.play(case, repeat, script))
        try:
            while not playing.done() and not stack.dead_part:
                await asyncio.wait([playing], timeout=WATCH_SECONDS)
            if stack.dead_part:
                raise StackFault("a part of the stack stopped")
            return playing.result()
        except StackFault as fault:
            if stack is not self.stack or not self._running:
                raise StackFault("the stack was replaced during the trial") from fault
            self._broken = True
            raise StackFault(str(part.failure("stopped") if (part := stack.dead_part) else fault)) from fault
        finally:
            playing.cancel()
            await asyncio.gather(playing, return_exceptions=True)

    async def _fit_stack(self) -> Stack:
        agent = self._plan.agent
        async with self._mending:
            if self._used and not agent.trials_can_share and not agent.remembers:
                await self._audit()
                try:
                    await self.stack.households.restore_snapshot()
                except StackFault:
                    self._broken = True
            if self._broken or self.stack.dead_part or (self._used and agent.remembers):
                await self._replace()
            self._used = True
            return self.stack

    async def _replace(self) -> None:
        for attempts_left in (2, 1, 0):
            await self.close()
            try:
                await self.open()
                return
            except (SetupError, StackFault) as error:
                if not attempts_left:
                    raise RunStopped(f"the stack could not be started again: {error}") from error

    async def _audit(self) -> None:
        if self._running:
            with suppress(StackFault):  # the database is gone, and with it what could be checked
                self._foreign_writes += await self.stack.households.foreign_writes()
