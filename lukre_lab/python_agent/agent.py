"""This is the `Agent` that is a Python function."""

import asyncio
import inspect
import marshal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from lukre_lab.concurrency import unless
from lukre_lab.errors import InputError, StartupError
from lukre_lab.models.dialects import Answer, text_of
from lukre_lab.models.relay import Relay, Substitutions, TurnLog
from lukre_lab.progress import Progress
from lukre_lab.python_agent.function import call, described, load_function
from lukre_lab.python_agent.tool_proxy import ToolProxy
from lukre_lab.results.keys import KeyMask
from lukre_lab.results.transcript import CRASH, OUTPUT_LIMIT, Unanswered
from lukre_lab.run.agent import AgentInfo, Message, Response, Staging
from lukre_lab.stack.stack import Stack, StackFailure
from lukre_lab.suite.digest import digest
from lukre_lab.suite.workspace import Workspace


@dataclass(frozen=True)
class Connections:
    """These are the addresses that a Python agent must use for one message. They stop working when it returns."""

    base_url: str  # of the relay, to give to the model's client
    api_key: str = field(repr=False)  # for the relay; it is not the provider's key
    model: str
    servers: dict[str, str] = field(repr=False)  # each MCP server's name -> its address, over streamable HTTP


Reply = str | list[str] | None
AgentFunction = Callable[[Message, Connections], Reply | Awaitable[Reply]]


class PythonAgent:
    """This agent is a function from a message and its connections to the reply."""

    name = "the agent"
    remembers = False

    def __init__(self, workspace: Workspace, function: AgentFunction | None = None) -> None:
        """Without a function, it imports the one that lab.toml names."""
        settings = workspace.config.agent
        self._workspace, self._label = workspace, settings.callable
        self.api: str | None = settings.api
        self.files: dict[str, str] = {}  # code may hold keys, so a run stores only its hash
        if function and not callable(function):
            raise InputError("`agent` takes a function. To name one, set `callable` under [agent] in lab.toml.")
        if function:
            self._function, self._label = function, getattr(function, "__name__", type(function).__name__)
            sources = [_source_of(function)]
        else:
            self._function, sources = load_function(str(settings.callable), workspace.root)
        try:
            inspect.signature(self._function).bind(None, None)
        except TypeError:
            raise InputError(
                f"The agent {self._label} must take two arguments: the message and its connections."
            ) from None
        self.hash = digest([self._label, self.api, *(sha256(source).hexdigest() for source in sources)])

    def install(self, progress: Progress) -> None:
        pass

    def examine(self, progress: Progress) -> str:
        return f"{self._label} can be imported; `lab check` tries it"

    @asynccontextmanager
    async def start(self, stack: Stack, relay: Relay, trials_at_once: int) -> AsyncIterator["RunningFunction"]:
        await stack.start()
        proxy = ToolProxy(stack)
        async with proxy.serving():
            running = RunningFunction(self._function, self._workspace, relay, proxy)
            await running.warm_up(stack)
            yield running


class RunningFunction:
    """This is a Python agent with its relay and its tool proxy."""

    info: AgentInfo
    has_changed = False

    def __init__(self, function: AgentFunction, workspace: Workspace, relay: Relay, proxy: ToolProxy) -> None:
        self._function, self._workspace, self._relay, self._proxy = function, workspace, relay, proxy

    async def warm_up(self, stack: Stack) -> None:
        """Learns the agent's prompt and tools from one throwaway turn."""
        greeting, tools = Message.greeting(self._workspace.config), await _tools_of(stack.servers)
        with self._relay.turn([Answer("ok")], Substitutions.of([greeting.sender])) as log:
            try:
                response = await self.send(greeting, log, Staging())
            except StackFailure as failure:
                raise StartupError(f"On the agent's first message, {failure}.") from None
        if response.error:
            raise StartupError(f"On a first message, {response.error}.")
        if response.unanswered and not log.prompt:  # after the model's "ok", it may only have wanted another form
            raise InputError(f"On a first message, before any model call, {response.unanswered.reason}")
        instructions, offered = (log.prompt.instructions, log.prompt.tools) if log.prompt else (None, {})
        self.info = AgentInfo(text_of(instructions), text_of(instructions), digest(instructions), offered, tools)

    async def leave_unanswered(self, message: Message, log: TurnLog) -> Response:
        raise NotImplementedError("a function asks by returning, so none of its responses waits")

    async def send(self, message: Message, log: TurnLog, staging: Staging) -> Response:
        relay = self._relay
        base_url = f"http://127.0.0.1:{relay.port}" + "/v1" * (relay.endpoint.dialect.name != "messages")
        with self._proxy.turn(message, staging) as tools:
            connections = Connections(base_url, relay.key_for(log), relay.endpoint.name, tools.servers)
            watcher = asyncio.create_task(_stalled(log, self._workspace.config.limits.idle_seconds))
            try:
                reply = await unless(watcher, call(self._function, message, connections))
            except TimeoutError as error:
                return Response("", tools.calls, error=str(error))
            finally:
                watcher.cancel()
        if tools.failure:
            raise StackFailure(f"a request never reached the service ({tools.failure})")
        if isinstance(reply, BaseException):
            reason = f"the agent raised {described(reply, self._workspace.root)}".replace(relay.token, "[hidden]")
            reason = KeyMask(self._workspace.environment).text(reason)  # before it is cut, which could split a key
            if tools.used_stale_address:
                reason = f"the agent used the MCP address of an earlier message, and not this one's; {reason}"
            return Response("", tools.calls, unanswered=Unanswered(cause=CRASH, reason=_encodable(reason[:1000])))
        messages = [reply] if isinstance(reply, str) else [] if reply is None else reply
        if not (isinstance(messages, list) and all(isinstance(text, str) for text in messages)):
            raise InputError(f"The agent must return a text or a list of texts, and returned {type(reply).__name__}.")
        was_cut = log.calls and log.calls[-1].stop == "output limit"
        cut = (
            Unanswered(cause=OUTPUT_LIMIT, reason="the model's answer was cut at its output limit") if was_cut else None
        )
        return Response(_encodable("\n\n".join(messages)), tools.calls, unanswered=cut)


async def _stalled(log: TurnLog, limit: float) -> Exception:
    while (left := limit - log.idle_seconds) > 0:  # noqa: ASYNC110 - the deadline moves with each call
        await asyncio.sleep(left)
    return TimeoutError(f"the agent neither returned nor called the model for {limit:g} s (limits.idle_seconds)")


async def _tools_of(servers: dict[str, str]) -> dict[str, Any]:
    from mcp import Client  # slow to import

    tools = {}
    for name, url in servers.items():
        try:
            async with Client(url) as client:
                pages = [await client.list_tools()]
                while cursor := pages[-1].next_cursor:
                    pages.append(await client.list_tools(cursor=cursor))
        except Exception as error:
            raise StartupError(f"The service {name} did not list its tools. Check its mcp_path in lab.toml.") from error
        for tool in (tool for page in pages for tool in page.tools):
            tools[tool.name] = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    return tools


def _source_of(function: AgentFunction) -> bytes:
    try:
        return inspect.getsource(function).encode()
    except (OSError, TypeError):  # it was typed at a prompt, or is no plain function
        return marshal.dumps(getattr(function, "__code__", None))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
