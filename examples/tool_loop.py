"""A plain tool loop. To test it, set callable = "examples/tool_loop.py:reply" under [agent] in lab.toml."""

import json
from pathlib import Path

import aiohttp
from mcp import Client

from lukre_lab import Connections, Message

PROMPT = (Path(__file__).parents[1] / "profile/SOUL.md").read_text(encoding="utf-8")


async def reply(message: Message, connections: Connections) -> str:
    system = f"{PROMPT}\nHoje é {message.today:%A, %Y-%m-%d}. Quem fala é {message.member}."
    chat = [{"role": "system", "content": system}, *message.history, {"role": "user", "content": message.text}]
    login = {"Authorization": f"Bearer {connections.api_key}"}
    async with Client(connections.servers["finance"]) as service, aiohttp.ClientSession(headers=login) as http:
        listed = (await service.list_tools()).tools
        functions = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in listed]
        request = {"model": connections.model, "tools": [{"type": "function", "function": f} for f in functions]}
        while True:
            response = await http.post(f"{connections.base_url}/chat/completions", json=request | {"messages": chat})
            chat.append(answer := (await response.json())["choices"][0]["message"])
            if not answer.get("tool_calls"):
                return answer.get("content") or ""
            for call in answer["tool_calls"]:
                result = await service.call_tool(call["function"]["name"], json.loads(call["function"]["arguments"]))
                chat.append({"role": "tool", "tool_call_id": call["id"], "content": result.content[0].text})
