"""The lab's side of the chat. It takes WhatsApp's name, so turns follow production's path and prompt."""

from typing import Any

from . import observers, tuning


def register(ctx: Any) -> None:
    from .adapter import ChatAdapter

    ctx.register_platform(
        name="whatsapp",
        label="WhatsApp",
        adapter_factory=ChatAdapter,
        check_fn=lambda: True,
        is_connected=lambda config: True,
    )
    ctx.register_middleware("llm_request", observers.name_the_turn)
    ctx.register_middleware("tool_execution", observers.record_tool_call)
    observers.time_calls_at_the_server()
    observers.follow_the_turns_date()
    tuning.skip_certificates()
