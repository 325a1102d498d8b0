"""The relay is the loopback proxy through which the agent reaches the model. It records every call."""

import asyncio
import itertools
import re
import secrets
import socket
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Self

import orjson
from aiohttp import web

from lukre_lab.common.tools import plain_tool_name
from lukre_lab.models.dialects import Answer, Dialect, Json, Prompt, StructuredQuestion, without_media
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.models.provider import Exchange, Provider
from lukre_lab.models.refusals import CallFailed
from lukre_lab.models.truncation import Reading, why_cut
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import Spend
from lukre_lab.results.transcript import ModelCall, ModelRequest
from lukre_lab.suite.config import Limits
from lukre_lab.suite.digest import digest

FIXED_FOLDER = "/opt/agent"
LOCAL_DIGITS = 8  # the end of a phone number, which every way of writing it keeps
PROMPT_FIELDS = ("messages", "input", "system", "instructions", "tools")
RANDOM_FIELDS = ("session_id",)  # OpenRouter's, which is new in every trial
TrialName = tuple[str, int]  # case, repeat
TURN_HEADER = "X-Lab-Turn"
AUXILIARY_HEADER = "X-Lab-Auxiliary"  # names the turn that waits for one of the runtime's own calls
SCRIPTED_SUMMARY = Answer("Summary.")
MAX_REQUEST_BYTES = 64 << 20
CURRENT_KEY = "Use the key that came with the current message."
FORWARDED_HEADERS = ("anthropic-beta", "anthropic-version")


@dataclass
class Substitutions:
    """These give the model fixed phone numbers and folders in place of those that differ from trial to trial.

    So a case always makes the same request, which providers can cache. The model's answers are mapped back.
    """

    phones: dict[str, str]  # real -> fixed
    folder: str | None = None

    @classmethod
    def of(cls, senders: Iterable[str], folder: str | None = None) -> Self:
        return cls({sender: f"55119900001{member:02}" for member, sender in enumerate(senders, 1)}, folder)

    def for_the_model(self, text: bytes) -> bytes:
        for real, fixed in self.phones.items():
            text = _with_phone(text, real, fixed)
        return text.replace(self.folder.encode(), FIXED_FOLDER.encode()) if self.folder else text

    def from_the_model(self, text: bytes) -> bytes:
        for real, fixed in self.phones.items():
            text = _with_phone(text, fixed, real)
        return text


def _with_phone(text: bytes, old: str, new: str) -> bytes:
    """Keeps the way that it is written, as in "(11) 99000-0101"."""
    was, now = old[-LOCAL_DIGITS:].encode(), new[-LOCAL_DIGITS:].encode()
    if was[:4] not in text:
        return text
    written = rb"%b(?:(?<=9%b)|(?<=9[ .-]%b))([ .-]?)%b(?!\d)" % (was[:4], was[:4], was[:4], was[4:])
    return re.sub(written, lambda match: now[:4] + match[1] + now[4:], text)


def record_request(request: Json, prompt: Prompt, blobs: Blobs, examples: Prompt | None = None) -> ModelRequest:
    """`examples` holds the profile's example turns, with which the messages begin."""
    instructions, tools = blobs.put(prompt.instructions), blobs.put(prompt.tools)
    messages = blobs.put_list(prompt.messages)
    settings = {name: value for name, value in request.items() if name not in PROMPT_FIELDS + RANDOM_FIELDS}
    results: Counter[str] = Counter()
    example_size, example_results = (_size(examples.messages), len(examples.results)) if examples else (0, 0)
    for tool, content in prompt.results[example_results:]:
        results[f"result: {plain_tool_name(tool)}"] += _size(content)
    return ModelRequest(
        key=digest([instructions, tools, messages, settings]),
        instructions=instructions,
        tools=tools,
        messages=messages,
        sizes={
            "instructions": _size(prompt.instructions),
            "tool definitions": _size(prompt.tools),
            **({"example turns": example_size} if example_size else {}),
            "history": max(_size(prompt.messages) - example_size - results.total(), 0),
            **results,
        },
    )


def _size(value: object) -> int:
    return len(orjson.dumps(value))


