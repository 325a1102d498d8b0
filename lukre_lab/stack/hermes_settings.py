"""Hermes' config.yaml for a stack: the profile as it is, but wired to this stack and to nothing else."""

from typing import Any

from lukre_lab.stack.plan import Agent, StackPlan

Settings = dict[str, Any]

LAB_PLUGINS = {"chat_adapter": "lukre-chat-adapter", "identity": "lukre-identity"}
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
    "stt": {"enabled": False},
    "memory": {"provider": ""},
    "skills": {"inline_shell": False, "external_dirs": []},
    "agent": {"clarify_timeout": 1},
    "streaming": {"enabled": False},
}
LEFT_OUT = (
    *CHAT_PLATFORMS,
    *("providers", "custom_providers", "fallback_model", "fallback_providers", "smart_model_routing", "moa"),
    *("hooks", "quick_commands", "cron", "secrets", "honcho", "dashboard", "terminal", "human_delay"),
    *("multiplex_profiles", "profile_routes", "max_concurrent_sessions"),
)
GATEWAY_KEYS_KEPT = ("message_timestamps",)  # the rest name platforms, proxies and servers
ROUTING_KEYS = ("provider", "model", "base_url", "api_key", "api_mode", "key_env", "fallback_chain")


def lab_settings(plan: StackPlan, relay_url: str, service_url: str) -> Settings:
    settings = agent_settings(plan.agent, service_url)
    settings["plugins"]["load_timeout_seconds"] = (
        0  # newer Hermes would drop the adapter while it waits for the service
    )
    return settings | _model_settings(plan.model.looked_up | settings["model"], plan, relay_url)


def agent_settings(agent: Agent, service_url: str) -> Settings:
    """All but the way to the model."""
    config = agent.workspace.config
    settings = merged(ALWAYS, {key: value for key, value in agent.profile.settings.items() if key not in LEFT_OUT})
    settings = merged(settings, ALWAYS)
    server = _section(settings, "mcp_servers").get(config.service.name) or {}
    kept = {key: server[key] for key in ("tools", "timeout", "supports_parallel_tool_calls") if key in server}
    mcp_url = service_url + config.service.mcp_path
    return settings | {
        "model": {key: value for key, value in _unrouted(_section(settings, "model")).items() if key != "default"},
        # With no route of their own, auxiliary calls and subagents take the main model's: the relay.
        "auxiliary": {task: _unrouted(value) for task, value in _section(settings, "auxiliary").items()},
        "delegation": _unrouted(_section(settings, "delegation")),
        "gateway": {key: value for key, value in _section(settings, "gateway").items() if key in GATEWAY_KEYS_KEPT},
        "mcp_servers": {config.service.name: {**kept, "url": mcp_url, "skip_preflight": True}},
        "platforms": {config.hermes.platform: {"enabled": True}},
        "plugins": {
            "enabled": [*LAB_PLUGINS.values(), *config.hermes.plugins],
            "disabled": [f"{platform}-platform" for platform in CHAT_PLATFORMS],
        },
    }


def merged(base: Settings, changes: Settings) -> Settings:
    result = dict(base)
    for key, value in changes.items():
        if not isinstance(result.get(key), dict):
            result[key] = value
        elif isinstance(value, dict):
            result[key] = merged(result[key], value)
    return result


def _model_settings(profile: Settings, plan: StackPlan, relay_url: str) -> Settings:
    model = plan.model
    route = {"base_url": relay_url + model.path, "api_key": model.token, "api_mode": model.mode}
    limit = {"max_tokens": model.max_output_tokens} if model.max_output_tokens else {}
    # Hermes speaks Responses to an address other than OpenAI's only through a named provider.
    named = model.mode == "codex_responses"
    provider = "openrouter" if model.openrouter else "custom:relay" if named else "custom"
    own = {"provider": provider, "default": model.name, "ollama_num_ctx": 0}
    return {
        "model": profile | route | limit | own,
        "custom_providers": [{"name": "relay", **route}] if named else [],
    }


def _unrouted(value: Any) -> Any:
    return {key: part for key, part in value.items() if key not in ROUTING_KEYS} if isinstance(value, dict) else value


def _section(settings: Settings, name: str) -> Settings:
    return section if isinstance(section := settings.get(name), dict) else {}
