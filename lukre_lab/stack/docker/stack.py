"""A Docker stack is made of the containers in the workspace's compose.lab.yml."""

import asyncio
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
from lukre_lab.stack.stack import Stack, fill, placeholders
from lukre_lab.suite.config import Service

COMPOSE_FILE = "compose.lab.yml"
PLAIN_PYTHON = {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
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

    # These three addresses are as an agent's container sees them.
    inner_relay_url = f"http://gate:{gate.RELAY_PORT}"
    inner_service_url = f"http://127.0.0.1:{gate.SERVICE_PORT}"
    inner_chat_address = f"0.0.0.0:{gate.CHAT_PORT}"

    chat_port: int  # where this process reaches the agent's container

    async def _reserve(self) -> None:
        self._engine = await asyncio.to_thread(find_engine)
        self._exits.callback(self._engine.api.close)
        file = workspace_file(self.workspace, COMPOSE_FILE)
        self.project = await self._exits.enter_async_context(new_project(self._engine, file))
        self.secret = self.project.new_secret()

    async def start(self, agent: AgentContainer | None = None) -> None:
        """With no container for the agent, the gate's chat port leads to the service instead."""
        project, config = self.project, self.workspace.config
        admin_password, gate_token = project.new_secret(), project.new_secret()
        await project.create(await self._services(agent, admin_password, gate_token))
        await project.put("gate", "/", archive({"gate.py": Path(gate.__file__)}))
        if agent:
            await project.put(AGENT, agent.folder, agent.files)
        await project.start()
        port = project.containers["gate"].port
        self.chat_port = port(gate.CHAT_PORT)
        self.service_url = f"http://127.0.0.1:{self.chat_port}"
        if agent:
            await self._exits.enter_async_context(tunnel(port(gate.TUNNEL_PORT), gate_token, agent.relay_port))
        url = f"postgresql://postgres:{admin_password}@127.0.0.1:{port(gate.POSTGRES_PORT)}/postgres"
        if config.service.uses_database:
            self.store = await self._exits.enter_async_context(open_store(url, config))
        self._exits.callback(asyncio.create_task(project.watch()).cancel)
        self.parts += [c for c in project.containers.values() if c.service != "migrate" and not c.finished_well]
        images = {f"{service} image": digest for service, digest in (await project.digests()).items()}
        self.versions = {"docker": self._engine.version, **images}

    async def _services(self, agent: AgentContainer | None, admin_password: str, gate_token: str) -> dict[str, Any]:
        config = self.workspace.config
        database = (f"postgres:{gate.POSTGRES_PORT}", admin_password, self.project.new_secret())
        values = placeholders("python", gate.SERVICE_PORT, self.secret, *database) | {"host": "0.0.0.0"}
        image = await asyncio.to_thread(service_image, self._engine, self.workspace)
        for_the_gate = {
            "GATE_TOKEN": gate_token,
            "SERVICE_HEALTH_PATH": config.service.health_path or "",
            "CHAT_TARGET_PORT": str(gate.CHAT_PORT if agent else gate.SERVICE_PORT),
        }
        return {
            "postgres": _part(config.docker.postgres_image, {"POSTGRES_PASSWORD": admin_password}),
            **_service_parts(config.service, image, values),
            "gate": _part(config.docker.python_image, for_the_gate),
            AGENT: _part(agent.image, PLAIN_PYTHON | agent.environment) if agent else {"profiles": ["unused"]},
        }


def _part(image: str | None, environment: dict[str, str]) -> dict[str, Any]:
    return {"environment": environment} | ({"image": image} if image else {})


def _service_parts(service: Service, image: str, values: dict[str, str]) -> dict[str, Any]:
    part = _part(image, PLAIN_PYTHON | fill(service.env, values))

    def running(command: list[str]) -> dict[str, Any]:
        return part | {"entrypoint": fill(command, values)}

    if not service.migrate:
        return {"service": running(service.start), "migrate": {"profiles": ["unused"]}}
    after_it = {"depends_on": {"migrate": {"condition": "service_completed_successfully"}}}
    return {"service": running(service.start) | after_it, "migrate": running(service.migrate)}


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
