"""This module is a chat platform whose only user is the lab. A POST to /turn returns what the agent did."""

import asyncio
import hmac
import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Any

from aiohttp import web
from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult

from . import patches
from .observers import Turn, TurnExecutor, mcp_tools, open_turns, suspect_line, waiting_turn
from .self_test import hermes_version, refuse

ID_SUFFIXES = {"whatsapp": "@s.whatsapp.net"}  # as the bridge names a phone


class ChatAdapter(BasePlatformAdapter):  # type: ignore[misc]
    """The chat adapter passes the lab's messages to Hermes, and returns what Hermes did with each."""

    def __init__(self, config: Any) -> None:
        super().__init__(config, Platform(os.environ["LUKRE_LAB_PLATFORM"]))
        self._authorization = f"Bearer {os.environ['LUKRE_LAB_TOKEN']}".encode()

    async def connect(self, *, is_reconnect: bool = False) -> bool:
        for flag in ("_running", "_startup_restore_in_progress"):
            if not hasattr(self.gateway_runner, flag):
                refuse(f"GatewayRunner.{flag}", "to tell when the gateway is ready")
        # Hermes runs ten turns at once, and would queue the rest.
        threads = int(os.environ["LUKRE_LAB_TURNS_AT_ONCE"]) + 10
        self.gateway_runner._executor = ThreadPoolExecutor(threads, "hermes-gateway")
        asyncio.get_running_loop().set_default_executor(TurnExecutor(threads))
        app = web.Application()
        app.add_routes(
            [web.post("/turn", self._turn), web.get("/about", self._about), web.get("/health", self._health)]
        )
        self._server = web.AppRunner(app, access_log=None)
        await self._server.setup()
        host, port = os.environ["LUKRE_LAB_ADDRESS"].split(":")
        await web.TCPSite(self._server, host, int(port), backlog=1024).start()
        self._mark_connected()
        return True

    async def disconnect(self) -> None:
        await self._server.cleanup()

    async def get_chat_info(self, chat_id: str) -> dict[str, str]:
        return {"name": chat_id, "type": "dm"}

    async def send(self, chat_id: str, content: str, reply_to: Any = None, metadata: Any = None) -> Any:
        if turn := open_turns.get(chat_id):  # status lines and text beside a tool call carry no `notify`
            turn.messages.append({"text": content, "final": bool((metadata or {}).get("notify"))})
        return SendResult(success=True, message_id=uuid.uuid4().hex)

    async def on_processing_complete(self, event: Any, outcome: Any) -> None:
        """`outcome` is success even when the model failed, so the lab asks the relay instead."""
        if turn := open_turns.get(event.source.chat_id):
            # Only once Hermes has closed this message, or the sender's next one would interrupt it.
            closing = asyncio.current_task()
            assert closing
            closing.add_done_callback(lambda _: turn.done.set())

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
        sender = body["sender"] + ID_SUFFIXES.get(os.environ["LUKRE_LAB_PLATFORM"], "")
        turn = open_turns[sender] = Turn(body["id"], sender, date.fromisoformat(body["today"]))
        waiting_turn.set(turn)
        try:
            source = self.build_source(
                chat_id=turn.sender, user_id=turn.sender, user_name=body["name"], message_id=turn.id
            )
            await self.handle_message(MessageEvent(text=body["text"], source=source, message_id=turn.id))
            await turn.done.wait()
        finally:
            del open_turns[turn.sender]
        delivery = {
            "messages": turn.messages,
            "drafted": turn.drafted if turn.rewritten not in (None, turn.drafted) else None,
            "tool_calls": turn.tool_calls,
            "read_the_date": turn.read_the_date,
            "hermes_version": hermes_version(),
        }
        return web.Response(body=json.dumps(delivery, ensure_ascii=False, default=str).encode(errors="replace"))
