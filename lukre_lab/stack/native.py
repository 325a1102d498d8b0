"""A native stack is made of processes on this machine."""

import sys
from functools import partial

import aiohttp

from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.postgres_store import open_store
from lukre_lab.stack.processes import Process, Supervisor, answers, free_port
from lukre_lab.stack.stack import Stack, fill, placeholders


class NativeStack(Stack):
    """This stack runs on free loopback ports. An agent starts its own processes through `supervisor`."""

    async def _reserve(self) -> None:
        self.supervisor = supervisor = self._exits.enter_context(Supervisor())
        self._postgres = postgres = Postgres(supervisor)
        self.secret, self.service_port = supervisor.new_secret(), free_port()
        self.service_url = f"http://127.0.0.1:{self.service_port}"
        database = (f"127.0.0.1:{postgres.port}", postgres.password, supervisor.new_secret())
        self._values = placeholders(sys.executable, self.service_port, self.secret, *database) | {"host": "127.0.0.1"}

    async def start(self) -> None:
        service = self.workspace.config.service
        if service.uses_database:
            await self._postgres.start()
            self.parts.append(self._postgres.process)
        if service.migrate:
            await self._launch("The service's migrate command", service.migrate).succeed()
        self.parts.append(process := self._launch("The service", service.start))
        health = self.service_url + (service.health_path or "/")
        async with aiohttp.ClientSession() as session:
            await process.until(partial(answers, session, health, any_status=not service.health_path))
        if service.uses_database:
            self.store = await self._exits.enter_async_context(open_store(self._postgres.url(), self.workspace.config))

    def _launch(self, name: str, command: list[str]) -> Process:
        environment = fill(self.workspace.config.service.env, self._values)
        return self.supervisor.start(name, fill(command, self._values), env=environment, cwd=self.workspace.root)
