"""This plugin collects telemetry inside Hermes, with the standard library only. No reply waits for it."""

import atexit
import os
from pathlib import Path
from typing import Any

from .auxiliary import meter_auxiliary_calls
from .backlog import Backlog
from .hooks import Collector
from .poster import Poster
from .profile import ProfileHash
from .shipper import Shipper
from .snapshot import Scrubber


def register(ctx: Any) -> None:
    url, token, spool = (os.environ.get(f"LUKRE_TELEMETRY_{name}", "").strip() for name in ("URL", "TOKEN", "SPOOL"))
    if not (url and token):
        return
    import hermes_time
    from agent import conversation_loop
    from hermes_constants import get_hermes_home

    backlog, home = Backlog(), get_hermes_home()
    folder = home / Path(spool or "telemetry-spool").expanduser()
    shipper = Shipper(backlog, Poster(url, token), Scrubber(os.environ), folder, ProfileHash(home))
    collector = Collector(backlog, lambda: hermes_time.now().date())
    # Hermes has no hook for the end of a failed turn, and its error hook cannot tell the last attempt.
    conversation_loop.run_conversation = collector.watching(conversation_loop.run_conversation)
    meter_auxiliary_calls(collector)
    for name, hook in collector.hooks().items():
        ctx.register_hook(name, hook)
    shipper.start()
    atexit.register(shipper.stop)  # a gateway skips this, and its next start sends what was left
