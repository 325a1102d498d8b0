"""One Hermes gateway process, and the chat with it."""

import json
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from lukre_lab.common.tool_names import tool_prefix
from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.hermes_home import ModelRoute, write_home
from lukre_lab.stack.http import answers
from lukre_lab.stack.processes import Process, Supervisor, free_port
from lukre_lab.stack.profile import Profile
from lukre_lab.stack.service import ServiceProcess

# The relay does the waiting and the retrying, so Hermes' own timers must not fire first.
PATIENCE = {
    "HERMES_API_TIMEOUT": "86400",
    "HERMES_API_CALL_STALE_TIMEOUT": "86400",
    "HERMES_STREAM_READ_TIMEOUT": "86400",
    "HERMES_STREAM_STALE_TIMEOUT": "86400",
}
TURN_SECONDS = 3600


@dataclass(frozen=True)
class Message:
    id: str
    sender: str
    name: str
    text: str
    today: date


@dataclass(frozen=True)
class Delivery:
    reply: str
    tool_calls: list[dict[str, Any]]  # as the chat adapter recorded them


class Hermes:
    process: Process

    def __init__(self, supervisor: Supervisor, session: aiohttp.ClientSession) -> None:
        self._supervisor, self._session = supervisor, session
        self._address = f"127.0.0.1:{free_port()}"
        self._token = supervisor.new_secret()
        self.folder = supervisor.new_folder("hermes")
        self.trials = 0  # in progress

    async def start(
        self,
        executable: Path,
        profile: Profile,
        model: ModelRoute,
        service: ServiceProcess,
        turns_at_once: int,
    ) -> None:
        home, user = self.folder / "data", self.folder / "home"
        user.mkdir()  # empty, since Hermes adds files such as AGENTS.md from there to the prompt
        write_home(home, profile, model, service.settings.name, service.mcp_url)
        environment = {
            **PATIENCE,
            "HERMES_SKIP_SSL_GUARD": "1",
            "HOME": str(user),
            "HERMES_HOME": str(home),
            "TMPDIR": str(self.folder),
            "WHATSAPP_ALLOW_ALL_USERS": "true",
            "WHATSAPP_HOME_CHANNEL": "lab",  # without one, each new chat gets a notice
            "LUKRE_LAB_ADDRESS": self._address,
            "LUKRE_LAB_TOKEN": self._token,
            "LUKRE_LAB_TURNS_AT_ONCE": str(turns_at_once),
            "LUKRE_IDENTITY_SECRET": service.secret,
            "LUKRE_IDENTITY_TOOLS": tool_prefix(service.settings.name),
            "LUKRE_IDENTITY_ARGUMENTS": json.dumps(service.settings.caller),
        }
        self.process = self._supervisor.start("Hermes", [executable, "gateway", "run"], env=environment, cwd=user)
        await self.process.until(partial(answers, self._session, f"http://{self._address}/health"))

    async def send(self, message: Message) -> Delivery:
        try:
            async with self._session.post(
                f"http://{self._address}/turn",
                json={**vars(message), "today": message.today.isoformat()},
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=aiohttp.ClientTimeout(total=TURN_SECONDS),
                raise_for_status=True,
            ) as response:
                return Delivery(**await response.json())
        except (aiohttp.ClientError, TimeoutError) as error:
            raise StackFault(f"Hermes did not finish the turn ({type(error).__name__})") from error
