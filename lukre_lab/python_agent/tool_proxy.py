"""The tool proxy stands between a Python agent and the MCP servers. It adds the caller, and records each call."""

import json
import secrets
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any, cast

import aiohttp
from aiohttp import web

from lukre_lab.models.dialects import read_events, read_json
from lukre_lab.models.relay import MAX_REQUEST_BYTES, serving
from lukre_lab.results.transcript import ToolCall
from lukre_lab.run.agent import TURN_SECONDS, Message, Staging, faulted, next_fault, recorded_call
from lukre_lab.stack.stack import Stack, fill
from lukre_lab.suite.config import Service

# These are the MCP clients' own words.
FAULT_ERRORS = {"error": "Connection closed", "timeout": "Request timed out", "lose_result": "Request timed out"}
RESULT_KIND = {"resultType": "complete"}  # newer MCP requires it, and older MCP ignores it
BAD_REQUESTS = (400, 413, 422)  # the agent's own doing, where any other HTTP error is the stack's


@dataclass
class ToolLog:
    """This holds the tool calls of one turn."""

    message: Message
    servers: dict[str, str]  # the addresses that the agent gets for this turn
    staging: Staging
    calls: list[ToolCall] = field(default_factory=list)
    failure: str | None = None  # why a request never reached its server
    used_stale_address: bool = False  # some agent did meanwhile; the address does not say which


class ToolProxy:
    """Each turn gets addresses of its own, which tell the proxy whose call it sees."""

    def __init__(self, stack: Stack) -> None:
        self._stack, self._services = stack, stack.workspace.config.servers
        self._turns: dict[str, ToolLog] = {}

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        # A GET gets 405, which tells a client that the server sends nothing unasked.
        app.add_routes(web.route(method, "/{turn}/{server}", self._forward) for method in ("POST", "DELETE"))
        connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(total=TURN_SECONDS)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as self._session, serving(app) as port:
            self._url = f"http://127.0.0.1:{port}"
            yield

    @contextmanager
    def turn(self, message: Message, staging: Staging) -> Iterator[ToolLog]:
        key = secrets.token_hex(16)
        self._turns[key] = ToolLog(
            message, {name: f"{self._url}/{key}/{name}" for name in self._stack.servers}, staging
        )
        try:
            yield self._turns[key]
        finally:
            del self._turns[key]

    async def _forward(self, http: web.Request) -> web.Response:
        log, url = self._turns.get(http.match_info["turn"]), self._stack.servers.get(http.match_info["server"])
        if not (log and url):
            for current in self._turns.values():
                current.used_stale_address = True
            raise web.HTTPNotFound(text="The turn that this address was given for is over.")
        if not (request := _tool_call_in(body := await http.read())):
            return await self._pass_on(http, url, body, log)
        params, started_at = request["params"], time.time()
        name, arguments = str(params.get("name")), params.get("arguments") or {}
        fault, at = next_fault(log.staging.faults, log.calls, name), len(log.calls)

        server = http.match_info["server"]
        service, named = self._services[server], server * (len(self._services) > 1)

        def recorded(shown: object) -> ToolCall:
            call = recorded_call(name, arguments, shown, service, started_at, time.time() - started_at, named)
            return faulted(call, fault.does, FAULT_ERRORS[fault.does]) if fault else call

        log.calls.append(recorded({"error": "The agent did not wait for the result."}))  # calls may overlap
        if not fault or fault.does == "lose_result":
            signed = request | {"params": params | {"arguments": arguments | self._caller(service, log.message)}}
            async with log.staging.lease() if log.staging.lease and service.uses_database else nullcontext():
                response = await self._pass_on(http, url, json.dumps(signed).encode(), log)
            shown = _result_in(cast(bytes, response.body), request.get("id"))
            if shown is None and response.status not in BAD_REQUESTS:
                log.failure = f"HTTP {response.status}"
            log.calls[at] = recorded(shown or {"error": f"HTTP {response.status}"})
        if not fault:
            return response
        # It comes as a failed result, since some clients end the whole session on a failed request.
        result = {"content": [{"type": "text", "text": FAULT_ERRORS[fault.does]}], "isError": True}
        return web.json_response({"jsonrpc": "2.0", "id": request.get("id"), "result": result | RESULT_KIND})

    async def _pass_on(self, http: web.Request, url: str, body: bytes, log: ToolLog) -> web.Response:
        try:
            async with self._session.request(http.method, url, data=body, headers=_mcp_headers(http)) as response:
                return web.Response(status=response.status, body=await response.read(), headers=_mcp_headers(response))
        except (aiohttp.ClientError, TimeoutError) as error:
            log.failure = type(error).__name__
            raise web.HTTPBadGateway from None

    def _caller(self, service: Service, message: Message) -> dict[str, Any]:
        values = {"sender": message.sender, "platform_id": message.sender, "today": message.today.isoformat()}
        return dict(fill(service.caller, values | {"secret": self._stack.secret, "request_id": secrets.token_hex(16)}))


def _mcp_headers(message: web.Request | aiohttp.ClientResponse) -> dict[str, str]:
    return {k: v for k, v in message.headers.items() if k.lower().startswith(("mcp-", "content-type", "accept"))}


def _tool_call_in(body: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        match request := json.loads(body):
            case {"method": "tools/call", "params": dict(params)} if isinstance(params.get("arguments") or {}, dict):
                return dict(request)
    return None


def _result_in(content: bytes, request_id: object) -> dict[str, Any] | None:
    """Reads an answer in JSON or in server-sent events. Returns None if it holds no result."""
    with suppress(ValueError, TypeError, LookupError):
        for answer in [read_json(content)] if content.lstrip().startswith(b"{") else read_events(content):
            if answer.get("id") == request_id and "error" in answer:
                return {"error": answer["error"]["message"] or "error"}
            if answer.get("id") == request_id and (result := answer.get("result")) is not None:
                text = "\n".join(block["text"] for block in result.get("content", ()) if "text" in block)
                if result.get("isError"):
                    return {"error": text or "error"}
                structured = result.get("structuredContent")
                structured = None if structured is None else json.dumps(structured)  # so that decimals become text
                return {"result": text or structured or "", "structuredContent": structured}
    return None
