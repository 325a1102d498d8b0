"""The lab's end of the chat adapter."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any

import aiohttp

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


@dataclass(frozen=True)
class Delivery:
    reply: str
    tool_calls: list[dict[str, Any]]  # as the adapter recorded them
    read_the_date: bool
    hermes_version: str


class Chat:
    def __init__(self, session: aiohttp.ClientSession, port: int, token: str) -> None:
        self._session, self._url, self._token = session, f"http://127.0.0.1:{port}", token

    async def is_ready(self) -> bool:
        return await answers(self._session, f"{self._url}/health")

    async def send(self, message: Message) -> Delivery:
        try:
            async with self._session.post(
                f"{self._url}/turn",
                json={**vars(message), "today": message.today.isoformat()},
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=aiohttp.ClientTimeout(total=TURN_SECONDS),
                raise_for_status=True,
            ) as response:
                return Delivery(**json.loads(await response.read()))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise StackFault(f"Hermes did not finish the turn ({type(error).__name__})") from error
