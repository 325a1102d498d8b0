"""Spares Hermes work that cannot change what the model sees. LUKRE_LAB_STOCK=1 leaves all of it out.

Each step leans on internals, so one that does not fit this version of Hermes is skipped.
"""

import copy
import gc
import logging
import os
import pickle
import ssl
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .patches import replace

REQUEST_MODULES = {
    "chat_completions": "openai.resources.chat.completions.completions",
    "codex_responses": "openai.resources.responses.responses",
    "anthropic_messages": "anthropic.resources.messages.messages",
}


def steps(*, fenced: bool) -> list[Callable[[], None]]:
    always = [log_and_collect_less, parse_settings_once, send_requests_as_they_are, keep_chats_in_memory]
    return [*always, probe_the_model_once, *([skip_certificates] if fenced else [])]


def log_and_collect_less() -> None:
    logging.disable(logging.INFO)  # nobody reads a throwaway home's log, but for its errors
    gc.set_threshold(50_000, 20, 20)


def parse_settings_once() -> None:
    """In each turn Hermes parses config.yaml twice in pure Python, and deep-copies it dozens of times."""
    import yaml
    from hermes_cli import auth, config

    safe_load = yaml.safe_load

    @cache
    def frozen(text: str) -> bytes:
        return pickle.dumps(safe_load(text))

    yaml.safe_load = lambda stream: pickle.loads(frozen(stream.read() if hasattr(stream, "read") else stream))
    config.copy = SimpleNamespace(copy=copy.copy, deepcopy=lambda value: pickle.loads(pickle.dumps(value)))
    auth._global_auth_file_path = cache(auth._global_auth_file_path)


def send_requests_as_they_are() -> None:
    """The SDKs check every message against their types, which changes nothing in the plain JSON that Hermes sends."""
    module: Any = import_module(REQUEST_MODULES[os.environ["LUKRE_LAB_API_MODE"]])
    is_given = import_module(f"{module.__name__.partition('.')[0]}._utils").is_given
    replace(module, "maybe_transform", lambda data, _: {name: value for name, value in data.items() if is_given(value)})


def keep_chats_in_memory() -> None:
    """Hermes rewrites its index of all chats at each turn, for a restart that never comes."""
    from gateway.session import SessionStore

    replace(SessionStore, "_snapshot_routing_locked", lambda self: ({}, 0))  # older than what is stored: never written


def probe_the_model_once() -> None:
    """Where the profile leaves the context length open, Hermes asks around for it again in every new chat."""
    from agent import model_metadata

    probes = ("_query_ollama_api_show", "_query_local_context_length", "detect_local_server_type")
    for probe in (*probes, "fetch_model_metadata"):
        setattr(model_metadata, probe, cache(getattr(model_metadata, probe)))


def skip_certificates() -> None:
    """Hermes reloads every authority's certificate for each call. Here it speaks only plain HTTP on loopback."""
    os.environ["HERMES_SKIP_SSL_GUARD"] = "1"
    ssl.SSLContext.load_verify_locations = lambda *args, **kwargs: None  # type: ignore[method-assign]
    ssl.SSLContext.load_default_certs = lambda *args, **kwargs: None  # type: ignore[method-assign]
