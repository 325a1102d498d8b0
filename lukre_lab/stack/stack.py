"""What a run starts: PostgreSQL, the service and Hermes."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psycopg

from lukre_lab.stack.cores import usable_cores
from lukre_lab.stack.hermes import Hermes
from lukre_lab.stack.hermes_home import ModelRoute
from lukre_lab.stack.households import Households
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Process, Supervisor
from lukre_lab.stack.profile import Profile
from lukre_lab.stack.service import ServiceProcess
from lukre_lab.suite.workspace import Workspace

TRIALS_WORTH_A_GATEWAY = 12


@dataclass(frozen=True)
class StackPlan:
    workspace: Workspace
    profile: Profile
    hermes: Path  # the executable
    model: ModelRoute
    trials_at_once: int


@dataclass(frozen=True)
class Stack:
    households: Households
    gateways: list[Hermes]
    processes: list[Process]

    @contextmanager
    def gateway(self) -> Iterator[Hermes]:
        """The least busy one. It holds a trial's chats, so a trial stays with it."""
        hermes = min(self.gateways, key=lambda gateway: gateway.trials)
        hermes.trials += 1
        try:
            yield hermes
        finally:
            hermes.trials -= 1


@asynccontextmanager
async def running_stack(plan: StackPlan) -> AsyncIterator[Stack]:
    # A gateway is bound by one core.
    count = max(1, min(usable_cores(), plan.trials_at_once // TRIALS_WORTH_A_GATEWAY))
    with Supervisor() as supervisor:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            postgres = Postgres(supervisor)
            service = ServiceProcess(supervisor, plan.workspace, postgres)
            gateways = [Hermes(supervisor, session) for _ in range(count)]
            await service.start(session)
            await asyncio.gather(
                *(g.start(plan.hermes, plan.profile, plan.model, service, plan.trials_at_once) for g in gateways)
            )
            async with await psycopg.AsyncConnection.connect(postgres.url(), autocommit=True) as connection:
                households = Households(connection, plan.workspace.config)
                await households.plant_canaries()
                processes = [postgres.process, service.process, *(gateway.process for gateway in gateways)]
                yield Stack(households, gateways, processes)
