"""Proves a key and a model's name with calls that cost nothing."""

from datetime import UTC, date, datetime
from difflib import get_close_matches
from urllib.parse import quote

from lukre_lab.common.errors import SetupError
from lukre_lab.relay.dialects.base import Json
from lukre_lab.relay.provider import Provider
from lukre_lab.relay.refusals import CHECK_MODEL, Refusal


async def prove_access(provider: Provider) -> str:
    """What was proved. Raises SetupError if the key is refused, or the model is unknown or retired."""
    endpoint = provider.endpoint
    if endpoint.is_openrouter:  # its list of models is public
        await _ask(provider, "key")
    listing = await _ask(provider, endpoint.dialect.models_path)
    if isinstance(listing, Refusal) or not isinstance(listing.get("data"), list):
        return "the server answers, but does not list its models to this key, so neither is proved"
    entries = {str(entry.get("id")): entry for entry in listing["data"] if isinstance(entry, dict)}
    name = endpoint.name
    # Ollama adds a tag, Google a prefix, and OpenRouter takes a variant such as :nitro.
    forms = (name, f"{name}:latest", f"models/{name}", *([name.partition(":")[0]] if endpoint.is_openrouter else []))
    entry = next((entries[form] for form in forms if form in entries), None)
    if entry is None:  # an alias is in no list, and a list may have further pages
        found = await _ask(provider, f"{endpoint.dialect.models_path}/{quote(name, safe='')}")
        entry = None if isinstance(found, Refusal) or "id" not in found else found
    if entry is None:
        lacking = f"{endpoint.base_url} does not list {name!r}: it is unknown there, or has been retired."
        nearest = "".join(f" The nearest is {other!r}." for other in get_close_matches(name, entries, n=1))
        raise SetupError(f"{lacking}{nearest} {CHECK_MODEL}")
    end = _last_day(entry)
    if end and end <= datetime.now(UTC).date():
        raise SetupError(f"{endpoint.label} was retired on {end}. {CHECK_MODEL}")
    key = f"{endpoint.key_variable} is accepted" if endpoint.key else "no key is needed"
    if endpoint.key and not endpoint.is_hosted and not endpoint.is_openrouter:
        is_public = not isinstance(await provider.ask_free(endpoint.dialect.models_path, with_key=False), Refusal)
        key = f"{endpoint.key_variable} is not proved, since anyone may list the models" if is_public else key
    return f"{key}, and the model is served" + (f" until it is retired on {end}" if end else "")


async def _ask(provider: Provider, path: str) -> Json | Refusal:
    answer = await provider.ask_free(path)
    # A 403 may only mean a key that is restricted to model calls. Google refuses a key with a 400.
    if isinstance(answer, Refusal) and (answer.code in (401, 407) or (answer.code == 400 and "key" in answer.message)):
        raise Refusal(407 if answer.code == 407 else 401, answer.error, {}).meaning(provider.endpoint, untried=True)
    return answer


def _last_day(entry: Json) -> date | None:
    written = entry.get("shutdown_date") or entry.get("expiration_date")  # OpenAI's name, and OpenRouter's
    try:
        if isinstance(written, int | float):
            return datetime.fromtimestamp(written, UTC).date()
        return date.fromisoformat(str(written)[:10])
    except (ValueError, OverflowError, OSError):
        return None
