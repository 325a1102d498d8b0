"""This module lists the settings that a run may store. Baselines are committed, so all others are left out."""

import re
from typing import Any

import yaml

from lukre_lab.results.record import RunRecord
from lukre_lab.suite.config import Config
from lukre_lab.suite.digest import digest

# Of Hermes' config.yaml. In these sections a switch is safe too, whatever its name.
SAFE_IN_SECTIONS = {
    "model": ("context_length", "max_tokens"),
    "agent": (
        *("max_turns", "api_max_retries", "reasoning_effort", "service_tier", "system_prompt"),
        *("tool_use_enforcement", "execution_guidance", "disabled_toolsets"),
    ),
    "tools": ("enabled", "threshold_pct"),
    "memory": ("memory_char_limit", "user_char_limit", "nudge_interval"),
    "compression": ("threshold", "target_ratio", "protect_first_n", "protect_last_n"),
    "prompt_caching": ("cache_ttl",),
    "provider_routing": ("sort", "only", "ignore", "order", "data_collection"),
    "session_reset": ("mode", "idle_minutes", "at_hour"),
    "display": ("tool_progress", "language"),
    "onboarding": ("profile_build",),
    "auxiliary": (),
    "privacy": (),
}
SAFE_AT_THE_TOP = ("timezone", "prefill_messages_file", "group_sessions_per_user")
SAFE_FOR_THE_SERVICE = ("include", "exclude", "timeout")
_PLAIN_NAME = re.compile("[a-z_]+")  # a key may be data too, such as a phone number

SAFE_CONFIG: dict[str, Any] = {
    **dict.fromkeys(("locale", "today", "members", "model", "judge_model", "models", "limits", "gate", "prices"), True),
    **dict.fromkeys(
        ("member_model", "time_zone", "catalog", "langfuse", "promote", "choices", "tables", "graders", "claims"), True
    ),
    "agent": {"api"},
    "hermes": {"platform", "plugins", "accept_altered_profile", "left_out"},
    "service": {"name", "shared", "failure"},
    "services": {"__all__": {"shared", "failure"}},
    "database": {"tenant_column", "bookkeeping", "ignore"},
}


def fit_to_commit(run: RunRecord) -> RunRecord:
    """Without its gate, this machine's addresses and paths, and what an earlier release stored and should not have."""
    profile, hashes = cleaned_profile(run.profile, run.config), run.hashes
    if hashes.profile == digest(run.profile):  # a fast hash, from which a short password could be recovered
        hashes = hashes.model_copy(update={"profile": digest(profile)})
    addresses = ("baseline", "replay", "profile", "base_url", "judge_base_url", "member_base_url")
    options = run.options.model_copy(update=dict.fromkeys(addresses))
    kept = {"profile": profile, "hashes": hashes, "options": options, "config": safe_config(run.config)}
    return run.model_copy(update=kept | {"gate": None})


def safe_config(config: Config) -> Config:
    return Config.model_validate(config.model_dump(include=SAFE_CONFIG))


def safe_profile(settings: dict[str, Any], files: dict[str, str], config: Config) -> dict[str, str]:
    """`files` are what the model reads, such as SOUL.md."""
    platform = config.hermes.platform
    kept = {name: settings[name] for name in SAFE_AT_THE_TOP if isinstance(settings.get(name), str | bool)}
    kept |= {name: _safe_part(settings.get(name), safe) for name, safe in SAFE_IN_SECTIONS.items()}
    kept["platform_toolsets"] = _safe_part(settings.get("platform_toolsets"), (platform,))
    servers = settings.get("mcp_servers")
    safe = {
        name: _safe_part(servers.get(name), SAFE_FOR_THE_SERVICE)
        for name in config.servers
        if isinstance(servers, dict)
    }
    kept["mcp_servers"] = {name: server for name, server in safe.items() if server}
    text = yaml.safe_dump({name: part for name, part in kept.items() if part or part is False}, allow_unicode=True)
    return {"config.yaml": text, **files}


def cleaned_profile(stored: dict[str, str], config: Config) -> dict[str, str]:
    """The first release stored every setting whose name did not look like a secret's."""
    files = dict(stored)
    if (text := files.pop("config.yaml", None)) is None:
        return files
    try:
        settings = yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError):
        settings = None
    return safe_profile(settings if isinstance(settings, dict) else {}, files, config)


def _safe_part(section: object, safe_names: tuple[str, ...]) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    for name, value in section.items() if isinstance(section, dict) else ():
        if not _PLAIN_NAME.fullmatch(str(name)) or name in ("env", "headers", "extra_body", "extra_headers"):
            continue
        if isinstance(value, dict):
            kept |= {name: inner} if (inner := _safe_part(value, safe_names)) else {}
        elif isinstance(value, bool) or name in safe_names:
            kept[name] = value
    return kept
