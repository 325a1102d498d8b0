"""A stand-in for a model provider. It shares no code with the relay, which it tests."""

import asyncio
import inspect
import json
import re
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.background import serving
from tests.support.wire_formats import chat_response, messages_response, responses_response


@dataclass
class Asked:
    """One request: what the member last said, and the tool results since."""

    body: dict
    headers: dict
    said: str
    results: list
    at: float = field(default_factory=time.time)


@dataclass
class Call:
    name: str
    arguments: dict
    server: str = "finance"


@dataclass
class Says:
    """Text beside calls, or with a finish reason of its own. In chat completions only."""

    text: str
    calls: list = field(default_factory=list)
    finish: str | None = None


@dataclass
class ScriptedModel:
    """`script(asked)` gives a reply's text, a Call, a list of Calls, a Says, or an aiohttp response."""

    script: object
    delay: float = 0
    usage: object = lambda asked: (1000, 800, 20)  # input tokens, those of them cached, output tokens
    models: list | None = None  # what GET /v1/models lists
    requests: list = field(default_factory=list)
    url: str = ""
    in_flight: int = 0
    most_in_flight: int = 0

    async def chat(self, request):
        body = await request.json()
        messages = body["messages"]
        last = max(n for n, message in enumerate(messages) if message["role"] == "user")
        results = [message["content"] for message in messages[last:] if message["role"] == "tool"]
        said = messages[last]["content"]  # in parts, when it carries a cache mark
        asked = Asked(body, request.headers, said if isinstance(said, str) else said[0]["text"], results)
        return await self.answer(asked, chat_response)

    async def messages(self, request):
        body = await request.json()
        turns = [
            m["content"] if isinstance(m["content"], list) else [{"type": "text", "text": m["content"]}]
            for m in body["messages"]
            if m["role"] == "user"
        ]
        last = max(n for n, blocks in enumerate(turns) if any(block["type"] == "text" for block in blocks))
        results = [block["content"] for blocks in turns[last + 1 :] for block in blocks]
        return await self.answer(Asked(body, request.headers, turns[last][-1]["text"], results), messages_response)

    async def responses(self, request):
        body = await request.json()
        items = body["input"]
        last = max(n for n, item in enumerate(items) if item.get("role") == "user")
        results = [item["output"] for item in items[last:] if item.get("type") == "function_call_output"]
        return await self.answer(Asked(body, request.headers, items[last]["content"], results), responses_response)

    async def listing(self, request):
        return web.json_response({"object": "list", "data": self.models}) if self.models else web.Response(status=404)

    async def answer(self, asked, respond):
        self.requests.append(asked)
        usage = self.usage(asked)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.delay)
            answer = self.script(asked)
            answer = await answer if inspect.isawaitable(answer) else answer
        finally:
            self.in_flight -= 1
        if isinstance(answer, web.StreamResponse):
            return answer
        if not isinstance(answer, Says):
            answer = (
                Says(answer) if isinstance(answer, str) else Says("", answer if isinstance(answer, list) else [answer])
            )
        serial = len(asked.body.get("messages") or asked.body["input"])
        offered = {tool.get("function", tool).get("name") for tool in asked.body.get("tools", ())}
        wire_calls = [
            (
                f"call_{serial}_{n}",
                f"mcp__{call.server}__{call.name}" if call.server and call.name not in offered else call.name,
                json.dumps(call.arguments),
            )
            for n, call in enumerate(answer.calls)
        ]
        return respond(asked.body, answer.text, wire_calls, usage, *filter(None, [answer.finish]))


@contextmanager
def scripted_model(script, **options):
    model = ScriptedModel(script, **options)
    app = web.Application(client_max_size=64 << 20)
    app.router.add_post("/v1/chat/completions", model.chat)
    app.router.add_post("/v1/messages", model.messages)
    app.router.add_post("/v1/responses", model.responses)
    app.router.add_get("/v1/models", model.listing)
    with serving(app) as url:
        model.url = f"{url}/v1"
        yield model


def refusal(status, message="no", **headers):
    return web.json_response({"error": {"message": message}}, status=status, headers=headers)


def expense(amount, **more):
    arguments = {"amount": amount, "type": "expense", "category": "groceries", "description": "Mercado"}
    return Call("create_transaction", arguments | more)


def right_agent(asked):
    """Records the amount in "gastei 45,90 ...", then confirms it."""
    amount = re.search(r"\d+,\d\d", asked.said)[0]
    return f"Anotei R$ {amount} no mercado." if asked.results else expense(amount.replace(",", "."))
