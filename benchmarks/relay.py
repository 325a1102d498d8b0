"""What the relay adds to a call with a production-sized context, and what warming the provider's cache saves."""

import asyncio
import random
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from decimal import Decimal
from pathlib import Path
from statistics import median

import aiohttp
import orjson

from benchmarks.figures import Figure, report
from lukre_lab.models.budget import Budget
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.models.provider import Provider
from lukre_lab.models.relay import TURN_HEADER, Relay, Substitutions
from lukre_lab.models.throttle import Throttle
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.record import Spend
from lukre_lab.suite.config import Limits
from tests.support.scripted_model import scripted_model

TOKENS, CALLS_A_TURN, TURNS = 170_000, 7, 20
LIMITS = Limits(max_cost=Decimal(1000))
WORDS = ["gastei", "mercado", "não", "conta", "março", "R$", "45,90", "parcela", "de", "luz", "almoço", "pix"]


def context(messages: int) -> list[dict[str, str]]:
    """About four characters a token: half in the instructions, half in the history."""
    chance = random.Random(1)

    def text(tokens: int) -> str:
        return " ".join(chance.choices(WORDS, k=tokens * 4 // 6))

    history = [
        {"role": ("user", "assistant")[n % 2], "content": text(TOKENS // 2 // messages)} for n in range(messages)
    ]
    return [{"role": "system", "content": text(TOKENS // 2)}, *history]


def body(messages: list[dict[str, str]]) -> bytes:
    return orjson.dumps({"model": "gpt-5-mini", "stream": True, "messages": messages})


@asynccontextmanager
async def running_relay(url: str, blobs: Blobs) -> AsyncIterator[tuple[Relay, aiohttp.ClientSession, Budget]]:
    async with aiohttp.ClientSession(raise_for_status=True) as client, aiohttp.ClientSession() as session:
        endpoint, budget = Endpoint("gpt-5-mini", "gpt-5-mini", url), Budget(LIMITS, Spend())
        relay = Relay(endpoint, Provider(endpoint, session, budget, LIMITS, Throttle(64)), blobs, LIMITS)
        async with relay.serving():
            yield relay, client, budget


async def post(
    client: aiohttp.ClientSession, url: str, data: bytes, relay: Relay | None = None, turn: str = ""
) -> float:
    headers = {"authorization": f"Bearer {relay.token}", TURN_HEADER: turn} if relay else {}
    began = time.perf_counter()
    async with client.post(
        f"http://127.0.0.1:{relay.port}/v1/chat/completions" if relay else url, data=data, headers=headers
    ) as r:
        await r.read()
    return time.perf_counter() - began


async def overhead(url: str, blobs: Blobs) -> tuple[float, list[int]]:
    """Seconds added to a call, and the bytes stored after each turn."""
    shared, added, sizes, records = context(1000), [], [], 0
    async with running_relay(url, blobs) as (relay, client, _):
        for turn in range(TURNS):
            messages = list(shared)
            with relay.turn((), Substitutions.of(["5511973160001"], "/tmp/hermes-home")) as log:
                for call in range(CALLS_A_TURN):
                    messages.append({"role": "user", "content": f"turn {turn}, call {call}"})
                    data = body(messages)
                    direct = await post(client, f"{url}/chat/completions", data)
                    added.append(await post(client, url, data, relay, log.id) - direct)
            records += sum(len(call.model_dump_json()) for call in log.calls)
            sizes.append(records + (blobs.path.stat().st_size if blobs.path else 0))
    return median(added), sizes


def big_contexts() -> Iterator[Figure]:
    with scripted_model(lambda asked: "Anotei.") as model, tempfile.TemporaryDirectory() as folder:
        added, sizes = asyncio.run(overhead(model.url, Blobs(Path(folder) / "blobs.jsonl")))
    yield Figure(
        f"the relay adds to a call of {TOKENS:,} tokens", f"{added * 1000:.1f} ms", "under 20 ms", added < 0.02
    )
    growth, sent = (sizes[-1] - sizes[0]) / (TURNS - 1), CALLS_A_TURN * len(body(context(1000)))
    measured = f"{growth / 1e3:.0f} kB, of {sent / 1e6:.1f} MB sent"
    yield Figure(
        f"a run's folder grows, a turn of {CALLS_A_TURN} calls", measured, "under 1% of it", growth < sent / 100
    )


def measure() -> list[Figure]:
    return list(big_contexts())


if __name__ == "__main__":
    sys.exit(report(measure()))
