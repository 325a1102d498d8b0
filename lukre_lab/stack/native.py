"""A stack of processes on this machine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp

from lukre_lab.stack.chat import Chat
from lukre_lab.stack.hermes_home import hermes_environment, write_home
from lukre_lab.stack.households import open_households
from lukre_lab.stack.plan import StackPlan
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Process, Supervisor, free_port
from lukre_lab.stack.service import ServiceProcess
from lukre_lab.stack.stack import Gateway, Stack


@asynccontextmanager
async def native_stack(plan: StackPlan, session: aiohttp.ClientSession) -> AsyncIterator[Stack]:
    workspace = plan.agent.workspace
    with Supervisor() as supervisor:
        postgres = Postgres(supervisor)
        service = ServiceProcess(supervisor, workspace, postgres)
        # Hermes takes longest, so it starts first, and waits for this file before it looks for the service.
        service_is_up = supervisor.folder / "service-is-up"
        started = [_start_hermes(plan, supervisor, session, service, service_is_up) for _ in range(plan.gateways)]
        await service.start(session)
        service_is_up.touch()
        async with open_households(postgres.url(), workspace.config) as households:
            await asyncio.gather(*(process.until(gateway.chat.is_ready) for gateway, process in started))
            parts = [postgres.process, service.process, *(process for _, process in started)]
            yield Stack(households, [gateway for gateway, _ in started], parts)


def _start_hermes(
    plan: StackPlan, supervisor: Supervisor, session: aiohttp.ClientSession, service: ServiceProcess, wait_for: Path
) -> tuple[Gateway, Process]:
    folder, port, token = supervisor.new_folder("hermes"), free_port(), supervisor.new_secret()
    home, user = folder / "data", folder / "home"
    user.mkdir()  # empty, since Hermes adds files such as AGENTS.md from there to the prompt
    relay_url = f"http://127.0.0.1:{plan.model.relay_port}"
    write_home(home, plan, relay_url, service.url)
    environment = {
        **hermes_environment(plan, f"127.0.0.1:{port}", token, relay_url, service.url, service.secret),
        "HOME": str(user),
        "HERMES_HOME": str(home),
        "TMPDIR": str(folder),
        "LUKRE_LAB_WAIT_FOR": str(wait_for),
        "LUKRE_LAB_ONLY_PORTS": f"{plan.model.relay_port},{service.port}",
    }
    process = supervisor.start("Hermes", [str(plan.agent.hermes), "gateway", "run"], env=environment, cwd=user)
    return Gateway(Chat(session, port, token), process, str(folder)), process
