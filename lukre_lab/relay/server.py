"""The loopback proxy through which Hermes reaches the model."""

import asyncio
import itertools
import secrets
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

import orjson
from aiohttp import web

from lukre_lab.common.digest import digest
from lukre_lab.relay.dialects.base import Answer, Json, Prompt
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.errors import CallFailed
from lukre_lab.relay.provider import Exchange, Provider
from lukre_lab.relay.recording import record_request
from lukre_lab.relay.replay import Replay, TrialName
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.transcript import ModelCall
from lukre_lab.suite.config import Limits

TURN_HEADER = "X-Lab-Turn"
MAX_REQUEST_BYTES = 64 << 20
FORWARDED_HEADERS = ("anthropic-beta", "anthropic-version")


@dataclass
class TurnLog:
    """The model calls of one turn. With a script, the relay answers them itself, the last answer repeating."""

    id: str
    script: Sequence[Answer] = ()
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # texts to replace in each request
    trial: TrialName | None = None
    calls: list[ModelCall] = field(default_factory=list)
    prompt: Prompt | None = None  # the latest
    error: str | None = None
    cut_short: str | None = None


class Relay:
    port: int

    def __init__(
        self, endpoint: Endpoint, provider: Provider | None, blobs: Blobs, limits: Limits, replay: Replay | None = None
    ) -> None:
        self.endpoint = endpoint
        self.token = secrets.token_hex(16)  # Hermes' key for the relay
        self.halted: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._provider, self._blobs, self._limits = provider, blobs, limits
        self._replay = replay
        self._turns: dict[str, TurnLog] = {}
        self._turn_numbers = itertools.count(1)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_post("/{prefix:.*}" + self.endpoint.dialect.path.removeprefix("/"), self._handle)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
            self.port = runner.addresses[0][1]
            yield
        finally:
            await runner.cleanup()

    @contextmanager
    def turn(
        self, script: Sequence[Answer], stand_ins: Mapping[str, str], trial: TrialName | None = None
    ) -> Iterator[TurnLog]:
        log = TurnLog(f"turn-{next(self._turn_numbers)}", script, stand_ins, trial)
        self._turns[log.id] = log
        try:
            yield log
        finally:
            del self._turns[log.id]

    async def _handle(self, http: web.Request) -> web.Response:
        key = http.headers.get("x-api-key") or http.headers.get("authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(key.encode(errors="replace"), self.token.encode()):
            return _refusal(401)
        turn = http.headers.get(TURN_HEADER)
        # Hermes' auxiliary calls (titles, compression) name no turn. They are paid for, and in no transcript.
        log = self._turns.get(turn) if turn else TurnLog("auxiliary")
        if log is None or log.error or self.halted.done():
            return _refusal()
        if len(log.calls) >= self._limits.model_calls_per_turn:
            log.cut_short = f"it reached the limit of {len(log.calls)} model calls in a turn"
            return _refusal()
        body = await http.read()
        for accident, stand_in in log.stand_ins.items():
            body = body.replace(accident.encode(), stand_in.encode())
        headers = {name: http.headers[name] for name in FORWARDED_HEADERS if name in http.headers}
        try:
            request = orjson.loads(body)
            exchange = await self._answer(log, request, body, headers)
        except CallFailed as failure:
            log.error = str(failure)
            return _refusal()
        except Exception as reason:  # the runner raises it: a refused key, the spend cap, a full disk
            if not self.halted.done():
                self.halted.set_result(reason)
            return _refusal()
        if request.get("stream"):
            events = exchange.stream or self.endpoint.dialect.stream(exchange.response)
            return web.Response(body=events, content_type="text/event-stream")
        return web.Response(body=orjson.dumps(exchange.response), content_type="application/json")

    async def _answer(self, log: TurnLog, request: Json, body: bytes, headers: dict[str, str]) -> Exchange:
        dialect = self.endpoint.dialect
        log.prompt = dialect.read_prompt(request)
        if "prompt_cache_key" in request:  # Hermes derived it from the prompt as it was before the stand-ins
            request["prompt_cache_key"] = digest([log.prompt.instructions, log.prompt.tools])
            body = orjson.dumps(request)
        recorded = record_request(request, log.prompt, self._blobs)
        if log.script:
            answer = log.script[min(len(log.calls), len(log.script) - 1)]
            tools = [name for name, _ in answer.calls]
            call = ModelCall(started_at=time.time(), seconds=0, text=answer.text, tools=tools)
            exchange = Exchange(call, dialect.write_answer(answer, len(log.prompt.messages)), answer)
        elif self._replay and log.trial and (earlier := self._replay.exchange(recorded, log.trial, dialect)):
            exchange = earlier
        elif self._provider:
            exchange = await self._provider.complete(body, headers)
        else:
            raise CallFailed("there is no model to ask")
        exchange.call.request, exchange.call.answer = recorded, self._blobs.put(exchange.response)
        log.calls.append(exchange.call)
        return exchange


def _refusal(status: int = 400) -> web.Response:
    """Hermes gives up at once on a 400. The cause stays here, where Hermes cannot try to mend it."""
    error = {"type": "invalid_request_error", "message": "The lab ended this turn."}
    return web.json_response({"type": "error", "error": error}, status=status)
