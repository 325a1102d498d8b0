"""A native stack is made of processes on this machine."""

import os
import sys
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from pathlib import Path

import aiohttp

from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.postgres_store import open_store
from lukre_lab.stack.processes import Process, Supervisor, answers, free_port
from lukre_lab.stack.stack import Stack, fill, placeholders, serving_command, url_placeholders
from lukre_lab.stack.store import NoStore, new_phones
from lukre_lab.suite.config import Service
from lukre_lab.suite.workspace import Workspace


class NativeStack(Stack):
    """This stack runs on free loopback ports. An agent starts its own processes through `supervisor`."""

    starts_alone = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.left_running: list[object] = []  # what an agent leaves for the stack's next run, if it has one
        self._phones = new_phones()

    async def _reserve(self) -> None:
        self._reserve_addresses(self._exits)

    def _reserve_addresses(self, exits: ExitStack | AsyncExitStack) -> None:
        self.supervisor = supervisor = exits.enter_context(Supervisor())
        self._postgres = postgres = Postgres(supervisor)
        self.secret, self.ports = supervisor.new_secret(), {name: free_port() for name in self.workspace.config.servers}
        self.urls = {name: f"http://127.0.0.1:{port}" for name, port in self.ports.items()}
        self._database = (f"127.0.0.1:{postgres.port}", postgres.password, supervisor.new_secret())

    async def start(self) -> None:
        if not self.parts:
            await self._start_processes()
            await self._open_store()

    async def _start_processes(self) -> None:
        config = self.workspace.config
        # Those that need no database get going while PostgreSQL starts.
        early = {name: self._serve(name) for name, s in config.servers.items() if not (s.uses_database or s.migrate)}
        if config.uses_database:
            await self._postgres.start()
            self.parts.append(self._postgres.process)
        for name, server in config.servers.items():
            if server.migrate:
                await self._launch(name, f"{self._title(name)}'s migrate command", server.migrate).succeed()
        processes = {name: early.get(name) or self._serve(name) for name in config.servers}
        self.parts += processes.values()
        async with aiohttp.ClientSession() as session:
            for name, process in processes.items():
                await process.until(partial(_is_up, session, self.urls[name], config.servers[name]))

    async def _open_store(self) -> None:
        self.store = NoStore(self.workspace.config, self._phones)
        if self.workspace.config.uses_database:
            opening = open_store(self._postgres.url(), self.workspace, self._phones)
            self.store = await self._exits.enter_async_context(opening)

    def _title(self, name: str) -> str:
        return f"The service {name}" if len(self.ports) > 1 else "The service"

    def _serve(self, name: str) -> Process:
        bridge = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stdio_bridge.py"))]
        return self._launch(name, self._title(name), serving_command(self.workspace.config.servers[name], bridge))

    def _launch(self, name: str, title: str, command: list[str]) -> Process:
        values = url_placeholders(self.urls) | placeholders(
            sys.executable, self.ports[name], self.secret, *self._database
        )
        values["host"] = "127.0.0.1"
        # A server that was installed beside the lab is found even if their environment is not activated.
        path = {"PATH": os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])}
        environment = path | fill(self.workspace.config.servers[name].env, values)
        return self.supervisor.start(title, fill(command, values), env=environment, cwd=self.workspace.root)


async def _is_up(session: aiohttp.ClientSession, url: str, server: Service) -> bool:
    if server.health_path is None:  # a server with no /health is up once it answers at all
        return await answers(session, f"{url}/health", below=500)
    return await answers(session, url + (server.health_path or "/"), below=201 if server.health_path else 1000)
