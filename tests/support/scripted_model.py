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
class ScriptedModel:
    """`script(asked)` gives a reply's text, a Call, a list of Calls, or an aiohttp response."""

    script: object
    delay: float = 0
    usage: object = lambda asked: (1000, 800, 20)  # input tokens, those of them cached, output tokens
    requests: list = field(default_factory=list)
    url: str = ""
    in_flight: int = 0
    most_in_flight: int = 0

    async def chat(self, request):
        body = await request.json()
        messages = body["messages"]
        last = max(n for n, message in enumerate(messages) if message["role"] == "user")
        results = [message["content"] for message in messages[last:] if message["role"] == "tool"]
        asked = Asked(body, request.headers, messages[last]["content"], results)
        return await self.answer(asked, chat_response)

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
        calls = [] if isinstance(answer, str) else answer if isinstance(answer, list) else [answer]
        serial = len(asked.body.get("messages") or asked.body["input"])
        wire_calls = [
            (f"call_{serial}_{n}", f"mcp__{call.server}__{call.name}", json.dumps(call.arguments))
            for n, call in enumerate(calls)
        ]
        return respond(asked.body, "" if calls else answer, wire_calls, usage)


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat_response(body, text, calls, usage):
    head = {"id": "chatcmpl-1", "created": 1, "model": body["model"]}
    tokens = {
        "prompt_tokens": usage[0],
        "completion_tokens": usage[2],
        "total_tokens": usage[0] + usage[2],
        "prompt_tokens_details": {"cached_tokens": usage[1]},
    }
    finish = "tool_calls" if calls else "stop"
    if not body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
        return web.json_response({**head, "object": "chat.completion", "choices": [choice], "usage": tokens})
    deltas = [{"role": "assistant", "content": ""}, *({"content": part} for part in halves(text) if part)]
    for index, (call_id, name, arguments) in enumerate(calls):
        opening = {"index": index, "id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        deltas.append({"tool_calls": [opening]})
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": part}}]} for part in halves(arguments)]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}, {"choices": [], "usage": tokens}]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return web.Response(
        text="".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"]), content_type="text/event-stream"
    )


@contextmanager
def scripted_model(script, **options):
    model = ScriptedModel(script, **options)
    app = web.Application(client_max_size=64 << 20)
    app.router.add_post("/v1/chat/completions", model.chat)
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
