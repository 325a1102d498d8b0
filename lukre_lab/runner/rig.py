"""The relay and a stack, joined and warmed up, ready to play cases."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from lukre_lab.relay.dialects.base import Prompt
from lukre_lab.relay.server import Relay
from lukre_lab.results.transcript import Transcript
from lukre_lab.runner.player import Played, Player, Script
from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.hermes_home import ModelRoute
from lukre_lab.stack.profile import Profile
from lukre_lab.stack.stack import Stack, StackPlan, running_stack
from lukre_lab.suite.case import Case
from lukre_lab.suite.workspace import Workspace

Result = TypeVar("Result")


class Rig:
    def __init__(self, stack: Stack, relay: Relay, player: Player, prompt: Prompt) -> None:
        self._stack, self._relay, self._player = stack, relay, player
        self.prompt = prompt  # what the model is sent before any case's own words

    async def play(self, case: Case, script: Script = ()) -> Played:
        try:
            return await self._player.play(case, script)
        except StackFault as fault:
            return Played(Transcript(today=case.today, rows={}), str(fault))

    async def unless_halted(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Abandons `work` the moment that the relay can go no further, and raises its reason."""
        task = asyncio.create_task(work)
        try:
            await asyncio.wait([task, self._relay.halted], return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
            if task.done():
                return task.result()
            raise self._relay.halted.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def foreign_writes(self) -> list[str]:
        return self._player.foreign_writes + await self._stack.households.foreign_writes()


@asynccontextmanager
async def running_rig(
    workspace: Workspace, profile: Profile, hermes: Path, relay: Relay, trials_at_once: int
) -> AsyncIterator[Rig]:
    async with relay.serving():
        model = relay.endpoint
        route = ModelRoute(model.name, relay.url, model.dialect.hermes_mode, relay.token, model.max_output_tokens)
        async with running_stack(StackPlan(workspace, profile, hermes, route, trials_at_once)) as stack:
            player = Player(stack, relay, workspace.config)
            prompts = await asyncio.gather(*map(player.warm_up, stack.gateways))
            yield Rig(stack, relay, player, prompts[0])
