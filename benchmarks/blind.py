"""Lets a model that has no API, or a person, answer a run's model calls without seeing the cases.

    python benchmarks/blind.py serve PORT FOLDER     # then: lab run --model blind --base-url http://127.0.0.1:PORT/v1
    python benchmarks/blind.py next PORT < answers   # gives answers, and prints the requests that wait

Answers are one JSON object, such as {"c1": "a reply", "c2": [{"tool_name": {"argument": "value"}}]}. Each chat's
messages are printed once, photos go to FOLDER, and the prompt that all chats share is printed at the start.
"""

import asyncio
import base64
import json
import re
import sys
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from aiohttp import web

QUIET_SECONDS, PATIENCE_SECONDS = 1.5, 60
PAGE_CHARACTERS = 24_000
LONGEST_MESSAGE = 12_000  # only a request to summarize a long chat is longer
Json = dict[str, Any]


@dataclass
class Chat:
    name: str
    known: list[str] = field(default_factory=list)
    system: set[str] = field(default_factory=set)
    unread: str = ""
    tools: list[str] = field(default_factory=list)
    answer: asyncio.Future[Json] | None = None


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder, self.chats, self.serial = folder, list[Chat](), count(1)
        self.shared: Chat | None = None
        self.preface, self.last_request = "", time.monotonic()

    def line(self, message: Json) -> str:
        content = message.get("content") or ""
        text = content if isinstance(content, str) else " ".join(map(self.part, content))
        if message["role"] == "tool" and (wrapped := re.search(r"^\{.*\}$", text, re.MULTILINE)):
            with suppress(ValueError, KeyError):  # without the runtime's wrapping and escapes
                text = text[wrapped.end() :].replace("</untrusted_tool_result>", "").strip()
                text = f"{(shown := json.loads(wrapped[0])).get('result') or shown} {text}".strip()
        calls = [
            f"{c['function']['name']}{json.loads(c['function']['arguments'])}" for c in message.get("tool_calls") or ()
        ]
        return f"{message['role']}: {' '.join([text.strip(), *calls]).strip()}"

    def part(self, part: Json) -> str:
        if "image_url" not in part:
            return str(part.get("text", ""))
        kind, _, content = part["image_url"]["url"].removeprefix("data:image/").partition(";base64,")
        file = self.folder / f"photo-{hash(content) % 10**6}.{kind}"
        file.write_bytes(base64.b64decode(content))
        return f"[photo: {file}]"

    async def complete(self, request: web.Request) -> web.Response:
        body = await request.json()
        lines = [self.line(message) for message in body["messages"]]
        system = lines.pop(0).split("\n") if lines[0].startswith(("system", "developer")) else []
        if body.get("tools") and not self.shared:
            examples = lines[: max(at for at, line in enumerate(lines) if line.startswith("tool")) + 2]
            self.shared = Chat("", examples, set(system))
            tools = [json.dumps(tool["function"], ensure_ascii=False) for tool in body["tools"]]
            self.preface = "\n".join(["=== every chat begins with this", *system, "tools:", *tools, *examples, ""])
        idle = (chat for chat in self.chats if not chat.answer and lines[: len(chat.known)] == chat.known)
        if not (chat := max(idle, key=lambda chat: len(chat.known), default=None)):
            start = self.shared if self.shared and lines[:1] == self.shared.known[:1] else Chat("")
            shared = next(
                (at for at, pair in enumerate(zip(lines, start.known, strict=False)) if pair[0] != pair[1]), None
            )
            self.chats.append(chat := Chat(f"c{len(self.chats) + 1}", start.known[:shared], start.system))
        changed = [f"(system prompt here) {line}" for line in system if line not in chat.system]
        new = [
            line if len(line) < LONGEST_MESSAGE else f"{line[:8000]}[…]{line[-4000:]}"
            for line in lines[len(chat.known) :]
        ]
        chat.unread = "\n".join([f"=== {chat.name}", *changed, *_without_repeats(new), ""])
        chat.system, chat.tools = set(system), [tool["function"]["name"] for tool in body.get("tools", ())]
        chat.answer, self.last_request = asyncio.get_running_loop().create_future(), time.monotonic()
        message = await chat.answer
        chat.known, chat.answer = [*lines, self.line(message)], None
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        return web.json_response({"id": "blind", "object": "chat.completion", "model": "blind", "choices": [choice]})

    async def next(self, request: web.Request) -> web.Response:
        answers = json.loads(await request.text() or "{}")
        for chat in self.chats:
            if chat.answer and not chat.answer.done() and (answer := answers.get(chat.name)):
                chat.answer.set_result(self.message(answer, chat))
        began = self.last_request = time.monotonic()
        while (now := time.monotonic()) < began + PATIENCE_SECONDS:
            await asyncio.sleep(0.2)
            if now > self.last_request + QUIET_SECONDS and any(chat.answer for chat in self.chats):
                break
        page, self.preface = self.preface, ""
        for chat in (chat for chat in self.chats if chat.answer):
            if not page or len(page + chat.unread) < PAGE_CHARACTERS:
                page, chat.unread = page + chat.unread, f"=== {chat.name} still waits\n"
        return web.Response(text=page or "Nothing waits.")

    def message(self, answer: str | list[Json], chat: Chat) -> Json:
        if isinstance(answer, str):
            return {"role": "assistant", "content": answer}
        calls = [
            {
                "name": next((tool for tool in chat.tools if tool.endswith(name)), name),
                "arguments": json.dumps(arguments),
            }
            for call in answer
            for name, arguments in call.items()
        ]
        numbered = [{"id": f"call_{next(self.serial)}", "type": "function", "function": call} for call in calls]
        return {"role": "assistant", "content": None, "tool_calls": numbered}


def _without_repeats(lines: list[str]) -> list[str]:
    """A seeded history repeats a few messages thousands of times."""
    if len(lines) < 80:
        return lines
    return [*dict.fromkeys(lines[:-12]), f"[those recur, {len(lines) - 12} messages in all]", *lines[-12:]]


def main(command: str, port: str, folder: str = ".") -> None:
    if command == "serve":
        desk, app = Desk(Path(folder).resolve()), web.Application(client_max_size=64 << 20)
        app.add_routes([web.post("/v1/chat/completions", desk.complete), web.post("/next", desk.next)])
        web.run_app(app, host="127.0.0.1", port=int(port))
    else:
        answers = json.dumps(json.loads(sys.stdin.read().strip() or "{}")).encode()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/next", answers
        ) as page:
            print(page.read().decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
