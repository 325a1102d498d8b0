"""A Hermes plugin that stands in for WhatsApp and changes nothing else. It runs in Hermes' environment."""

import asyncio
import os
import time
import uuid


def make_adapter(config):
    from aiohttp import web
    from gateway.config import Platform
    from gateway.platforms.base import BasePlatformAdapter, MessageEvent, MessageType, SendResult

    replies, waiting = {}, {}

    class Chat(BasePlatformAdapter):
        async def connect(self, *, is_reconnect=False):
            app = web.Application(client_max_size=16 << 20)
            app.add_routes([web.post("/turn", self.turn), web.get("/health", self.health)])
            self.server = web.AppRunner(app, access_log=None)
            await self.server.setup()
            await web.TCPSite(self.server, "127.0.0.1", int(os.environ["TEST_CHAT_PORT"])).start()
            self._mark_connected()
            return True

        async def disconnect(self):
            await self.server.cleanup()

        async def get_chat_info(self, chat_id):
            return {"name": chat_id, "type": "dm"}

        async def send(self, chat_id, content, reply_to=None, metadata=None):
            if (metadata or {}).get("notify"):
                replies[chat_id] = (content, time.perf_counter())
            return SendResult(success=True, message_id=uuid.uuid4().hex)

        async def on_processing_complete(self, event, outcome):
            if done := waiting.pop(event.message_id, None):
                asyncio.current_task().add_done_callback(lambda _: done.set())

        async def health(self, _):
            gateway = self.gateway_runner
            return web.Response(status=200 if gateway._running and not gateway._startup_restore_in_progress else 503)

        async def turn(self, request):
            body, message_id = await request.json(), uuid.uuid4().hex
            sender = body["sender"]
            done = waiting[message_id] = asyncio.Event()
            source = self.build_source(chat_id=sender, user_id=sender, user_name="Ana", message_id=message_id)
            if history := body.get("history"):
                store = self.gateway_runner.session_store
                session = store.get_or_create_session(source).session_id
                await asyncio.to_thread(store.rewrite_transcript, session, history)
            event = MessageEvent(text=body["text"], source=source, message_id=message_id)
            if body["photo"]:
                event.message_type, event.media_urls = MessageType.PHOTO, [body["photo"]]
                event.media_types = ["image/png"]
            began = time.perf_counter()
            await self.handle_message(event)
            await done.wait()
            text, sent_at = replies.pop(sender, ("", time.perf_counter()))
            return web.json_response({"text": text, "seconds": sent_at - began})

    return Chat(config, Platform.WHATSAPP)


def register(ctx):
    ctx.register_platform(
        name="whatsapp",
        label="WhatsApp",
        adapter_factory=make_adapter,
        check_fn=lambda: True,
        is_connected=lambda config: True,
    )
