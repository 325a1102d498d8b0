"""The relay and its stacks, joined and warmed up, ready to play cases."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar

import aiohttp

from lukre_lab.relay.server import Relay
from lukre_lab.results.transcript import Transcript
from lukre_lab.runner.lane import Lane
from lukre_lab.runner.model_settings import model_settings
from lukre_lab.runner.player import Played, Script
from lukre_lab.stack.cores import usable_cores
from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.plan import Agent, ModelRoute, StackPlan
from lukre_lab.suite.case import Case

Result = TypeVar("Result")

STACKS_A_CORE = 2
# The last tries have the rig to itself, so a case that brings the stack down costs no other its result.
TRIES = ("together", "together", "alone", "alone")


class Rig:
    def __init__(self, lanes: Sequence[Lane], trials_a_lane: int, relay: Relay) -> None:
        self._relay = relay
        self.warmed = lanes[0].warmed
        self.versions = {"hermes-agent": lanes[0].warmed.hermes_version, **lanes[0].stack.versions}
        self._places: asyncio.Queue[Lane] = asyncio.Queue()
        for lane in list(lanes) * trials_a_lane:
            self._places.put_nowait(lane)
        self._all_places, self._shared = self._places.qsize(), len(lanes) == 1
        self._taking = asyncio.Lock()

    async def play(self, case: Case, repeat: int = 1, script: Script = ()) -> Played:
        """Repeats a trial that the stack let down, on a fresh household. The agent's own failures stand."""
        for company in TRIES:
            try:
                async with self._lane(self._all_places if company == "alone" and self._shared else 1) as lane:
                    return await lane.play(case, repeat, script)
            except StackFault as fault:
                error = str(fault)
        return Played(Transcript(today=case.today, rows={}), error)

    async def unless_halted(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Abandons `work` the moment that the relay can go no further, and raises its reason."""
        task = asyncio.create_task(work)
        either: list[asyncio.Future[Any]] = [task, self._relay.halted]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                return task.result()
            raise self._relay.halted.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    @asynccontextmanager
    async def _lane(self, places: int) -> AsyncIterator[Lane]:
        taken: list[Lane] = []
        try:
            async with self._taking:
                while len(taken) < places:
                    taken.append(await self._places.get())
            yield taken[0]
        finally:
            for lane in taken:
                self._places.put_nowait(lane)


@asynccontextmanager
async def running_rig(agent: Agent, relay: Relay, trials_at_once: int, foreign_writes: list[str]) -> AsyncIterator[Rig]:
    """Writes to other households are added to `foreign_writes`, the last of them as the rig closes."""
    shared, endpoint = agent.trials_can_share, relay.endpoint
    stacks, trials_a_lane = (1, trials_at_once) if shared else (min(trials_at_once, STACKS_A_CORE * usable_cores()), 1)
    async with AsyncExitStack() as exits:
        await exits.enter_async_context(relay.serving())
        session = await exits.enter_async_context(aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)))
        route = ModelRoute(
            name=endpoint.name,
            relay_port=relay.port,
            path=endpoint.hermes_path,
            mode=endpoint.dialect.hermes_mode,
            provider_url=endpoint.usual_url,
            token=relay.token,
            openrouter=endpoint.is_openrouter,
            max_output_tokens=endpoint.max_output_tokens,
            looked_up=await model_settings(relay),
        )
        lanes = [Lane(StackPlan(agent, route, trials_a_lane), relay, session, foreign_writes) for _ in range(stacks)]
        for lane in lanes:
            exits.push_async_callback(lane.close)
        try:
            async with asyncio.TaskGroup() as starting:
                for lane in lanes:
                    starting.create_task(lane.open())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        yield Rig(lanes, trials_a_lane, relay)
