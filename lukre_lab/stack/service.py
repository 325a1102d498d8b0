"""The MCP service, started as `lab.toml` says."""

import sys
from functools import partial

import aiohttp

from lukre_lab.stack.http import answers
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Process, Supervisor, free_port
from lukre_lab.suite.workspace import Workspace

SERVICE_ROLE = "service"


class ServiceProcess:
    process: Process

    def __init__(self, supervisor: Supervisor, workspace: Workspace, postgres: Postgres) -> None:
        self._supervisor, self._root, self._postgres = supervisor, workspace.root, postgres
        self.settings = workspace.config.service
        self.secret = supervisor.new_secret()
        port = free_port()
        self._url = f"http://127.0.0.1:{port}"
        self.mcp_url = self._url + self.settings.mcp_path
        login = f"{SERVICE_ROLE}:{supervisor.new_secret()}"
        self._values = {
            "python": sys.executable,
            "port": str(port),
            "secret": self.secret,
            "admin_database_url": postgres.url(),
            "database_url": f"postgresql://{login}@127.0.0.1:{postgres.port}/postgres",
        }

    async def start(self, session: aiohttp.ClientSession) -> None:
        await self._postgres.start()
        if self.settings.migrate:
            await self._launch("The service's migrate command", self.settings.migrate).succeed()
        self.process = self._launch("The service", self.settings.start)
        path = self.settings.health_path
        await self.process.until(partial(answers, session, self._url + (path or "/"), any_status=not path))

    def _launch(self, name: str, command: list[str]) -> Process:
        environment = {variable: self._fill(text) for variable, text in self.settings.env.items()}
        return self._supervisor.start(name, list(map(self._fill, command)), env=environment, cwd=self._root)

    def _fill(self, text: str) -> str:
        for name, value in self._values.items():
            text = text.replace(f"{{{name}}}", value)
        return text
