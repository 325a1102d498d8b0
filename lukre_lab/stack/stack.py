"""A stack is what a run starts around the agent: the service, and PostgreSQL if the service uses it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import Any, Protocol, Self

from lukre_lab.errors import StartupError
from lukre_lab.stack.store import NoStore, Store
from lukre_lab.suite.config import Service
from lukre_lab.suite.workspace import Workspace

SERVICE_ROLE = "service"


class StackFailure(Exception):
    """A part of the stack failed during a trial. That is not the agent's doing, so the trial is repeated."""


class Part(Protocol):
    """A part is one process or container of a stack."""

    @property
    def alive(self) -> bool: ...

    def failure(self, what_happened: str) -> StartupError:
        """Names the part, and quotes the end of its log."""


class Stack(ABC):
    """A stack is the service and its database. Entering it reserves its addresses, and the agent then starts it."""

    urls: dict[str, str]  # where this process reaches each server, by name
    starts_alone = False  # whether `start` may be called before the agent's
    secret: str  # shared by the service and the agent

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.store: Store = NoStore(workspace.config)
        self.parts: list[Part] = []
        self.is_broken = False  # it failed a trial, so it must not be used again
        self.versions: dict[str, str] = {}
        self._exits = AsyncExitStack()

    async def __aenter__(self) -> Self:
        try:
            await self._reserve()
        except BaseException:
            await self._exits.aclose()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    @abstractmethod
    async def _reserve(self) -> None: ...

    @abstractmethod
    async def start(self) -> None:
        """Returns once the service answers and the store is open."""

    @property
    def servers(self) -> dict[str, str]:
        """These are the addresses of the MCP servers, by name."""
        return {name: self.urls[name] + server.mcp_path for name, server in self.workspace.config.servers.items()}

    @property
    def dead_part(self) -> Part | None:
        return next((part for part in self.parts if not part.alive), None)


def placeholders(
    python: str, port: int, secret: str, database: str, admin_password: str, password: str
) -> dict[str, str]:
    """Returns what `[service]` in lab.toml may name. `database` is PostgreSQL's host:port."""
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


def serving_command(server: Service, bridge: list[str]) -> list[str]:
    """A server that speaks over stdio is put behind the bridge, so that all are reached alike."""
    return server.start or [*bridge, "{port}", *server.command]


def url_placeholders(urls: Mapping[str, str]) -> dict[str, str]:
    """{service_url} is the first server's, and {NAME_url} each one's."""
    return {f"{name}_url": url for name, url in urls.items()} | {"service_url": next(iter(urls.values()))}


def fill(template: Any, values: Mapping[str, str]) -> Any:
    """Replaces each {name} in a text, or in the texts of a list or a mapping."""
    if isinstance(template, dict):
        return {key: fill(part, values) for key, part in template.items()}
    if isinstance(template, list):
        return [fill(part, values) for part in template]
    for name, value in values.items() if isinstance(template, str) else ():
        template = template.replace(f"{{{name}}}", value)
    return template
