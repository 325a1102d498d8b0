"""The loopback proxy through which Hermes reaches the model."""

import asyncio
import itertools
import secrets
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

import orjson
from aiohttp import web

from lukre_lab.common.digest import digest
from lukre_lab.relay.cut_prompts import Reading, why_cut
from lukre_lab.relay.dialects.base import Answer, Json, Prompt
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.errors import CallFailed
from lukre_lab.relay.provider import Exchange, Provider
from lukre_lab.relay.recording import record_request
from lukre_lab.relay.replay import Replay, TrialName
from lukre_lab.relay.substitutions import Substitutions
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.transcript import ModelCall
from lukre_lab.suite.config import Limits

TURN_HEADER = "X-Lab-Turn"
AUXILIARY_HEADER = "X-Lab-Auxiliary"  # names the turn that waits for one of Hermes' own calls
SCRIPTED_SUMMARY = Answer("Summary.")
MAX_REQUEST_BYTES = 64 << 20
FORWARDED_HEADERS = ("anthropic-beta", "anthropic-version")


@dataclass
class TurnLog:
    """The model calls of one turn. With a script, the relay answers them itself, the last answer repeating."""

    id: str
    script: Sequence[Answer] = ()
    substitutions: Substitutions = field(default_factory=lambda: Substitutions({}))
    trial: TrialName | None = None
    calls: list[ModelCall] = field(default_factory=list)
    prompt: Prompt | None = None  # the latest
    error: str | None = None
    cut_short: str | None = None

    @property
    def own_calls(self) -> list[ModelCall]:
        return [call for call in self.calls if not call.auxiliary]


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
        self.examples: Prompt | None = None  # the profile's example turns, once a first turn has shown them
        self._looked_up: dict[str, asyncio.Future[Json | None]] = {}
        self._turns: dict[str, TurnLog] = {}
        self._readings: dict[TrialName, Reading] = {}  # of each trial's latest call
        self._turn_numbers = itertools.count(1)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_post("/{prefix:.*}" + self.endpoint.dialect.path.removeprefix("/"), self._handle)
        app.router.add_get(self.endpoint.hermes_path + "/models", self._describe)
        app.router.add_post("/api/show", self._describe)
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
        self, script: Sequence[Answer], substitutions: Substitutions, trial: TrialName | None = None
    ) -> Iterator[TurnLog]:
        log = TurnLog(f"turn-{next(self._turn_numbers)}", script, substitutions, trial)
        self._turns[log.id] = log
        try:
            yield log
        finally:
            del self._turns[log.id]

    async def look_up(self, path: str, body: bytes | None = None) -> Json | None:
        """Asks the provider once."""
        if not self._provider:
            return None
        if path not in self._looked_up:
            self._looked_up[path] = asyncio.ensure_future(self._provider.look_up(path, body))
        return await asyncio.shield(self._looked_up[path])

    async def _describe(self, http: web.Request) -> web.Response:
        """Hermes asks the model's server for the context length, unless the profile gives one."""
        if not self._is_hermes(http):
            return _refusal(401)
        listing = http.method == "GET"
        answer = await self.look_up(self.endpoint.dialect.models_path if listing else http.path, await http.read())
        return web.json_response(answer) if answer else _refusal(404)

    def _is_hermes(self, http: web.Request) -> bool:
        key = http.headers.get("x-api-key") or http.headers.get("authorization", "").removeprefix("Bearer ")
        return secrets.compare_digest(key.encode(errors="replace"), self.token.encode())

    async def _handle(self, http: web.Request) -> web.Response:
        if not self._is_hermes(http):
            return _refusal(401)
        auxiliary = TURN_HEADER not in http.headers
        # A call that no turn waits for, such as a chat's title, is paid for and is in no transcript.
        log = self._turns.get(http.headers.get(AUXILIARY_HEADER if auxiliary else TURN_HEADER, ""))
        log = log or (TurnLog("background") if auxiliary else None)
        if log is None or log.error or self.halted.done():
            return _refusal()
        if not auxiliary and len(log.own_calls) >= self._limits.model_calls_per_turn:
            log.cut_short = f"it reached the limit of {len(log.own_calls)} model calls in a turn"
            return _refusal()
        body = log.substitutions.for_the_model(await http.read())
        headers = {name: http.headers[name] for name in FORWARDED_HEADERS if name in http.headers}
        try:
            request = orjson.loads(body)
            exchange = await self._answer(log, request, body, headers, auxiliary)
        except CallFailed as failure:
            whose = "a call of Hermes' own, such as the chat's compression, failed: " if auxiliary else ""
            log.error = f"{whose}{failure}"
            return _refusal()
        except Exception as reason:  # the runner raises it: a refused key, the spend cap, a full disk
            if not self.halted.done():
                self.halted.set_result(reason)
            return _refusal()
        if request.get("stream"):
            events = exchange.stream or self.endpoint.dialect.stream(exchange.response)
            return web.Response(body=events, content_type="text/event-stream")
        return web.Response(body=orjson.dumps(exchange.response), content_type="application/json")

    async def _answer(
        self, log: TurnLog, request: Json, body: bytes, headers: dict[str, str], auxiliary: bool
    ) -> Exchange:
        dialect = self.endpoint.dialect
        prompt = dialect.read_prompt(request)
        if "prompt_cache_key" in request:  # Hermes derived it from the prompt as it was before the substitutions
            request["prompt_cache_key"] = digest([prompt.instructions, prompt.tools])
            body = orjson.dumps(request)
        if (longest := self.endpoint.max_output_tokens) and not {"max_tokens", "max_completion_tokens"} & set(request):
            body = orjson.dumps(request := request | {"max_tokens": longest})  # newer Hermes ignores the setting
        recorded = record_request(request, prompt, self._blobs, None if auxiliary else self.examples)
        if log.script:
            answer = SCRIPTED_SUMMARY if auxiliary else log.script[min(len(log.own_calls), len(log.script) - 1)]
            call = ModelCall(started_at=time.time(), seconds=0)
            exchange = Exchange(call, dialect.write_answer(answer, len(prompt.messages)), answer)
        elif self._replay and log.trial and (earlier := self._replay.exchange(recorded, log.trial, dialect)):
            exchange = earlier
        elif self._provider:
            exchange = await self._provider.complete(body, headers)
        else:
            raise CallFailed("there is no model to ask")
        call = exchange.call
        call.request, call.answer, call.auxiliary = recorded, self._blobs.put(exchange.response), auxiliary
        written = orjson.dumps(exchange.response)
        if (restored := log.substitutions.from_the_model(written)) != written:
            exchange = Exchange(call, response := orjson.loads(restored), dialect.read_answer(response))
        answer = exchange.answer
        call.text, call.tools = answer.text, [name for name, _ in answer.calls]
        call.stop = "refusal" if answer.refused else "output limit" if answer.truncated else None
        log.calls.append(call)
        if not auxiliary:
            log.prompt = prompt
            self._check_it_was_read_whole(log, prompt, call)
        return exchange

    def _check_it_was_read_whole(self, log: TurnLog, prompt: Prompt, call: ModelCall) -> None:
        """Hosted providers refuse a prompt that is too long."""
        if log.trial and not self.endpoint.is_hosted:
            before, self._readings[log.trial] = self._readings.get(log.trial), Reading.of(prompt, call.usage.input)
            if cause := why_cut(self._readings[log.trial], before, counts_truly=self.endpoint.provider == "ollama"):
                raise CallFailed(cause)


def _refusal(status: int = 400) -> web.Response:
    """Hermes gives up at once on a 400. The cause stays here, where Hermes cannot try to mend it."""
    error = {"type": "invalid_request_error", "message": "The lab ended this turn."}
    return web.json_response({"type": "error", "error": error}, status=status)
