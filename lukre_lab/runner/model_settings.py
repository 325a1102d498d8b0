"""What production's Hermes would look up about the model on hosts that the lab keeps it from.

For any other server Hermes finds these out as in production: it asks through the relay, then reads its own table.
"""

import asyncio
from contextlib import suppress

from lukre_lab.common.pricing import listed_context_length
from lukre_lab.relay.server import Relay
from lukre_lab.stack.profile import Profile

LOCAL_CONTEXT_LENGTH = 128_000  # Hermes refuses a model under 64,000 tokens, as the tiny local one is
TEXT_ONLY_OPENAI_MODELS = ("gpt-3.5", "gpt-oss", "o1-mini", "o3-mini")


async def model_settings(relay: Relay, profile: Profile) -> dict[str, object]:
    endpoint = relay.endpoint
    if endpoint.is_local:
        return {"context_length": LOCAL_CONTEXT_LENGTH}
    if not endpoint.is_hosted:
        return {}
    given = section if isinstance(section := profile.settings.get("model"), dict) else {}
    settings: dict[str, object] = {}
    # OpenRouter's list of models gives the length, and Hermes reads it there.
    if "context_length" not in given and endpoint.provider != "openrouter":
        length = await asyncio.to_thread(listed_context_length, endpoint.name, endpoint.provider)
        settings |= {"context_length": length} if length else {}
    if "supports_vision" not in given:
        settings["supports_vision"] = await _sees_images(relay)
    return settings


async def _sees_images(relay: Relay) -> bool:
    endpoint = relay.endpoint
    if endpoint.provider != "openrouter":
        return not endpoint.name.startswith(TEXT_ONLY_OPENAI_MODELS)
    listing = await relay.look_up(endpoint.dialect.models_path) or {}
    with suppress(LookupError, TypeError):
        entries = {entry["id"]: entry for entry in listing["data"]}
        return "image" in entries[endpoint.name]["architecture"]["input_modalities"]
    return False
