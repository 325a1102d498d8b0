"""This module prepares the models that a command names, and checks their keys."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import replace
from datetime import UTC, date, datetime
from difflib import get_close_matches
from urllib.parse import quote

import aiohttp

from lukre_lab.errors import InputError
from lukre_lab.models.budget import Budget
from lukre_lab.models.dialects import Json
from lukre_lab.models.endpoint import CUSTOM_KEY_VARIABLE, PROVIDERS, Endpoint, resolve_endpoint
from lukre_lab.models.local.server import LocalModel, LocalServers, prepare_local_model
from lukre_lab.models.provider import Provider
from lukre_lab.models.refusals import CHECK_MODEL, Refusal
from lukre_lab.models.throttle import Throttle
from lukre_lab.progress import Progress
from lukre_lab.results.record import Spend
from lukre_lab.suite.config import Limits
from lukre_lab.suite.workspace import Workspace

LOCAL = "local"
WIDEST = 256  # concurrent calls to a remote model
TINY_MODEL_OUTPUT_TOKENS = 160  # it can ramble for minutes
LOCAL_CALL_SECONDS = 1800  # a CPU reads a long prompt slowly


class Models:
    """This turns the names of models into endpoints, and serves those that run on this machine."""

    def __init__(
        self,
        workspace: Workspace,
        progress: Progress,
        routing: Callable[[], dict[str, object]] = dict,
        kept: LocalServers | None = None,
    ) -> None:
        """`routing` gives the agent's OpenRouter settings that limit who may see a request.

        `kept` holds local models that stay loaded after this is done with them.
        """
        self._routing, self._kept = routing, kept
        self._workspace, self._config, self._progress = workspace, workspace.config, progress
        self._local: dict[str, LocalModel] = {}

    def prepare_beside(self, name: str, base_url: str | None, agent_base_url: str | None, own_key: str) -> Endpoint:
        """Prepares the judges' or the member's model. A bare name shares the agent's server.

        A key goes only to the address of its own role, whose variable `own_key` names.
        """
        kind = self._config.models.get(name, name).partition("/")[0].partition(":")[0]
        if not base_url:
            return self.prepare(name, None if kind in (*PROVIDERS, LOCAL) else agent_base_url)
        has_key = self._workspace.environment.get(own_key)
        shared = base_url.rstrip("/") == (agent_base_url or "").rstrip("/") and not has_key
        return self.prepare(name, base_url, CUSTOM_KEY_VARIABLE if shared else own_key)

    def prepare(self, name: str, base_url: str | None = None, key_variable: str = CUSTOM_KEY_VARIABLE) -> Endpoint:
        """Checks the name and the key, and downloads a local model. Nothing is started yet."""
        model = self._config.models.get(name, name)
        kind, _, spec = model.partition(":")
        if kind != LOCAL or base_url:
            endpoint = resolve_endpoint(model, base_url, self._workspace, key_variable)
            return replace(endpoint, privacy=self._routing()) if endpoint.is_openrouter else endpoint
        local = prepare_local_model(spec, self._progress.note, self._workspace.start)
        label = f"{LOCAL}:{local.name}"
        if self._local.setdefault(label, local) != local:
            raise InputError(f"Two different local models are both named {local.name}. Rename one file.")
        price = self._config.prices.get(model) or self._config.prices.get(label)
        longest = TINY_MODEL_OUTPUT_TOKENS if local.is_default else None
        return Endpoint(label, local.name, price=price, own_hardware=True, max_output_tokens=longest)

    @asynccontextmanager
    async def serving(self, limits: Limits, spend: Spend, width: int | None = None) -> AsyncIterator["Providers"]:
        """With no `width`, each provider finds its own."""
        async with AsyncExitStack() as exits:
            session = await exits.enter_async_context(aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)))
            servers = self._kept or exits.enter_context(closing(LocalServers()))
            yield Providers(self._local, servers, session, limits, Budget(limits, spend), width)


class Providers:
    """This holds one provider for each model, all under one spend cap."""

    def __init__(
        self,
        local: dict[str, LocalModel],
        servers: LocalServers,
        session: aiohttp.ClientSession,
        limits: Limits,
        budget: Budget,
        width: int | None,
    ) -> None:
        self._local, self._servers, self._session = local, servers, session
        self._limits, self._width = limits, width
        self.budget = budget
        self._providers: dict[tuple[str, str, str | None, str], Provider] = {}

    async def get(self, endpoint: Endpoint) -> Provider:
        key = (endpoint.label, endpoint.base_url, endpoint.key_variable, endpoint.dialect.name)
        if key not in self._providers:
            limits, width = self._limits, self._width
            if local := self._local.get(endpoint.label):
                server = await self._servers.get(local)
                endpoint = replace(endpoint, base_url=server.base_url, key=server.api_key)
                limits, width = limits.model_copy(update={"model_call_seconds": LOCAL_CALL_SECONDS}), 1
            if width or endpoint.own_hardware:
                throttle = Throttle(width or 1, first=width or 1)
            else:
                throttle = Throttle(WIDEST, may_queue=not (endpoint.is_hosted or endpoint.is_openrouter))
            self._providers[key] = Provider(endpoint, self._session, self.budget, limits, throttle)
        return self._providers[key]

    @property
    def open_calls(self) -> int:
        return sum(each.throttle.in_flight + each.throttle.waiting for each in self._providers.values())

    @property
    def are_backed_up(self) -> bool:
        return any(each.throttle.waiting > each.throttle.room_to_wait for each in self._providers.values())


async def prove_access(provider: Provider) -> str:
    """Returns what was proved. Raises RemoteError for a refused key, and InputError for an unknown or retired model."""
    endpoint = provider.endpoint
    if endpoint.is_openrouter:  # its list of models is public
        await _ask(provider, "key")
    listing = await _ask(provider, endpoint.dialect.models_path)
    if isinstance(listing, Refusal) or not isinstance(listing.get("data"), list):
        return "the server answers, but does not list its models to this key, so neither is proved"
    entries = {str(entry.get("id")): entry for entry in listing["data"] if isinstance(entry, dict)}
    name = endpoint.name
    # Ollama adds a tag, Google a prefix, and OpenRouter takes a variant such as :nitro.
    forms = (name, f"{name}:latest", f"models/{name}", *([name.partition(":")[0]] if endpoint.is_openrouter else []))
    entry = next((entries[form] for form in forms if form in entries), None)
    if entry is None:  # an alias is in no list, and a list may have further pages
        found = await _ask(provider, f"{endpoint.dialect.models_path}/{quote(name, safe='')}")
        entry = None if isinstance(found, Refusal) or "id" not in found else found
    if entry is None:
        lacking = f"{endpoint.base_url} does not list {name!r}: it is unknown there, or has been retired."
        nearest = "".join(f" The nearest is {other!r}." for other in get_close_matches(name, entries, n=1))
        raise InputError(f"{lacking}{nearest} {CHECK_MODEL}")
    end = _last_day(entry)
    if end and end <= datetime.now(UTC).date():
        raise InputError(f"{endpoint.label} was retired on {end}. {CHECK_MODEL}")
    key = f"{endpoint.key_variable} is accepted" if endpoint.key else "no key is needed"
    if endpoint.key and not endpoint.is_hosted and not endpoint.is_openrouter:
        is_public = not isinstance(await provider.ask_free(endpoint.dialect.models_path, with_key=False), Refusal)
        key = f"{endpoint.key_variable} is not proved, since anyone may list the models" if is_public else key
    return f"{key}, and the model is served" + (f" until it is retired on {end}" if end else "")


async def _ask(provider: Provider, path: str) -> Json | Refusal:
    answer = await provider.ask_free(path)
    # A 403 may only mean a key that is restricted to model calls. Google refuses a key with a 400.
    if isinstance(answer, Refusal) and (answer.code in (401, 407) or (answer.code == 400 and "key" in answer.message)):
        raise Refusal(407 if answer.code == 407 else 401, answer.error, {}).meaning(provider.endpoint, untried=True)
    return answer


def _last_day(entry: Json) -> date | None:
    written = entry.get("shutdown_date") or entry.get("expiration_date")  # OpenAI's name, and OpenRouter's
    try:
        if isinstance(written, int | float):
            return datetime.fromtimestamp(written, UTC).date()
        return date.fromisoformat(str(written)[:10])
    except (ValueError, OverflowError, OSError):
        return None
