"""This plugin adds the sender to each call of the service's tools, where the model cannot see or change it.

Hermes skips a middleware that raises and makes the call anyway,
so the service must refuse any call that lacks the secret.
"""

import json
import os
import uuid
from collections.abc import Callable
from typing import Any

from .senders import canonical_sender

DEFAULT_PREFIX = "mcp__finance__"
DEFAULT_ARGUMENTS = {
    "_caller": {name: f"{{{name}}}" for name in ("sender", "platform_id", "secret", "today", "request_id")}
}


def fill(template: Any, values: dict[str, str]) -> Any:
    if isinstance(template, dict):
        return {key: fill(part, values) for key, part in template.items()}
    if isinstance(template, str):
        for name, value in values.items():
            template = template.replace(f"{{{name}}}", value)
    return template


def register(ctx: Any) -> None:
    import hermes_time
    from gateway.session_context import get_session_env

    secret = os.environ["LUKRE_IDENTITY_SECRET"]
    prefix = os.environ.get("LUKRE_IDENTITY_TOOLS", DEFAULT_PREFIX)
    configured = os.environ.get("LUKRE_IDENTITY_ARGUMENTS")
    one = {prefix: json.loads(configured) if configured else DEFAULT_ARGUMENTS}
    templates = json.loads(os.environ.get("LUKRE_IDENTITY_SERVERS", "{}")) or one  # by the prefix of a server's tools

    def identify(tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], **_: Any) -> Any:
        if not (template := next((each for start, each in templates.items() if tool_name.startswith(start)), None)):
            return next_call(args)
        platform_id = get_session_env("HERMES_SESSION_USER_ID")
        values = {"secret": secret, "today": hermes_time.now().date().isoformat(), "request_id": uuid.uuid4().hex}
        values |= {"sender": canonical_sender(platform_id), "platform_id": platform_id}
        return next_call({**args, **fill(template, values)})

    ctx.register_middleware("tool_execution", identify)
