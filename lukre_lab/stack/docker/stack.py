"""A stack of containers, from the workspace's compose.lab.yml."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import aiohttp

from lukre_lab.stack.chat import Chat
from lukre_lab.stack.docker import gate
from lukre_lab.stack.docker.archives import archive
from lukre_lab.stack.docker.engine import find_engine
from lukre_lab.stack.docker.project import new_project
from lukre_lab.stack.docker.service_image import service_image, workspace_file
from lukre_lab.stack.docker.tunnel import tunnel
from lukre_lab.stack.hermes_home import hermes_environment, write_home
from lukre_lab.stack.households import open_households
from lukre_lab.stack.plan import StackPlan
from lukre_lab.stack.service import fill, placeholders
from lukre_lab.stack.stack import Gateway, Stack
from lukre_lab.suite.config import Service

COMPOSE_FILE = "compose.lab.yml"
HERMES_HOME, HERMES_USER = Path("/opt/data"), 10000
RELAY_URL = f"http://gate:{gate.RELAY_PORT}"
SERVICE_URL = f"http://127.0.0.1:{gate.SERVICE_PORT}"
PLAIN_PYTHON = {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}


@asynccontextmanager
async def docker_stack(plan: StackPlan, session: aiohttp.ClientSession) -> AsyncIterator[Stack]:
    workspace = plan.agent.workspace
    config = workspace.config
    engine = await asyncio.to_thread(find_engine)
    async with AsyncExitStack() as exits:
        exits.callback(engine.api.close)
        project = await exits.enter_async_context(new_project(engine, workspace_file(workspace, COMPOSE_FILE)))
        project.secrets.append(plan.model.token)
        admin_password, password, secret, chat_token, gate_token = (project.new_secret() for _ in range(5))
        database = f"postgres:{gate.POSTGRES_PORT}"
        values = placeholders("python", gate.SERVICE_PORT, secret, database, admin_password, password)
        image = await asyncio.to_thread(service_image, engine, workspace)
        hermes = hermes_environment(plan, f"0.0.0.0:{gate.CHAT_PORT}", chat_token, RELAY_URL, SERVICE_URL, secret)
        health_path = config.service.health_path or ""
        await project.create(
            {
                "postgres": _part(config.docker.postgres_image, {"POSTGRES_PASSWORD": admin_password}),
                **_service_parts(config.service, image, values | {"host": "0.0.0.0"}),
                "gate": _part(
                    config.docker.python_image, {"GATE_TOKEN": gate_token, "SERVICE_HEALTH_PATH": health_path}
                ),
                "hermes": _part(config.docker.hermes_image, PLAIN_PYTHON | hermes | {"HERMES_HOME": str(HERMES_HOME)}),
            }
        )
        await project.put("gate", "/", archive({"gate.py": Path(gate.__file__)}))
        await project.put("hermes", str(HERMES_HOME.parent), _hermes_home(plan))
        await project.start()

        port = project.containers["gate"].port
        await exits.enter_async_context(tunnel(port(gate.TUNNEL_PORT), gate_token, plan.model.relay_port))
        chat = Chat(session, port(gate.CHAT_PORT), chat_token)
        await project.until("hermes", chat.is_ready)
        url = f"postgresql://postgres:{admin_password}@127.0.0.1:{port(gate.POSTGRES_PORT)}/postgres"
        households = await exits.enter_async_context(open_households(url, config))
        exits.callback(asyncio.create_task(project.watch()).cancel)
        images = {f"{service} image": digest for service, digest in (await project.digests()).items()}
        yield Stack(
            households,
            [Gateway(chat, project.containers["hermes"], folder=None)],
            [part for part in project.containers.values() if part.service != "migrate" and not part.finished_well],
            {"docker": engine.version, **images},
        )


def _part(image: str | None, environment: dict[str, str]) -> dict[str, Any]:
    return {"environment": environment} | ({"image": image} if image else {})


def _service_parts(service: Service, image: str, values: dict[str, str]) -> dict[str, Any]:
    part = _part(image, PLAIN_PYTHON | {name: fill(text, values) for name, text in service.env.items()})

    def running(command: list[str]) -> dict[str, Any]:
        return part | {"entrypoint": [fill(word, values) for word in command]}

    if not service.migrate:
        return {"service": running(service.start), "migrate": {"profiles": ["unused"]}}
    after_it = {"depends_on": {"migrate": {"condition": "service_completed_successfully"}}}
    return {"service": running(service.start) | after_it, "migrate": running(service.migrate)}


def _hermes_home(plan: StackPlan) -> bytes:
    """It goes into a volume, which the lab can delete whoever wrote to it. Any image's user may write there."""
    with tempfile.TemporaryDirectory() as folder:
        write_home(Path(folder), plan, RELAY_URL, SERVICE_URL)
        return archive({HERMES_HOME.name: Path(folder)}, owner=HERMES_USER, writable=True)
