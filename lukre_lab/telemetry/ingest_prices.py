"""What a production model call cost."""

import asyncio
from decimal import Decimal
from functools import lru_cache

from lukre_lab.common.pricing import Usage, listed_cost

_loaded = False


async def load_prices() -> None:
    """The price table is slow to import, so a thread does it when the first event arrives."""
    global _loaded
    if not _loaded:
        await asyncio.to_thread(listed_cost, Usage(), "any model")
        _loaded = True


def cost_of(usage: Usage, model: str, provider: str) -> Decimal | None:
    """US dollars, or None for a model with no listed price."""
    listing = listing_of(model, provider)
    cost = listed_cost(usage, *listing) if listing else None
    return cost.total if cost else None


@lru_cache(maxsize=1024)
def listing_of(model: str, provider: str) -> tuple[str, str | None] | None:
    """Hermes' name for a provider, such as `custom`, may be none of the table's; the model's name then decides."""
    for listing in ((model.removeprefix(f"{provider}/"), provider or None), (model, None)):
        if listed_cost(Usage(), *listing):
            return listing
    return None
