"""The lab's end of the gate's tunnel: idle connections, each joined to the relay once Hermes takes it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lukre_lab.stack.docker.gate import TAKEN, forward

IDLE_CONNECTIONS = 8
RETRY_SECONDS = 0.2


@asynccontextmanager
async def tunnel(gate_port: int, token: str, relay_port: int) -> AsyncIterator[None]:
    calls: set[asyncio.Task[None]] = set()

    async def wait_for_calls() -> None:
        while True:
            try:
                reader, writer = await asyncio.open_connection("127.0.0.1", gate_port)
                try:
                    writer.write(token.encode())
                    await reader.readexactly(len(TAKEN))
                except BaseException:
                    writer.close()
                    raise
            except (OSError, EOFError):
                await asyncio.sleep(RETRY_SECONDS)
            else:
                calls.add(call := asyncio.create_task(forward("127.0.0.1", relay_port, reader, writer)))
                call.add_done_callback(calls.discard)

    waiting = [asyncio.create_task(wait_for_calls()) for _ in range(IDLE_CONNECTIONS)]
    try:
        yield
    finally:
        tasks = [*waiting, *calls]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
