"""This module writes what Hermes starts with: the profile as it is, but wired to this stack and to nothing else."""

import asyncio
import hashlib
import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from lukre_lab.common.pricing import listed_context_length
from lukre_lab.common.tools import tool_prefix
from lukre_lab.hermes.profile import SOUL, Profile
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.models.relay import Relay
from lukre_lab.stack.stack import fill, url_placeholders
from lukre_lab.suite.config import Config
from lukre_lab.suite.digest import digest

Settings = dict[str, Any]

PLUGINS = Path(__file__).parents[1] / "plugins"
LAB_PLUGINS = {"lukre-chat-adapter": Path(__file__).with_name("chat_adapter"), "lukre-identity": PLUGINS / "identity"}
API_MODES = {"chat_completions": "chat_completions", "responses": "codex_responses", "messages": "anthropic_messages"}
CHAT_PLATFORMS = (
    *("dingtalk", "discord", "email", "feishu", "google_chat", "homeassistant", "irc", "line", "matrix", "mattermost"),
    *("ntfy", "photon", "raft", "signal", "simplex", "slack", "sms", "teams", "telegram", "wecom", "whatsapp"),
)
# These would contact other hosts, start work of their own, or hold up the lab's chats.
ALWAYS: Settings = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "curator": {"enabled": False},
    "kanban": {"dispatch_in_gateway": False},
    "stt": {"enabled": True},  # the chat adapter gives each voice note's transcript, so no service is asked
    "memory": {"provider": ""},
    "skills": {"inline_shell": False, "external_dirs": []},
    "streaming": {"enabled": False},
}
LEFT_OUT = (
    *CHAT_PLATFORMS,
    *("providers", "custom_providers", "fallback_model", "fallback_providers", "smart_model_routing", "moa"),
    *("hooks", "quick_commands", "cron", "secrets", "honcho", "dashboard", "terminal", "human_delay"),
    *("multiplex_profiles", "profile_routes", "max_concurrent_sessions"),
)
GATEWAY_KEYS_KEPT = ("message_timestamps", "group_sessions_per_user")  # the rest name platforms, proxies and servers
SERVER_KEYS_KEPT = ("tools", "timeout", "supports_parallel_tool_calls")
ROUTING_KEYS = ("provider", "model", "base_url", "api_key", "api_mode", "key_env", "fallback_chain")
# The relay does the waiting and the retrying, so Hermes' own timers must not fire first.
TIMERS = ("API_TIMEOUT", "API_CALL_STALE_TIMEOUT", "STREAM_READ_TIMEOUT", "STREAM_STALE_TIMEOUT")
LOCAL_CONTEXT_LENGTH = 128_000  # Hermes refuses a model under 64,000 tokens, as the tiny local one is
TEXT_ONLY_OPENAI_MODELS = ("gpt-3.5", "gpt-oss", "o1-mini", "o3-mini")


