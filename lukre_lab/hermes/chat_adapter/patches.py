"""These are the lab's changes to Hermes' internals. None of them changes what the model sees.

They fence Hermes in, keep one trial's bad call from harming the others, and spare Hermes needless work.
One that does not fit this version of Hermes is skipped, and the run records which applied.
"""

import copy
import gc
import logging
import os
import pickle
import socket
import ssl
import sys
from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

applied: dict[str, bool] = {}
LOOPBACK = ("127.0.0.1", b"127.0.0.1")
CONNECTION_CLOSED, INVALID_PARAMS = -32000, -32602
REQUEST_MODULES = {
    "chat_completions": "openai.resources.chat.completions.completions",
    "codex_responses": "openai.resources.responses.responses",
    "anthropic_messages": "anthropic.resources.messages.messages",
}


def apply(patch: Callable[..., None], *arguments: object) -> None:
    try:
        patch(*arguments)
    except (ImportError, AttributeError):
        applied[patch.__name__] = False
    else:
        applied[patch.__name__] = True


def replace(owner: object, name: str, value: object) -> None:
    """Raises AttributeError where a plain assignment would add a name that nothing reads."""
    getattr(owner, name)
    setattr(owner, name, value)


def allow_only(ports: Collection[int]) -> None:
    """Keeps Hermes' connections to the relay and the service, whatever its profile or plugins name."""
    resolve = socket.getaddrinfo

    def getaddrinfo(host: Any, *args: Any, **kwargs: Any) -> Any:
        if host not in LOOPBACK:
            raise socket.gaierror(socket.EAI_NONAME, f"the lab does not let Hermes reach {host}")
        return resolve(host, *args, **kwargs)

    def fenced(connect: Any) -> Any:
        def checked(self: socket.socket, address: Any) -> Any:
            if isinstance(address, tuple) and (address[0] not in LOOPBACK or address[1] not in ports):
                raise ConnectionRefusedError(f"the lab does not let Hermes reach {address[0]}:{address[1]}")
            return connect(self, address)

        return checked

    socket.getaddrinfo = getaddrinfo
    for method in ("connect", "connect_ex"):
        setattr(socket.socket, method, fenced(getattr(socket.socket, method)))


def keep_the_circuit_closed() -> None:
    """Three error results in a row would cut every trial off from the service, and each would be repeated."""
    from tools import mcp_tool

    replace(mcp_tool, "_CIRCUIT_BREAKER_THRESHOLD", sys.maxsize)


def answer_failed_posts() -> None:
    """When a post fails, the MCP client ends the whole session, and leaves the call waiting for minutes."""
    from mcp import types
    from mcp.client import streamable_http

    mcp: Any = types  # Hermes' version of it, not the service's
    client: Any = streamable_http
    post = client.StreamableHTTPTransport._handle_post_request

    async def answered(self: Any, ctx: Any) -> None:
        try:
            await post(self, ctx)
        except Exception as failure:
            message = ctx.session_message.message
            request = getattr(message, "root", message)  # MCP 1 wraps each message, and MCP 2 does not
            if getattr(request, "method", None) != "tools/call":
                raise
            status = getattr(getattr(failure, "response", None), "status_code", None)
            code = INVALID_PARAMS if status in (400, 413, 422) or isinstance(failure, ValueError) else CONNECTION_CLOSED
            error = mcp.ErrorData(code=code, message=f"HTTP {status}" if status else type(failure).__name__)
            reply = mcp.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)
            await ctx.read_stream_writer.send(
                client.SessionMessage(reply if request is message else type(message)(reply))
            )

    client.StreamableHTTPTransport._handle_post_request = answered


def speed_ups(*, fenced: bool) -> list[Callable[[], None]]:
    """LUKRE_LAB_STOCK=1 leaves all of these out."""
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
    """Hermes reloads the CA bundle for each call. Here it speaks only plain HTTP on loopback."""
    os.environ["HERMES_SKIP_SSL_GUARD"] = "1"
    ssl.SSLContext.load_verify_locations = lambda *args, **kwargs: None  # type: ignore[method-assign]
    ssl.SSLContext.load_default_certs = lambda *args, **kwargs: None  # type: ignore[method-assign]
