"""The lab's end of the chat adapter."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

import aiohttp
from pydantic import BaseModel

from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.http import answers

TURN_SECONDS = 3600


@dataclass(frozen=True)
class Message:
    id: str
    sender: str
    name: str
    text: str
    today: date


class Sent(BaseModel, frozen=True):
    """One message that the member got."""

    text: str
    final: bool  # False for what Hermes sends while the turn goes on


class Delivery(BaseModel, frozen=True):
    messages: list[Sent]
    drafted: str | None  # the final message before one of the profile's plugins rewrote it
    tool_calls: list[dict[str, Any]]  # as the adapter recorded them
    read_the_date: bool
    hermes_version: str


class About(BaseModel, frozen=True):
    """What only Hermes' own process knows of the agent."""

    mcp_tools: dict[str, Any]
    suspect_line: int  # of SOUL.md, if Hermes dropped that
    patches: dict[str, bool]  # whether each of the lab's changes to Hermes fitted it


class Chat:
    def __init__(self, session: aiohttp.ClientSession, port: int, token: str) -> None:
        self._session, self._url, self._token = session, f"http://127.0.0.1:{port}", token

    async def is_ready(self) -> bool:
        return await answers(self._session, f"{self._url}/health")

    async def send(self, message: Message) -> Delivery:
        return Delivery(**await self._ask("POST", "/turn", {**vars(message), "today": message.today.isoformat()}))

    async def about(self) -> About:
        return About(**await self._ask("GET", "/about"))

    async def _ask(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        try:
            async with self._session.request(
                method,
                self._url + path,
                json=body,
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=aiohttp.ClientTimeout(total=TURN_SECONDS),
                raise_for_status=True,
            ) as response:
                return dict(json.loads(await response.read()))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise StackFault(f"Hermes did not finish the turn ({type(error).__name__})") from error
