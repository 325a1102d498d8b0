"""This script imports the libraries that Hermes uses once, and forks a Hermes from them on each request.

It runs on Hermes' Python. Hermes' own modules read their home as they load, so each fork imports those afresh.
For each fork, the lab starts this script again as a small deputy, which lives exactly as long as that fork.
"""

import gc
import json
import os
import runpy
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

LIBRARIES = (
    *("openai", "openai.resources", "openai.lib.streaming.chat", "httpcore", "h11", "anyio._backends._asyncio"),
    *("mcp", "mcp.client.streamable_http", "mcp.client.sse", "aiohttp.web", "yaml", "requests", "psutil", "sqlite3"),
    *(
        "rich.console",
        "rich.table",
        "rich.panel",
        "prompt_toolkit",
        "websockets.asyncio.client",
        "dotenv",
        "jsonschema",
    ),
)


def serve(requests: socket.socket) -> socket.socket:
    """Returns in each fork, with its line to the deputy. The server ends once the lab has hung up."""
    gc.disable()
    for name in LIBRARIES:
        with suppress(ImportError):
            import_module(name)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(requests, 1, 2)[1]:
        line, log = descriptors
        if not os.fork():
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.dup2(log, 1)
            os.dup2(log, 2)
            return socket.socket(fileno=line)
        os.close(line)
        os.close(log)
    os._exit(0)


def run_as_the_deputy_was_started(line: socket.socket) -> None:
    line.set_inheritable(False)
    order = json.loads(line.makefile("rb").readline())
    os.setpgid(0, order["group"])
    os.chdir(order["folder"])
    os.environ.clear()
    os.environ.update(order["environment"])
    time.tzset()
    import_module("tempfile").tempdir = None  # type: ignore[attr-defined]

    def end_with_the_deputy() -> None:
        with suppress(OSError):
            line.recv(1)
        os._exit(1)

    threading.Thread(target=end_with_the_deputy, daemon=True).start()
    sys.argv = order["command"]
    runpy.run_path(sys.argv[0], run_name="__main__")


def stand_for_a_fork(requests: socket.socket, command: list[str]) -> None:
    own, theirs = socket.socketpair()
    socket.send_fds(requests, [b"."], [theirs.fileno(), sys.stdout.fileno()])
    theirs.close()
    requests.close()
    order = {"group": os.getpgrp(), "folder": str(Path.cwd()), "environment": dict(os.environ), "command": command}
    own.sendall(json.dumps(order).encode() + b"\n")
    with suppress(OSError):
        own.recv(1)
    os._exit(1)


if __name__ == "__main__":
    channel = socket.socket(fileno=int(sys.argv[1]))
    if sys.argv[2:]:
        stand_for_a_fork(channel, sys.argv[2:])
    run_as_the_deputy_was_started(serve(channel))
