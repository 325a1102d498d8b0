"""This plugin is the lab's side of the chat. It takes the platform's name, so turns run as they do in production."""

import os
import time
from pathlib import Path
from typing import Any


def register(ctx: Any) -> None:
    from . import patches, self_test

    if ports := os.environ.get("LUKRE_LAB_ONLY_PORTS"):
        patches.allow_only([int(port) for port in ports.split(",")])
    self_test.check(ctx)

    from . import observers, staging
    from .adapter import ChatAdapter

    platform = os.environ["LUKRE_LAB_PLATFORM"]
    ctx.register_platform(
        name=platform,
        label=platform,
        adapter_factory=ChatAdapter,
        check_fn=lambda: True,
        is_connected=lambda config: True,
    )
    ctx.register_middleware("llm_request", observers.name_the_turn)
    ctx.register_middleware("tool_execution", observers.record_tool_call)
    ctx.register_hook("transform_llm_output", observers.note_the_draft)
    ctx.register_hook("post_llm_call", observers.note_the_rewrite)
    patches.apply(observers.name_auxiliary_calls, int(os.environ["LUKRE_LAB_RELAY_PORT"]))
    patches.apply(observers.time_calls_at_the_server)
    patches.apply(observers.follow_the_turns_date)
    patches.apply(observers.cache_as_for_the_provider, os.environ["LUKRE_LAB_PROVIDER_URL"])
    patches.apply(staging.transcribe_from_the_case)
    patches.apply(patches.answer_failed_posts)
    if not os.environ.get("LUKRE_LAB_STOCK"):
        patches.apply(patches.keep_the_circuit_closed)
        for step in patches.speed_ups(fenced=bool(ports)):
            patches.apply(step)
    while (signal := os.environ.get("LUKRE_LAB_WAIT_FOR")) and not Path(signal).exists():
        time.sleep(0.01)