@dataclass(frozen=True)
class Home:
    """This is the content of a throwaway home, and the environment that goes with it."""

    profile: Profile
    config: Config
    relay: Relay
    looked_up: dict[str, object]  # `model` settings, unless the profile gives its own
    relay_url: str  # this and `urls` are as Hermes reaches them
    urls: dict[str, str]  # of each MCP server
    secret: str  # which the service knows

    @cached_property
    def recipe(self) -> str:
        """This is a hash of all that Hermes reads only as it starts."""
        settings = yaml.dump(self._settings(), Dumper=yaml.CSafeDumper)
        files = {name: text for name, text in self.profile.files.items() if name != SOUL}
        return digest([settings, files, self.environment("", ""), _plugin_files(self.profile, self.config)])

    def write(self, folder: Path) -> None:
        """Of the profile's folder, only what shapes the agent comes along: no .env, login, session or job."""
        folder.mkdir(exist_ok=True)
        for name, text in self.profile.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        for name, source in LAB_PLUGINS.items():
            shutil.copytree(source, folder / "plugins" / name)
        for name in self.config.hermes.plugins:
            # One that is in neither place comes with Hermes, or from a package installed beside it.
            for source in (PLUGINS / name.removeprefix("lukre-"), self.profile.folder / "plugins" / name):
                if (source / "plugin.yaml").is_file():
                    shutil.copytree(source, folder / "plugins" / name, dirs_exist_ok=True)
        settings = yaml.dump(self._settings(), Dumper=yaml.CSafeDumper, sort_keys=False)
        (folder / "config.yaml").write_text(settings, encoding="utf-8")

    def environment(self, address: str, token: str) -> dict[str, str]:
        """The chat adapter listens on `address` for a caller with `token`."""
        config, endpoint, platform = self.config, self.relay.endpoint, self.config.hermes.platform
        timeouts = {tool_prefix(name): server.get("timeout") for name, server in self.profile.servers.items()}
        relay = {"BASE_URL": self.relay_url + base_path(endpoint), "API_KEY": self.relay.token}
        return {
            **{f"OPENROUTER_{name}": value for name, value in relay.items() if endpoint.is_openrouter},
            "HERMES_GATEWAY_NO_SUPERVISE": "1",  # or the published image would outlive a Hermes that died
            **{f"HERMES_{timer}": "86400" for timer in TIMERS},
            f"{platform.upper()}_ALLOW_ALL_USERS": "true",
            "GATEWAY_ALLOW_ALL_USERS": "true",
            f"{platform.upper()}_HOME_CHANNEL": "lab",  # without one, each new chat gets a notice
            "LUKRE_LAB_PLATFORM": platform,
            "LUKRE_LAB_ADDRESS": address,
            "LUKRE_LAB_TOKEN": token,
            "LUKRE_LAB_PROVIDER_URL": endpoint.usual_url,
            "LUKRE_LAB_TOOL_SECONDS": json.dumps(timeouts, default=str),
            "LUKRE_LAB_RELAY_PORT": self.relay_url.rpartition(":")[2],
            "LUKRE_LAB_RELAY": f"{self.relay_url.removeprefix('http://')} {self.relay.token}",
            "LUKRE_LAB_DATABASE_TOOLS": " ".join(tool_prefix(n) for n, s in config.servers.items() if s.uses_database),
            "LUKRE_LAB_API_MODE": API_MODES[endpoint.dialect.name],
            "LUKRE_IDENTITY_SECRET": self.secret,
            "LUKRE_IDENTITY_SERVERS": json.dumps({tool_prefix(name): s.caller for name, s in config.servers.items()}),
            **fill(config.hermes.env, url_placeholders(self.urls) | {"secret": self.secret}),
        }

    def _settings(self) -> Settings:
        settings, endpoint = agent_settings(self.profile, self.config, self.urls), self.relay.endpoint
        # Newer Hermes would drop the adapter while it waits for the service.
        settings["plugins"]["load_timeout_seconds"] = 0
        mode = API_MODES[endpoint.dialect.name]
        route = {"base_url": self.relay_url + base_path(endpoint), "api_key": self.relay.token, "api_mode": mode}
        limit = {"max_tokens": endpoint.max_output_tokens} if endpoint.max_output_tokens else {}
        # Hermes speaks Responses to an address other than OpenAI's only through a named provider.
        named = mode == "codex_responses"
        provider = "openrouter" if endpoint.is_openrouter else "custom:relay" if named else "custom"
        own = {"provider": provider, "default": endpoint.name, "ollama_num_ctx": 0}
        return settings | {
            "model": self.looked_up | settings["model"] | route | limit | own,
            "custom_providers": [{"name": "relay", **route}] if named else [],
        }


def base_path(endpoint: Endpoint) -> str:
    """Hermes sends `reasoning` and keeps thinking blocks only if the address holds the provider's name."""
    if endpoint.is_openrouter:
        return "/openrouter/v1"
    return "/api.anthropic.com/anthropic" if endpoint.dialect.name == "messages" else "/v1"


