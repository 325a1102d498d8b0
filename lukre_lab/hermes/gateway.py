"""A gateway is one running Hermes. This module starts one, natively or in Docker, and talks to its chat adapter."""

import asyncio
import json
import shutil
import tempfile
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import aiohttp

from lukre_lab.hermes.home import Home
from lukre_lab.hermes.launcher import Launcher
from lukre_lab.hermes.profile import SOUL
from lukre_lab.hermes.replies import Delivery
from lukre_lab.run.agent import TURN_SECONDS, Message, Staging
from lukre_lab.stack.native import NativeStack
from lukre_lab.stack.processes import Process, answers, free_port
from lukre_lab.stack.stack import Part, StackFailure

if TYPE_CHECKING:
    from lukre_lab.stack.docker.stack import DockerStack

CONTAINER_HOME, CONTAINER_USER = Path("/opt/data"), 10000


@dataclass(eq=False)
class Gateway:
    """This is the lab's end of one Hermes' chat adapter."""

    session: aiohttp.ClientSession
    port: int
    token: str
    folder: str | None = None  # a random one that Hermes names in its prompt; a container has none
    recipe: str = ""  # a hash of all that it read as it started
    part: Part = field(init=False)
    turns: int = 0  # in progress
    greetings: int = 0
    is_spent: bool = False  # a turn was abandoned or changed its home, so no later run may use it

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
            delivery = Delivery(**await self._ask("POST", "/turn", body))
            self.is_spent |= delivery.changed_home or delivery.waits
            return delivery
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
            self.is_spent = True
            raise StackFailure(f"Hermes did not finish the turn ({type(error).__name__})") from error
        except asyncio.CancelledError:
            self.is_spent = True
            raise


async def start_natively(
    stack: NativeStack, home: Home, launcher: Launcher, count: int, session: aiohttp.ClientSession
) -> list[Gateway]:
    # Hermes takes longest, so it starts first, and waits for this file before it looks for the service.
    service_is_up, supervisor = stack.supervisor.folder / "service-is-up", stack.supervisor
    kept, recipe = _still_fit(stack, home, session), home.recipe
    started: list[tuple[Gateway, Process]] = []
    for _ in range(count - len(kept)):
        folder = supervisor.new_folder("hermes")
        gateway = Gateway(session, free_port(), supervisor.new_secret(), str(folder), recipe)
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
        gateway.part = process = launcher.start(supervisor, environment, user)
        started.append((gateway, process))
    await stack.start()
    service_is_up.touch()
    for gateway, process in started:
        await process.until(gateway.is_ready)
        stack.parts.append(process)
    gateways = kept + [gateway for gateway, _ in started]
    stack.left_running = [*gateways]
    return gateways


def _still_fit(stack: NativeStack, home: Home, session: aiohttp.ClientSession) -> list[Gateway]:
    """Hermes reads SOUL.md for each new chat, so the last run's gateways serve again if nothing else differs."""
    fit = []
    for gateway in cast(list[Gateway], stack.left_running):
        if gateway.recipe == home.recipe and not gateway.is_spent:
            gateway.session = session
            Path(str(gateway.folder), "data", SOUL).write_text(home.profile.files[SOUL], encoding="utf-8")
            fit.append(gateway)
        else:
            stack.parts.remove(gateway.part)
            stack.supervisor.stop(cast(Process, gateway.part))
            shutil.rmtree(str(gateway.folder), ignore_errors=True)
    return fit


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