class Replay:
    """A replay answers model calls from an earlier run. It matches by repeat too, so that repeats stay distinct."""

    def __init__(self, earlier: StoredRun) -> None:
        self._blobs = earlier.folder.blobs
        self._blobs.load()  # damage is reported now, not in the middle of the run
        self._calls: dict[tuple[str, int], dict[str, ModelCall]] = {}  # request, repeat -> case -> call
        for trial in earlier.trials:
            for call in (call for turn in trial.transcript.turns for call in (*turn.model_calls, *turn.member_calls)):
                if call.request and call.answer:
                    self._calls.setdefault((call.request.key, trial.repeat), {})[trial.case] = call

    def __bool__(self) -> bool:
        return bool(self._calls) and self._blobs.path is not None and self._blobs.path.exists()

    def exchange(self, request: ModelRequest, trial: TrialName, dialect: Dialect) -> Exchange | None:
        case, repeat = trial
        if not (by_case := self._calls.get((request.key, repeat))):
            return None
        call = by_case.get(case) or next(iter(by_case.values()))
        response = self._blobs.get(str(call.answer))
        again = call.model_copy(update={"replayed": True, "started_at": time.time(), "seconds": 0, "attempts": 1})
        return Exchange(again, response, dialect.read_answer(response))


@dataclass
class TurnLog:
    """This logs the model calls of a turn. With a script, the relay answers them itself, repeating the last answer."""

    id: str
    script: Sequence[Answer] = ()
    substitutions: Substitutions = field(default_factory=lambda: Substitutions({}))
    trial: TrialName | None = None
    calls: list[ModelCall] = field(default_factory=list)
    prompt: Prompt | None = None  # the latest
    error: str | None = None
    cut_short: str | None = None
    lease: Callable[[], AbstractAsyncContextManager[None]] | None = None  # the agent's tool calls must wait for this
    open_calls: int = 0
    active_at: float = field(default_factory=time.monotonic)  # when the turn began, or its last call ended

    @property
    def idle_seconds(self) -> float:
        return 0 if self.open_calls else time.monotonic() - self.active_at

    @property
    def own_calls(self) -> list[ModelCall]:
        return [call for call in self.calls if not call.auxiliary]


@dataclass(frozen=True)
class RelayAddress:
    """This is a port and a key that one relay after another can take over."""

    listener: socket.socket = field(default_factory=lambda: socket.create_server(("127.0.0.1", 0)))
    token: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)


