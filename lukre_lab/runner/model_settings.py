"""What production's Hermes would look up about the model on hosts that the lab keeps it from.

For any other server Hermes finds these out as in production: it asks through the relay, then reads its own table.
"""

import asyncio
from contextlib import suppress

from lukre_lab.common.pricing import listed_context_length
from lukre_lab.relay.server import Relay

LOCAL_CONTEXT_LENGTH = 128_000  # Hermes refuses a model under 64,000 tokens, as the tiny local one is
TEXT_ONLY_OPENAI_MODELS = ("gpt-3.5", "gpt-oss", "o1-mini", "o3-mini")


async def model_settings(relay: Relay) -> dict[str, object]:
    endpoint = relay.endpoint
    if endpoint.is_local:
        return {"context_length": LOCAL_CONTEXT_LENGTH}
    if endpoint.is_openrouter:
        found = await _from_openrouters_list(relay)
    elif endpoint.is_hosted:
        length = await asyncio.to_thread(listed_context_length, endpoint.name, endpoint.provider)
        found = {"context_length": length, "supports_vision": not endpoint.name.startswith(TEXT_ONLY_OPENAI_MODELS)}
    else:
        return {}
    return {name: value for name, value in found.items() if value is not None}


async def _from_openrouters_list(relay: Relay) -> dict[str, object]:
    endpoint = relay.endpoint
    listing = await relay.look_up(endpoint.dialect.models_path) or {}
    found: dict[str, object] = {"supports_vision": False}
    with suppress(LookupError, TypeError):
        entries = {entry["id"]: entry for entry in listing["data"]}
        entry = entries.get(endpoint.name) or entries[endpoint.name.partition(":")[0]]
        found["context_length"] = entry.get("context_length")
        found["supports_vision"] = "image" in entry["architecture"]["input_modalities"]
    return found