def agent_settings(profile: Profile, config: Config, urls: Mapping[str, str]) -> Settings:
    """Returns all of Hermes' settings except the way to the model."""
    settings = merged(ALWAYS, {key: value for key, value in profile.settings.items() if key not in LEFT_OUT})
    settings = merged(settings, ALWAYS)
    servers = {
        name: {key: value for key, value in profile.servers.get(name, {}).items() if key in SERVER_KEYS_KEPT}
        | {"url": urls.get(name, "") + server.mcp_path, "skip_preflight": True}
        for name, server in config.servers.items()
    }
    return settings | {
        "model": {key: value for key, value in _unrouted(_section(settings, "model")).items() if key != "default"},
        # With no route of their own, auxiliary calls and subagents take the main model's: the relay.
        "auxiliary": {task: _unrouted(value) for task, value in _section(settings, "auxiliary").items()},
        "delegation": _unrouted(_section(settings, "delegation")),
        "gateway": {key: value for key, value in _section(settings, "gateway").items() if key in GATEWAY_KEYS_KEPT},
        "mcp_servers": servers,
        "platforms": {config.hermes.platform: {"enabled": True}},
        "plugins": {
            "enabled": [*LAB_PLUGINS, *config.hermes.plugins],
            "disabled": [f"{platform}-platform" for platform in CHAT_PLATFORMS],
        },
    }


def _plugin_files(profile: Profile, config: Config) -> dict[str, str]:
    return {
        file.relative_to(profile.folder).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for name in config.hermes.plugins
        for file in (profile.folder / "plugins" / name).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }


def profile_hash(profile: Profile, config: Config) -> str:
    """Covers all that Hermes is given, hidden settings and the profile's plugins too, but not the way to the model."""
    plugin_files = _plugin_files(profile, config)
    settings = yaml.dump(agent_settings(profile, config, {}), Dumper=yaml.CSafeDumper)
    whole = digest(
        [settings, profile.files, plugin_files, config.hermes.env, *(s.caller for s in config.servers.values())]
    )
    # It is slow on purpose, since a baseline is committed and a short password could be found by trying them all.
    return hashlib.scrypt(whole.encode(), salt=b"lukre-lab profile", n=2**14, r=8, p=1, dklen=8).hex()


async def looked_up_settings(relay: Relay) -> dict[str, object]:
    """Returns what Hermes would look up about the model on hosts that the lab keeps it from."""
    endpoint = relay.endpoint
    if endpoint.is_local:
        return {"context_length": LOCAL_CONTEXT_LENGTH}
    if endpoint.is_openrouter:
        found = await _from_openrouters_list(relay)
    elif endpoint.is_hosted:
        length = await asyncio.to_thread(listed_context_length, endpoint.name, endpoint.provider)
        found = {"context_length": length, "supports_vision": not endpoint.name.startswith(TEXT_ONLY_OPENAI_MODELS)}
    else:
        return {}
    return {name: value for name, value in found.items() if value is not None}


async def _from_openrouters_list(relay: Relay) -> dict[str, object]:
    endpoint = relay.endpoint
    listing = await relay.look_up(endpoint.dialect.models_path) or {}
    found: dict[str, object] = {"supports_vision": False}
    with suppress(LookupError, TypeError):
        entries = {entry["id"]: entry for entry in listing["data"]}
        entry = entries.get(endpoint.name) or entries[endpoint.name.partition(":")[0]]
        found["context_length"] = entry.get("context_length")
        found["supports_vision"] = "image" in entry["architecture"]["input_modalities"]
    return found


def merged(base: Settings, changes: Settings) -> Settings:
    result = dict(base)
    for key, value in changes.items():
        if not isinstance(result.get(key), dict):
            result[key] = value
        elif isinstance(value, dict):
            result[key] = merged(result[key], value)
    return result


def _unrouted(value: Any) -> Any:
    return {key: part for key, part in value.items() if key not in ROUTING_KEYS} if isinstance(value, dict) else value


def _section(settings: Settings, name: str) -> Settings:
    return section if isinstance(section := settings.get(name), dict) else {}
