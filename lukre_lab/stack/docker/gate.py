"""This script joins a stack's closed network to the lab. It runs in its own container, on the standard library alone.

No container can reach the relay, which is on the host's loopback. So the lab connects and waits,
and each of the agent's calls to the relay takes one of those connections.
"""

import asyncio
import hmac
import json
import os
import sys
from contextlib import closing, suppress
from functools import partial

POSTGRES_PORT, CHAT_PORT, SERVICE_PORT, TUNNEL_PORT, RELAY_PORT = 5432, 8642, 8700, 7000, 7001
DOOR = 1000  # a server on SERVICE_PORT + n is reached from other containers at that port plus this
TAKEN = b"!"
GREETING_SECONDS = 10

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def splice(one: Connection, other: Connection) -> None:
    """Until either side closes."""

    async def pour(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            while chunk := await reader.read(1 << 16):
                writer.write(chunk)
                await writer.drain()

    await asyncio.gather(pour(one[0], other[1]), pour(other[0], one[1]))


async def forward(host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        await splice((reader, writer), await asyncio.open_connection(host, port))


class Switchboard:
    """The switchboard pairs each of the agent's connections with one that the lab keeps open."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        self._waiting: asyncio.Queue[Connection] = asyncio.Queue()

    async def greet_the_lab(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError):
            greeting = await asyncio.wait_for(reader.readexactly(len(self._token)), GREETING_SECONDS)
            if hmac.compare_digest(greeting, self._token):
                self._waiting.put_nowait((reader, writer))
                return
        writer.close()

    async def put_through(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while (lab := await self._waiting.get())[0].at_eof():
            lab[1].close()
        lab[1].write(TAKEN)
        await splice((reader, writer), lab)


async def serve() -> None:
    switchboard = Switchboard(os.environ["GATE_TOKEN"])
    listen = partial(asyncio.start_server, host="0.0.0.0", backlog=1024)
    await listen(partial(forward, "postgres", POSTGRES_PORT), port=POSTGRES_PORT)
    await listen(partial(forward, "service", CHAT_PORT), port=CHAT_PORT)  # the agent shares the service's address
    for port in server_ports():
        await listen(partial(forward, "service", port + DOOR), port=port)
    await listen(switchboard.greet_the_lab, port=TUNNEL_PORT)
    await (await listen(switchboard.put_through, port=RELAY_PORT)).serve_forever()


def server_ports() -> dict[int, str | None]:
    """Each server's port, with its health path."""
    return dict(enumerate(json.loads(os.environ["HEALTH_PATHS"]), SERVICE_PORT))


async def open_doors() -> None:
    """This runs at the servers' own address, since a server may listen on its loopback alone."""
    for port in server_ports():
        await asyncio.start_server(partial(forward, "127.0.0.1", port), "0.0.0.0", port + DOOR, backlog=1024)
    await asyncio.Event().wait()


def is_healthy(port: int, path: str | None) -> bool:
    from http.client import HTTPConnection

    server = HTTPConnection("service", port + DOOR, timeout=5)
    server.request("GET", "/health" if path is None else path or "/", headers={"Host": f"127.0.0.1:{port}"})
    return server.getresponse().status < (500 if path is None else 201 if path else 1000)


if __name__ == "__main__":
    if sys.argv[1:] == ["check"]:
        sys.exit(not all(is_healthy(*server) for server in server_ports().items()))
    asyncio.run(open_doors() if sys.argv[1:] == ["doors"] else serve())
