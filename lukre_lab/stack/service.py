"""The MCP service, started as `lab.toml` says."""

import sys
from collections.abc import Mapping
from functools import partial

import aiohttp

from lukre_lab.stack.http import answers
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Process, Supervisor, free_port
from lukre_lab.suite.workspace import Workspace

SERVICE_ROLE = "service"


def placeholders(
    python: str, port: int, secret: str, database: str, admin_password: str, password: str
) -> dict[str, str]:
    """What `[service]` in lab.toml may name. `database` is PostgreSQL's host:port."""
    return {
        "python": python,
        "port": str(port),
        "secret": secret,
        "admin_database_url": f"postgresql://postgres:{admin_password}@{database}/postgres",
        "database_url": f"postgresql://{SERVICE_ROLE}:{password}@{database}/postgres",
        "database_host": database.partition(":")[0],
        "database_port": database.partition(":")[2],
        "admin_database_password": admin_password,
    }


def fill(text: str, values: Mapping[str, str]) -> str:
    for name, value in values.items():
        text = text.replace(f"{{{name}}}", value)
    return text


class ServiceProcess:
    process: Process

    def __init__(self, supervisor: Supervisor, workspace: Workspace, postgres: Postgres) -> None:
        self._supervisor, self._root, self._postgres = supervisor, workspace.root, postgres
        self._settings = workspace.config.service
        self.secret, self.port = supervisor.new_secret(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        database = f"127.0.0.1:{postgres.port}"
        values = placeholders(
            sys.executable, self.port, self.secret, database, postgres.password, supervisor.new_secret()
        )
        self._values = values | {"host": "127.0.0.1"}

    async def start(self, session: aiohttp.ClientSession) -> None:
        await self._postgres.start()
        if self._settings.migrate:
            await self._launch("The service's migrate command", self._settings.migrate).succeed()
        self.process = self._launch("The service", self._settings.start)
        path = self._settings.health_path
        await self.process.until(partial(answers, session, self.url + (path or "/"), any_status=not path))

    def _launch(self, name: str, command: list[str]) -> Process:
        environment = {variable: fill(text, self._values) for variable, text in self._settings.env.items()}
        return self._supervisor.start(
            name, [fill(word, self._values) for word in command], env=environment, cwd=self._root
        )
