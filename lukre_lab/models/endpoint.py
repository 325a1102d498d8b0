"""An endpoint says where a model's calls go, with which key and at what price."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from lukre_lab.common.pricing import Cost, Price, Usage, listed_cost
from lukre_lab.errors import InputError
from lukre_lab.models.dialects import Dialect
from lukre_lab.models.dialects.chat import ChatCompletions
from lukre_lab.models.dialects.messages import Messages
from lukre_lab.models.dialects.responses import Responses
from lukre_lab.results.folder import price_for
from lukre_lab.suite.workspace import Workspace

CUSTOM_KEY_VARIABLE = "LAB_API_KEY"  # for the agent's --base-url, so that no provider's key goes to another host
JUDGE_KEY_VARIABLE = "LAB_JUDGE_API_KEY"  # for an address that is given for the judges
MEMBER_KEY_VARIABLE = "LAB_MEMBER_API_KEY"  # and for the model that plays the member
LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class KnownProvider:
    """This is a provider that the lab knows by name, with its address, key variable and wire format."""

    base_url: str
    key_variable: str | None
    dialect: Dialect


DIALECTS = {dialect.name: dialect for dialect in (ChatCompletions(), Responses(), Messages())}
UNSERVED = (("openai", Messages.name), ("anthropic", Responses.name))
# Each has the format that Hermes picks for that host.
PROVIDERS = {
    "openai": KnownProvider("https://api.openai.com/v1", "OPENAI_API_KEY", Responses()),
    "anthropic": KnownProvider("https://api.anthropic.com", "ANTHROPIC_API_KEY", Messages()),
    "openrouter": KnownProvider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", ChatCompletions()),
    "ollama": KnownProvider("http://127.0.0.1:11434/v1", None, ChatCompletions()),
}


@dataclass(frozen=True)
class Endpoint:
    """An endpoint is one model at one address, with its key and its price."""

    label: str  # as runs and reports name the model
    name: str  # as the provider does
    base_url: str = ""
    dialect: Dialect = field(default_factory=ChatCompletions)
    key: str = field(default="", repr=False)
    key_variable: str | None = None
    provider: str | None = None
    price: Price | None = None  # from lab.toml
    own_hardware: bool = False  # nothing to pay, so nothing to cap
    max_output_tokens: int | None = None  # in place of the profile's
    privacy: dict[str, object] = field(default_factory=dict)  # OpenRouter's routing that limits who sees a request

    @property
    def usual_url(self) -> str:
        return PROVIDERS[self.provider].base_url if self.provider else self.base_url

    @property
    def is_local(self) -> bool:
        """Whether the lab itself serves the model."""
        return self.own_hardware and not self.provider

    @property
    def is_hosted(self) -> bool:
        """Whether it is one of the hosted providers, and not any server behind --base-url."""
        return bool(self.provider and self.key_variable) and self.key_variable not in (
            CUSTOM_KEY_VARIABLE,
            JUDGE_KEY_VARIABLE,
            MEMBER_KEY_VARIABLE,
        )

    @property
    def is_openrouter(self) -> bool:
        return self.provider == "openrouter" or urlsplit(self.base_url).hostname == "openrouter.ai"

    def speaking(self, api: str) -> "Endpoint":
        """Returns the same model in the wire format that the agent speaks."""
        if api == self.dialect.name:
            return self
        if self.is_local or (self.is_hosted and (self.provider, api) in UNSERVED):
            raise InputError(f"{self.label} is not served in the format {api!r}, which agent.api in lab.toml names.")
        url = self.base_url + "/v1" * (self.dialect.name == Messages.name)  # only Anthropic's address lacks it
        return replace(self, dialect=DIALECTS[api], base_url=url.removesuffix("/v1" * (api == Messages.name)))

    def quotable(self, text: str) -> str:
        """A provider's words, short and without the key."""
        hidden = text.replace(self.key, "[hidden]") if self.key else text
        return " ".join(hidden[:1000].split())[:300]

    def cost_of(self, usage: Usage) -> Cost | None:
        if self.price:
            return self.price.of(usage)
        if self.own_hardware:
            return None
        return listed_cost(usage, self.name.removeprefix(f"{self.provider}/"), self.provider)


def resolve_endpoint(
    model: str, base_url: str | None, workspace: Workspace, key_variable: str = CUSTOM_KEY_VARIABLE
) -> Endpoint:
    """For any model but `local`, which the stack serves."""
    config, environment = workspace.config, workspace.environment
    prefix, _, name = model.partition("/")
    provider = prefix if prefix in PROVIDERS and name else None
    price = config.prices.get(model)
    if base_url:
        options = {JUDGE_KEY_VARIABLE: "The judges' address", MEMBER_KEY_VARIABLE: "--member-base-url"}
        option = options.get(key_variable, "--base-url")
        url, key = _checked_url(base_url, option, key_variable), _key_in(environment, key_variable)
        return Endpoint(model, model, url, ChatCompletions(), key, key_variable, provider, price)
    if provider is None:
        forms = ", ".join([*(f"{known}/NAME" for known in PROVIDERS), "local", *config.models])
        raise InputError(
            f"Unknown model {model!r}. Use one of {forms}; or any name with --base-url (for judges, --judge-base-url)."
        )
    known, url_variable = PROVIDERS[provider], f"{provider.upper()}_BASE_URL"
    key = _key_in(environment, known.key_variable) if known.key_variable else ""
    if known.key_variable and not key:
        raise InputError(f"{model} needs a key: set {known.key_variable}, in the environment or in .env.")
    url = _checked_url(environment.get(url_variable) or known.base_url, url_variable, known.key_variable)
    free = provider == "ollama"
    return Endpoint(model, name, url, known.dialect, key, known.key_variable, provider, price, free)


def priced_as(model: str, prices: Mapping[str, Price]) -> Endpoint:
    """A stored run's model, for its prices alone."""
    prefix = model.partition("/")[0]
    provider, free = prefix if prefix in PROVIDERS else None, model.startswith(("local:", "ollama/"))
    return Endpoint(model, model, provider=provider, price=price_for(model, prices), own_hardware=free)


def _key_in(environment: Mapping[str, str], variable: str) -> str:
    key = environment.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a line break or a character that no key has. Paste it again.")
    return key


def _checked_url(url: str, origin: str, key_variable: str | None) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"{origin} must be an address such as http://127.0.0.1:8000/v1.")
    if parts.username or parts.query:
        raise InputError(
            f"{origin} must hold no login or query." + f" Put the key in {key_variable}." * bool(key_variable)
        )
    return url.rstrip("/").removesuffix(ChatCompletions.path)


def proxy_for(base_url: str) -> str | None:
    url = urlsplit(base_url)
    if url.hostname in LOOPBACK or proxy_bypass(url.netloc) or not (proxy := getproxies().get(url.scheme)):
        return None
    if "://" not in proxy:  # as curl and Hermes read it
        return f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        raise InputError(f"{url.scheme.upper()}_PROXY must be an HTTP proxy, such as http://127.0.0.1:3128.")
    return proxy
