"""Gets the models that a command names ready to answer, starting a local one if need be."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

import aiohttp

from lukre_lab.common.errors import SetupError
from lukre_lab.relay.budget import Budget
from lukre_lab.relay.endpoint import CUSTOM_KEY_VARIABLE, JUDGE_KEY_VARIABLE, PROVIDERS, Endpoint, resolve_endpoint
from lukre_lab.relay.provider import Provider
from lukre_lab.results.run import Spend
from lukre_lab.stack.local_model.server import LocalModel, prepare_local_model, start_local_model
from lukre_lab.stack.processes import Supervisor
from lukre_lab.suite.config import Limits
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.agent import profile_of
from lukre_lab.workflows.listener import Listener

LOCAL = "local"
DEFAULT_WIDTH = 16  # calls at once to a remote model
TINY_MODEL_OUTPUT_TOKENS = 160  # it can ramble for minutes
LOCAL_CALL_SECONDS = 1800  # a CPU reads a long prompt slowly
PRIVACY_KEYS = ("data_collection", "zdr", "only", "ignore")  # of `provider_routing`


class Models:
    def __init__(self, workspace: Workspace, listener: Listener) -> None:
        self._workspace, self._config, self._listener = workspace, workspace.config, listener
        self._local: dict[str, LocalModel] = {}

    def prepare_judge(self, name: str, base_url: str | None, agent_base_url: str | None) -> Endpoint:
        """A key goes only to the address of its own role. A judge with a bare name shares the agent's server."""
        kind = self._config.models.get(name, name).partition("/")[0].partition(":")[0]
        if not base_url:
            return self.prepare(name, None if kind in (*PROVIDERS, LOCAL) else agent_base_url)
        shared = base_url.rstrip("/") == (agent_base_url or "").rstrip("/") and not os.environ.get(JUDGE_KEY_VARIABLE)
        return self.prepare(name, base_url, CUSTOM_KEY_VARIABLE if shared else JUDGE_KEY_VARIABLE)

    def prepare(self, name: str, base_url: str | None = None, key_variable: str = CUSTOM_KEY_VARIABLE) -> Endpoint:
        """Checks the name and the key, and downloads a local model. Nothing is started yet."""
        model = self._config.models.get(name, name)
        kind, _, spec = model.partition(":")
        if kind != LOCAL or base_url:
            endpoint = resolve_endpoint(model, base_url, self._config, key_variable)
            return replace(endpoint, privacy=self._privacy()) if endpoint.is_openrouter else endpoint
        local = prepare_local_model(spec, self._listener.note)
        label = f"{LOCAL}:{local.name}"
        if self._local.setdefault(label, local) != local:
            raise SetupError(f"Two different local models are both named {local.name}. Rename one file.")
        price = self._config.prices.get(model) or self._config.prices.get(label)
        longest = TINY_MODEL_OUTPUT_TOKENS if local.is_default else None
        return Endpoint(label, local.name, price=price, own_hardware=True, max_output_tokens=longest)

    def _privacy(self) -> dict[str, object]:
        routing = profile_of(self._workspace).settings.get("provider_routing")
        return {key: routing[key] for key in PRIVACY_KEYS if routing.get(key)} if isinstance(routing, dict) else {}

    @asynccontextmanager
    async def serving(self, limits: Limits, spend: Spend, width: int) -> AsyncIterator["Providers"]:
        async with AsyncExitStack() as exits:
            session = await exits.enter_async_context(aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)))
            yield Providers(self._local, exits, session, limits, Budget(limits, spend), width)


class Providers:
    """One provider a model, all under one spend cap."""

    def __init__(
        self,
        local: dict[str, LocalModel],
        exits: AsyncExitStack,
        session: aiohttp.ClientSession,
        limits: Limits,
        budget: Budget,
        width: int,
    ) -> None:
        self._local, self._exits, self._session = local, exits, session
        self._limits, self._width = limits, width
        self.budget = budget
        self._providers: dict[tuple[str, str, str | None], Provider] = {}

    async def get(self, endpoint: Endpoint) -> Provider:
        key = (endpoint.label, endpoint.base_url, endpoint.key_variable)
        if key not in self._providers:
            limits, width = self._limits, self._width
            if local := self._local.get(endpoint.label):
                server = await start_local_model(self._exits.enter_context(Supervisor()), local)
                endpoint = replace(endpoint, base_url=server.base_url, key=server.api_key)
                limits, width = limits.model_copy(update={"model_call_seconds": LOCAL_CALL_SECONDS}), 1
            self._providers[key] = Provider(endpoint, self._session, self.budget, limits, width)
        return self._providers[key]
