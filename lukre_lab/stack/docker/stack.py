"""A Docker stack is made of the containers in the workspace's compose.lab.yml."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lukre_lab.concurrency import cancel_all
from lukre_lab.stack.docker import gate
from lukre_lab.stack.docker.engine import find_engine
from lukre_lab.stack.docker.gate import TAKEN, forward
from lukre_lab.stack.docker.images import archive, service_image, workspace_file
from lukre_lab.stack.docker.project import AGENT, new_project
from lukre_lab.stack.postgres_store import open_store
from lukre_lab.stack.stack import Stack, fill, placeholders, serving_command, url_placeholders

COMPOSE_FILE = "compose.lab.yml"
BRIDGE = Path(__file__).parents[1] / "stdio_bridge.py"
PLAIN_PYTHON = {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
AT_THE_SERVICES_ADDRESS = {"network_mode": "service:service"}
IDLE_CONNECTIONS = 8
RETRY_SECONDS = 0.2


@dataclass(frozen=True)
class AgentContainer:
    """This describes the container of an agent that runs inside the stack."""

    image: str | None
    environment: dict[str, str]
    folder: str  # where `files` is unpacked
    files: bytes  # a tar archive
    relay_port: int  # on this machine


class DockerStack(Stack):
    """This stack is one Compose project. The lab reaches it through the gate's ports on loopback."""

    # These addresses are as an agent's container sees them.
    inner_relay_url = f"http://gate:{gate.RELAY_PORT}"
    inner_chat_address = f"0.0.0.0:{gate.CHAT_PORT}"

    chat_port: int  # where this process reaches the agent's container

    async def _reserve(self) -> None:
        self._engine = await asyncio.to_thread(find_engine)
        self._exits.callback(self._engine.api.close)
        file = workspace_file(self.workspace, COMPOSE_FILE)
        self.project = await self._exits.enter_async_context(new_project(self._engine, file))
        self.secret = self.project.new_secret()
        self._ports = {name: port for port, name in enumerate(self.workspace.config.servers, gate.SERVICE_PORT)}
        self.inner_urls = {name: f"http://127.0.0.1:{port}" for name, port in self._ports.items()}

    async def start(self, agent: AgentContainer | None = None) -> None:
        project, config = self.project, self.workspace.config
        admin_password, gate_token = project.new_secret(), project.new_secret()
        await project.create(await self._services(agent, admin_password, gate_token))
        for service in ("gate", "doors"):
            await project.put(service, "/", archive({"gate.py": Path(gate.__file__)}))
        for name, server in config.servers.items():
            if server.command:
                await project.put(self._container(name), "/", archive({BRIDGE.name: BRIDGE}))
        if agent:
            await project.put(AGENT, agent.folder, agent.files)
        await project.start()
        port = project.containers["gate"].port
        self.chat_port = port(gate.CHAT_PORT)
        self.urls = {name: f"http://127.0.0.1:{port(inside)}" for name, inside in self._ports.items() if not agent}
        if agent:
            await self._exits.enter_async_context(tunnel(port(gate.TUNNEL_PORT), gate_token, agent.relay_port))
        url = f"postgresql://postgres:{admin_password}@127.0.0.1:{port(gate.POSTGRES_PORT)}/postgres"
        if config.uses_database:
            self.store = await self._exits.enter_async_context(open_store(url, self.workspace))
        self._exits.callback(asyncio.create_task(project.watch()).cancel)
        self.parts += [
            c for c in project.containers.values() if not c.service.startswith("migrate") and not c.finished_well
        ]
        images = {f"{service} image": digest for service, digest in (await project.digests()).items()}
        self.versions = {"docker": self._engine.version, **images}

    async def _services(self, agent: AgentContainer | None, admin_password: str, gate_token: str) -> dict[str, Any]:
        config = self.workspace.config
        health = {"HEALTH_PATHS": json.dumps([server.health_path for server in config.servers.values()])}
        # Only an agent outside the stack needs a way to the servers.
        published = {} if agent else {"ports": [f"127.0.0.1::{port}" for port in self._ports.values()]}
        gate_image = config.docker.python_image or await self.project.image_of("gate")
        doors = {"command": ["python", "-I", "/gate.py", "doors"], "user": "65534", **AT_THE_SERVICES_ADDRESS}
        return {
            "postgres": _part(config.docker.postgres_image, {"POSTGRES_PASSWORD": admin_password}),
            **await self._servers(admin_password),
            "doors": _part(gate_image, health) | doors,
            "gate": _part(gate_image, health | {"GATE_TOKEN": gate_token}) | published,
            AGENT: _part(agent.image, PLAIN_PYTHON | agent.environment) if agent else {"profiles": ["unused"]},
        }

    def _container(self, server: str, role: str = "service") -> str:
        """The first server has the containers that compose.lab.yml describes."""
        return (
            role
            if self._ports[server] == gate.SERVICE_PORT
            else f"{role}-{self._ports[server] - gate.SERVICE_PORT + 1}"
        )

    async def _servers(self, admin_password: str) -> dict[str, Any]:
        database = (f"postgres:{gate.POSTGRES_PORT}", admin_password, self.project.new_secret())
        image = await asyncio.to_thread(service_image, self._engine, self.workspace)
        parts: dict[str, Any] = {"migrate": {"profiles": ["unused"]}}
        before: dict[str, Any] = {"postgres": {"condition": "service_healthy"}}
        for name, server in self.workspace.config.servers.items():
            values = url_placeholders(self.inner_urls) | placeholders(
                "python", self._ports[name], self.secret, *database
            )
            values["host"] = "0.0.0.0"
            part = _part(server.image or image, PLAIN_PYTHON | fill(server.env, values))
            if server.migrate:
                migration = {"entrypoint": fill(server.migrate, values), "networks": ["inside"], "depends_on": before}
                parts[self._container(name, "migrate")] = part | migration
                before = before | {self._container(name, "migrate"): {"condition": "service_completed_successfully"}}
            command = fill(serving_command(server, ["python", "-I", f"/{BRIDGE.name}"]), values)
            beside = {} if self._container(name) == "service" else AT_THE_SERVICES_ADDRESS
            parts[self._container(name)] = part | beside | {"entrypoint": command}
        return {
            name: part | ({"depends_on": before} if name.startswith("service") else {}) for name, part in parts.items()
        }


def _part(image: str | None, environment: dict[str, str]) -> dict[str, Any]:
    return {"environment": environment} | ({"image": image} if image else {})


@asynccontextmanager
async def tunnel(gate_port: int, token: str, relay_port: int) -> AsyncIterator[None]:
    """Keeps idle connections open to the gate, and joins each to the relay once the agent takes it."""
    calls: set[asyncio.Task[None]] = set()

    async def wait_for_calls() -> None:
        while True:
            try:
                reader, writer = await asyncio.open_connection("127.0.0.1", gate_port)
                try:
                    writer.write(token.encode())
                    await reader.readexactly(len(TAKEN))
                except BaseException:
                    writer.close()
                    raise
            except (OSError, EOFError):
                await asyncio.sleep(RETRY_SECONDS)
            else:
                calls.add(call := asyncio.create_task(forward("127.0.0.1", relay_port, reader, writer)))
                call.add_done_callback(calls.discard)

    waiting = [asyncio.create_task(wait_for_calls()) for _ in range(IDLE_CONNECTIONS)]
    try:
        yield
    finally:
        await cancel_all([*waiting, *calls])
