"""A Hermes home: the profile as it is, but wired to this stack and to nothing else."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from lukre_lab.stack.profile import Profile

PLUGINS = Path(__file__).parent.parent / "plugins"
PLUGIN_NAMES = {"chat_adapter": "lukre-chat-adapter", "identity": "lukre-identity"}

# Left to itself, Hermes picks these by the model's name, and two models would meet different agents.
UNLESS_THE_PROFILE_SAYS: dict[str, Any] = {
    "model": {"context_length": 128_000, "supports_vision": False},
    "agent": {"tool_use_enforcement": False},
    "tools": {"tool_search": {"enabled": "off"}},
}
# These would contact other hosts or start work of their own.
ALWAYS: dict[str, Any] = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "curator": {"enabled": False},
    "kanban": {"dispatch_in_gateway": False},
    "stt": {"enabled": False},
}


@dataclass(frozen=True)
class ModelRoute:
    """How Hermes reaches the model: through the relay."""

    name: str
    relay_url: str
    mode: str
    token: str = field(repr=False)
    max_output_tokens: int | None = None


def write_home(home: Path, profile: Profile, model: ModelRoute, service_name: str, service_url: str) -> None:
    home.mkdir()
    for name, text in profile.files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")
    for folder, name in PLUGIN_NAMES.items():
        shutil.copytree(PLUGINS / folder, home / "plugins" / name)
    settings = lab_settings(profile, model, service_name, service_url)
    (home / "config.yaml").write_text(yaml.dump(settings, Dumper=yaml.CSafeDumper), encoding="utf-8")


def lab_settings(profile: Profile, model: ModelRoute, service_name: str, service_url: str) -> dict[str, Any]:
    settings = merged(merged(UNLESS_THE_PROFILE_SAYS, profile.settings), ALWAYS)
    if model.max_output_tokens:
        settings = merged(settings, {"model": {"max_tokens": model.max_output_tokens}})
    server = (settings.get("mcp_servers") or {}).get(service_name) or {}
    return settings | {
        "model": settings["model"]
        | {
            "provider": "custom",
            "default": model.name,
            "base_url": f"{model.relay_url}/v1",
            "api_key": model.token,
            "api_mode": model.mode,
            "ollama_num_ctx": 0,
        },
        "mcp_servers": {service_name: {"url": service_url, "skip_preflight": True, "tools": server.get("tools", {})}},
        "platforms": {"whatsapp": {"enabled": True}},
        "plugins": {"enabled": list(PLUGIN_NAMES.values())},
    }


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        if not isinstance(result.get(key), dict):
            result[key] = value
        elif isinstance(value, dict):
            result[key] = merged(result[key], value)
    return result
