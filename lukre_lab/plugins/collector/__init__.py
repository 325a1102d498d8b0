"""This plugin collects telemetry inside Hermes, with the standard library only. No reply waits for it."""

import atexit
import os
from typing import Any

from .hooks import Collector
from .shipper import Backlog, Shipper
from .snapshot import Scrubber


def register(ctx: Any) -> None:
    url, token = (os.environ.get(f"LUKRE_TELEMETRY_{name}", "").strip() for name in ("URL", "TOKEN"))
    if not (url and token):
        return
    from agent import conversation_loop

    backlog = Backlog()
    shipper = Shipper(backlog, url, token, Scrubber(os.environ))
    collector = Collector(backlog)
    # Hermes has no hook for the end of a failed turn, and its error hook cannot tell the last attempt.
    conversation_loop.run_conversation = collector.watching(conversation_loop.run_conversation)
    for name, hook in collector.hooks().items():
        ctx.register_hook(name, hook)
    shipper.start()
    atexit.register(shipper.stop)
