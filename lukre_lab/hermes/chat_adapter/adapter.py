"""This module is a chat platform whose only user is the lab. A POST to /turn returns what the agent did."""

import asyncio
import hmac
import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from importlib import import_module
from typing import Any

from aiohttp import web
from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult

from . import patches, staging
from .observers import Turn, TurnExecutor, home, mcp_tools, open_turns, suspect_line, waiting_turn
from .self_test import hermes_version, refuse

ID_SUFFIXES = {"whatsapp": "@s.whatsapp.net"}  # as the bridge names a phone
GROUP_ID, GROUP_NAME = "{}-1700000000@g.us", "Group"
UNANSWERED = {"seconds": 0, "result": "(waiting for the member)"}  # a `clarify` call that has not ended
MAX_REQUEST_BYTES = 64 << 20
THREADS = 300  # more than the lab has turns at once


class ChatAdapter(BasePlatformAdapter):  # type: ignore[misc]
    """The chat adapter passes the lab's messages to Hermes, and returns what Hermes did with each."""

    def __init__(self, config: Any) -> None:
        super().__init__(config, Platform(os.environ["LUKRE_LAB_PLATFORM"]))
        self._authorization = f"Bearer {os.environ['LUKRE_LAB_TOKEN']}".encode()
        self._by_chat: dict[str, Turn] = {}

    async def connect(self, *, is_reconnect: bool = False) -> bool:
        for flag in ("_running", "_startup_restore_in_progress"):
            if not hasattr(self.gateway_runner, flag):
                refuse(f"GatewayRunner.{flag}", "to tell when the gateway is ready")
        # Hermes runs ten turns at once, and would queue the rest.
        self.gateway_runner._executor = ThreadPoolExecutor(THREADS, "hermes-gateway")
        asyncio.get_running_loop().set_default_executor(TurnExecutor(THREADS))
        # Hermes now rests for a second, and would import this only for its first turn.
        asyncio.get_running_loop().run_in_executor(None, import_module, "run_agent")
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.add_routes([web.post("/turn", self._turn), web.post("/silence", self._silence)])
        app.add_routes([web.get("/about", self._about), web.get("/health", self._health)])
        self._server = web.AppRunner(app, access_log=None)
        await self._server.setup()
        host, port = os.environ["LUKRE_LAB_ADDRESS"].split(":")
        await web.TCPSite(self._server, host, int(port), backlog=1024).start()
        self._mark_connected()
        return True

    async def disconnect(self) -> None:
        await self._server.cleanup()

    async def get_chat_info(self, chat_id: str) -> dict[str, str]:
        return {"name": chat_id, "type": "group" if chat_id.endswith("@g.us") else "dm"}

    async def send(self, chat_id: str, content: str, reply_to: Any = None, metadata: Any = None) -> Any:
        if turn := self._by_chat.get(chat_id):  # status lines and text beside a tool call carry no `notify`
            turn.messages.append({"text": content, "final": bool((metadata or {}).get("notify"))})
        return SendResult(success=True, message_id=uuid.uuid4().hex)

    async def send_clarify(
        self, chat_id: str, question: str, choices: Any, clarify_id: str, session_key: str, metadata: Any = None
    ) -> Any:
        """Pauses the turn, so that the lab's member can answer."""
        if not (turn := self._by_chat.get(chat_id)):
            return SendResult(success=False)
        text = "\n- ".join([question, *map(str, choices or ())])
        turn.messages.append({"text": text, "final": False, "question": True})
        turn.question, turn.answer_to = clarify_id, session_key
        turn.done.set()
        return SendResult(success=True, message_id=uuid.uuid4().hex)

    async def on_processing_complete(self, event: Any, outcome: Any) -> None:
        """`outcome` is success even when the model failed, so the lab asks the relay instead."""
        if turn := self._by_chat.get(event.source.chat_id):
            # Only once Hermes has closed this message, or the sender's next one would interrupt it.
            closing = asyncio.current_task()
            assert closing
            closing.add_done_callback(lambda _: self._close(turn))

    def _close(self, turn: Turn) -> None:
        turn.question = None
        open_turns.pop(turn.sender, None)
        self._by_chat.pop(turn.chat, None)
        turn.done.set()

    async def _health(self, _: web.Request) -> web.Response:
        gateway = self.gateway_runner  # connect() returns before it is ready
        return web.Response(status=200 if gateway._running and not gateway._startup_restore_in_progress else 503)

    def _authorize(self, request: web.Request) -> None:
        if not hmac.compare_digest(request.headers.get("Authorization", "").encode(), self._authorization):
            raise web.HTTPUnauthorized

    async def _about(self, request: web.Request) -> web.Response:
        self._authorize(request)
        return web.json_response({"mcp_tools": mcp_tools(), "suspect_line": suspect_line(), "patches": patches.applied})

    async def _turn(self, request: web.Request) -> web.Response:
        self._authorize(request)
        body = await request.json()
        sender, today = _platform_id(body["sender"]), date.fromisoformat(body["today"])
        if (turn := open_turns.get(sender)) and turn.question:  # this message is the answer
            turn.id, turn.faults, turn.messages, turn.tool_calls = body["id"], body["faults"], [], []
            return await self._resume(turn, body["text"])

        def source_of(phone: str, name: str) -> Any:
            chat = {"chat_id": _platform_id(phone)}
            if body["group"]:
                chat = {"chat_id": GROUP_ID.format(body["group"]), "chat_name": GROUP_NAME, "chat_type": "group"}
            return self.build_source(user_id=_platform_id(phone), user_name=name, message_id=body["id"], **chat)

        source = source_of(body["sender"], body["name"])
        turn = Turn(body["id"], sender, today, source.chat_id, body["faults"], body["trial"], body["takes_turns"])
        open_turns[sender] = self._by_chat[turn.chat] = turn
        waiting_turn.set(turn)
        if body["earlier"]:
            await asyncio.to_thread(staging.seed, self.gateway_runner, body["earlier"], source_of)
        staging.let_days_pass(self.gateway_runner, source, today)
        media, sent_at = staging.media_of(body), staging.noon_of(today)
        await self.handle_message(MessageEvent(source=source, message_id=turn.id, timestamp=sent_at, **media))
        return await _delivery(turn)

    async def _silence(self, request: web.Request) -> web.Response:
        self._authorize(request)
        return await self._resume(open_turns[_platform_id((await request.json())["sender"])], "")

    async def _resume(self, turn: Turn, answer: str) -> web.Response:
        """Hermes takes an empty answer for a timeout, and a choice's number for that choice."""
        from tools import clarify_gateway

        turn.question = None
        turn.done.clear()
        clarify_gateway.resolve_text_response_for_session(turn.answer_to, answer)
        return await _delivery(turn)


def _platform_id(phone: str) -> str:
    return phone + ID_SUFFIXES.get(os.environ["LUKRE_LAB_PLATFORM"], "")


async def _delivery(turn: Turn) -> web.Response:
    await turn.done.wait()
    delivery = {
        "messages": turn.messages,
        "drafted": turn.drafted if turn.rewritten not in (None, turn.drafted) else None,
        "tool_calls": [UNANSWERED | call for call in turn.tool_calls],
        "read_the_date": turn.read_the_date,
        "changed_home": home.writer is not None,
        "disturbed": turn.disturbed,
        "waits": bool(turn.question),
        "hermes_version": hermes_version(),
    }
    return web.Response(body=json.dumps(delivery, ensure_ascii=False, default=str).encode(errors="replace"))
