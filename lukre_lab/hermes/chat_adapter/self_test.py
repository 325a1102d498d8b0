"""This module stops a Hermes that lacks something the plugin needs. Hermes itself would skip the plugin and go on."""

import os
import sys
from importlib import import_module
from typing import Any, NoReturn

NEEDS = {
    "gateway.platforms.base:BasePlatformAdapter.on_processing_complete": "to tell when a turn is over",
    "gateway.session_context:get_session_env": "to tell whose turn a call belongs to",
    "hermes_cli.middleware:run_tool_execution_middleware": "to record tool calls and add the sender",
    "hermes_cli.middleware:apply_llm_request_middleware": "to match model calls with turns",
    "tools.registry:registry.get_schema": "to list the tools that tool search hides",
    "hermes_time:now": "to set each case's date",
    "mcp:ClientSession.call_tool": "to reach the service (install hermes-agent[mcp])",
    "aiohttp:ClientSession": "to talk to the lab (install aiohttp beside Hermes)",
}


def hermes_version() -> str:
    return str(getattr(import_module("hermes_cli"), "__version__", "of unknown version"))


def check(ctx: Any) -> None:
    for method in ("register_platform", "register_middleware"):
        if not hasattr(ctx, method):
            refuse(f"the plugin context's {method}", "to stand in for the chat platform")
    for path, purpose in NEEDS.items():
        module, _, attributes = path.partition(":")
        try:
            found = import_module(module)
            for attribute in attributes.split("."):
                found = getattr(found, attribute)
        except (ImportError, AttributeError):
            refuse(f"{module}.{attributes}", purpose)


def refuse(missing: str, purpose: str) -> NoReturn:
    print(f"Hermes {hermes_version()} lacks {missing}, which the lab needs {purpose}.", file=sys.__stderr__, flush=True)
    os._exit(os.EX_CONFIG)
