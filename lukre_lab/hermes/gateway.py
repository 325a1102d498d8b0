"""A gateway is one running Hermes. This module starts one, natively or in Docker, and talks to its chat adapter."""

import asyncio
import json
import tempfile
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import aiohttp

from lukre_lab.hermes.home import Home
from lukre_lab.hermes.replies import Delivery
from lukre_lab.run.agent import TURN_SECONDS, Message, Staging
from lukre_lab.stack.native import NativeStack
from lukre_lab.stack.processes import Process, answers, free_port
from lukre_lab.stack.stack import Part, StackFailure

if TYPE_CHECKING:
    from lukre_lab.stack.docker.stack import DockerStack

CONTAINER_HOME, CONTAINER_USER = Path("/opt/data"), 10000


@dataclass
class Gateway:
    """This is the lab's end of one Hermes' chat adapter."""

    session: aiohttp.ClientSession
    port: int
    token: str
    folder: str | None = None  # a random one that Hermes names in its prompt; a container has none
    part: Part = field(init=False)
    turns: int = 0  # in progress

    async def is_ready(self) -> bool:
        return await answers(self.session, f"http://127.0.0.1:{self.port}/health")

    async def send(self, message: Message, turn_id: str, staging: Staging) -> Delivery:
        body: dict[str, object] = {
            "id": turn_id,
            "sender": message.sender,
            "name": message.member,
            "text": message.text,
            "today": message.today.isoformat(),
            "group": message.chat.rpartition("-")[2] if message.in_group else None,
            "voice": message.voice,
            "trial": message.chat.partition("-")[0],
            "takes_turns": bool(staging.lease),
            "faults": [fault.model_dump() for fault in staging.faults],
            "earlier": [[sender, turn.member, turn.say, turn.reply] for sender, turn in staging.earlier],
        }
        if (attachment := message.attachment) and attachment.path:
            content = b64encode(await asyncio.to_thread(attachment.path.read_bytes)).decode()
            body["attachment"] = attachment.model_dump() | {"stored_name": attachment.stored_name, "content": content}
        self.turns += 1
        try:
            return Delivery(**await self._ask("POST", "/turn", body))
        finally:
            self.turns -= 1

    async def leave_unanswered(self, message: Message) -> Delivery:
        return Delivery(**await self._ask("POST", "/silence", {"sender": message.sender}))

    async def about(self) -> dict[str, Any]:
        """Returns what only Hermes' own process knows: `mcp_tools`, `patches` and SOUL.md's `suspect_line`."""
        return await self._ask("GET", "/about")

    async def _ask(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        try:
            async with self.session.request(
                method,
                f"http://127.0.0.1:{self.port}{path}",
                json=body,
                headers={"Authorization": f"Bearer {self.token}"},
                timeout=aiohttp.ClientTimeout(total=TURN_SECONDS),
                raise_for_status=True,
            ) as response:
                return dict(json.loads(await response.read()))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise StackFailure(f"Hermes did not finish the turn ({type(error).__name__})") from error


async def start_natively(
    stack: NativeStack, home: Home, executable: Path, count: int, session: aiohttp.ClientSession
) -> list[Gateway]:
    # Hermes takes longest, so it starts first, and waits for this file before it looks for the service.
    service_is_up, supervisor = stack.supervisor.folder / "service-is-up", stack.supervisor
    started: list[tuple[Gateway, Process]] = []
    for _ in range(count):
        folder = supervisor.new_folder("hermes")
        gateway = Gateway(session, free_port(), supervisor.new_secret(), str(folder))
        data, user = folder / "data", folder / "home"
        user.mkdir()  # empty, since Hermes adds files such as AGENTS.md from there to the prompt
        home.write(data)
        environment = home.environment(f"127.0.0.1:{gateway.port}", gateway.token) | {
            "HOME": str(user),
            "HERMES_HOME": str(data),
            "TMPDIR": str(folder),
            "LUKRE_LAB_WAIT_FOR": str(service_is_up),
            "LUKRE_LAB_ONLY_PORTS": ",".join(map(str, [home.relay.port, *stack.ports.values()])),
        }
        gateway.part = process = supervisor.start("Hermes", [executable, "gateway", "run"], env=environment, cwd=user)
        started.append((gateway, process))
    await stack.start()
    service_is_up.touch()
    for gateway, process in started:
        await process.until(gateway.is_ready)
        stack.parts.append(process)
    return [gateway for gateway, _ in started]


async def start_in_docker(stack: "DockerStack", home: Home, session: aiohttp.ClientSession) -> Gateway:
    from lukre_lab.stack.docker.images import archive  # the Docker SDK is slow to import
    from lukre_lab.stack.docker.project import AGENT
    from lukre_lab.stack.docker.stack import AgentContainer

    stack.project.secrets.append(home.relay.token)
    token = stack.project.new_secret()
    with tempfile.TemporaryDirectory() as folder:
        home.write(Path(folder))
        # It goes into a volume, which the lab can delete whoever wrote to it. Any image's user may write there.
        files = archive({CONTAINER_HOME.name: Path(folder)}, owner=CONTAINER_USER, writable=True)
    environment = home.environment(stack.inner_chat_address, token) | {"HERMES_HOME": str(CONTAINER_HOME)}
    image = home.config.docker.hermes_image
    await stack.start(AgentContainer(image, environment, str(CONTAINER_HOME.parent), files, home.relay.port))
    gateway = Gateway(session, stack.chat_port, token)
    gateway.part = stack.project.containers[AGENT]
    await stack.project.until(AGENT, gateway.is_ready)
    return gateway