class Relay:
    """The relay is the proxy between the agent and the provider, which records each call under its turn."""

    port: int

    def __init__(
        self, endpoint: Endpoint, provider: Provider | None, blobs: Blobs, limits: Limits, replay: Replay | None = None
    ) -> None:
        self.endpoint = endpoint
        self.token = secrets.token_hex(16)  # the agent's key for the relay
        self.base_path = "/v1"  # where the agent may ask for the list of models
        self.halted: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._provider, self._blobs, self._limits = provider, blobs, limits
        self._replay = replay
        self.own_spend = Spend()  # of `ask`
        self.examples: Prompt | None = None  # the profile's example turns, once a first turn has shown them
        self._looked_up: dict[str, asyncio.Future[Json | None]] = {}
        self._turns: dict[str, TurnLog] = {}
        self._readings: dict[TrialName, Reading] = {}  # of each trial's latest call
        self.on_answer: Callable[[Answer], None] = lambda answer: None
        self._ranks: dict[TrialName | None, int] = {}
        self._turn_numbers = itertools.count(1)

    @asynccontextmanager
    async def serving(self, address: RelayAddress | None = None) -> AsyncIterator[None]:
        self.token = address.token if address else self.token
        app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        app.router.add_post("/{prefix:.*}" + self.endpoint.dialect.path.removeprefix("/"), self._handle)
        app.router.add_get("/{prefix:.*}/models", self._describe)
        app.router.add_post("/lab/lease", self._lease)
        app.router.add_post("/api/show", self._describe)
        async with serving(app, address.listener.dup() if address else None) as self.port:
            yield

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

    async def ask(self, question: StructuredQuestion, trial: TrialName) -> ModelCall:
        """Makes a call of the lab's own, which is recorded, capped and replayed as the agent's are."""
        request = self.endpoint.dialect.structured_request(self.endpoint.name, self.endpoint.provider, question)
        exchange = await self._answer(TurnLog("", trial=trial), request, orjson.dumps(request), {}, auxiliary=True)
        self.own_spend += Spend.of([exchange.call])
        return exchange.call

    async def _describe(self, http: web.Request) -> web.Response:
        """An agent may ask the model's server for the context length."""
        listing = http.method == "GET"
        if listing and http.path != f"{self.base_path}/models":
            raise web.HTTPNotFound
        if self._turn_in_key(http) is None:
            return _refusal(401)
        answer = await self.look_up(self.endpoint.dialect.models_path if listing else http.path, await http.read())
        return web.json_response(answer) if answer else _refusal(404)

    async def _lease(self, http: web.Request) -> web.StreamResponse:
        """Answers once the turn's rows are in the database, and keeps them there until the caller hangs up."""
        if not ((log := self._turns.get(self._turn_in_key(http) or "")) and log.lease):
            return _refusal()
        async with log.lease():
            await (granted := web.StreamResponse()).prepare(http)
            await granted.write(b"\n")
            await asyncio.Event().wait()
        return granted

    def key_for(self, log: TurnLog) -> str:
        """Returns a key that names its turn, for an agent that adds no header of the lab's."""
        return f"{self.token}.{log.id}"

    def _turn_in_key(self, http: web.Request) -> str | None:
        """Returns None for a wrong key, and "" for a right one that names no turn."""
        key = http.headers.get("x-api-key") or http.headers.get("authorization", "").removeprefix("Bearer ")
        token, _, turn = key.partition(".")
        return turn if secrets.compare_digest(token.encode(errors="replace"), self.token.encode()) else None

    async def _handle(self, http: web.Request) -> web.Response:
        if (turn := self._turn_in_key(http)) is None:
            return _refusal(401, f"This is not the relay's key. {CURRENT_KEY}")
        if turn and turn not in self._turns:
            return _refusal(400, f"The turn that this key was given for is over. {CURRENT_KEY}")
        turn = turn or http.headers.get(TURN_HEADER, "")
        auxiliary = not turn
        # A call that no turn waits for, such as a chat's title, is paid for and is in no transcript.
        log = self._turns.get(turn or http.headers.get(AUXILIARY_HEADER, ""))
        log = log or (TurnLog("background") if auxiliary else None)
        if log is None or log.error or self.halted.done():
            return _refusal()
        if not auxiliary and len(log.own_calls) >= self._limits.model_calls_per_turn:
            log.cut_short = f"it reached the limit of {len(log.own_calls)} model calls in a turn"
            return _refusal()
        body = log.substitutions.for_the_model(await http.read())
        headers = {name: http.headers[name] for name in FORWARDED_HEADERS if name in http.headers}
        log.open_calls += 1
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
        finally:
            log.open_calls, log.active_at = log.open_calls - 1, time.monotonic()
        if request.get("stream"):
            events = exchange.stream or self.endpoint.dialect.stream(exchange.response)
            return web.Response(body=events, content_type="text/event-stream")
        return web.Response(body=orjson.dumps(exchange.response), content_type="application/json")

    async def _answer(
        self, log: TurnLog, request: Json, body: bytes, headers: dict[str, str], auxiliary: bool
    ) -> Exchange:
        dialect = self.endpoint.dialect
        prompt = dialect.read_prompt(request)
        if "prompt_cache_key" in request:  # the agent derived it from the prompt as it was before the substitutions
            request["prompt_cache_key"] = digest([prompt.instructions, prompt.tools])
            body = orjson.dumps(request)
        if (longest := self.endpoint.max_output_tokens) and not {"max_tokens", "max_completion_tokens"} & set(request):
            body = orjson.dumps(request := request | {"max_tokens": longest})  # newer Hermes ignores the setting
        text, attachments = without_media(body)  # the run holds each attachment once, as a file
        stored = dialect.read_prompt(orjson.loads(text)) if attachments else prompt
        recorded = record_request(request, stored, self._blobs, None if auxiliary else self.examples)
        if log.script:
            answer = SCRIPTED_SUMMARY if auxiliary else log.script[min(len(log.own_calls), len(log.script) - 1)]
            call = ModelCall(started_at=time.time(), seconds=0)
            exchange = Exchange(call, dialect.write_answer(answer, len(prompt.messages)), answer)
        elif self._replay and log.trial and (earlier := self._replay.exchange(recorded, log.trial, dialect)):
            exchange = earlier
        elif self._provider:
            # Trials that have begun go first, so that a run that stops early leaves few of them half done.
            rank = self._ranks.setdefault(log.trial, len(self._ranks))
            exchange = await self._provider.complete(body, headers, rank=rank)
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
        self.on_answer(answer)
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


@asynccontextmanager
async def serving(app: web.Application, listener: socket.socket | None = None) -> AsyncIterator[int]:
    """Serves on a free loopback port, and yields that port."""
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
    await runner.setup()
    try:
        await web.SockSite(runner, listener or socket.create_server(("127.0.0.1", 0)), backlog=1024).start()
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


def _refusal(status: int = 400, message: str = "The lab ended this turn.") -> web.Response:
    """Clients give up at once on a 400. The cause stays here, where the agent cannot try to work around it."""
    error = {"type": "invalid_request_error", "message": message}
    return web.json_response({"type": "error", "error": error}, status=status)
