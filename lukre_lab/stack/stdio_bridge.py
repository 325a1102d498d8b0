"""This script serves an MCP server that speaks over stdio as streamable HTTP: stdio_bridge.py PORT COMMAND...

It uses the standard library alone, so that it starts quickly and runs in any image that has Python.
"""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import IO, Any, cast

Json = dict[str, Any]
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "lukre-lab", "version": "1"}}
NO_SUCH_METHOD = {"code": -32601, "message": "Method not found"}


class StdioServer:
    """All clients share one session with the server, so their requests are numbered again."""

    def __init__(self, command: list[str]) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._waiting: dict[object, Future[Json]] = {}
        self._numbers, self._writing = count(1), threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        self._introduction = self._ask({"method": "initialize", "params": GREETING})
        self._send({"method": "notifications/initialized"})

    def answer(self, request: Json) -> Json:
        if request["method"] == "server/discover":  # a newer client then falls back to `initialize`
            answer = {"jsonrpc": "2.0", "error": NO_SUCH_METHOD}
        else:
            answer = self._introduction if request["method"] == "initialize" else self._ask(request)
        return answer | {"id": request["id"]}

    def _ask(self, request: Json) -> Json:
        answer = self._waiting[number := next(self._numbers)] = Future[Json]()
        self._send(request | {"id": number})
        return answer.result()

    def _send(self, message: Json) -> None:
        with self._writing:
            pipe = cast(IO[bytes], self._process.stdin)
            pipe.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            pipe.flush()

    def _listen(self) -> None:
        for line in self._process.stdout or ():
            try:
                message = dict(json.loads(line))
            except (ValueError, TypeError):  # it printed something for people
                sys.stderr.buffer.write(line)
                continue
            if "method" not in message and (answer := self._waiting.pop(message.get("id"), None)):
                answer.set_result(message)
            elif "method" in message and "id" in message:
                reply: Json = {"result": {}} if message["method"] == "ping" else {"error": NO_SUCH_METHOD}
                self._send({"id": message["id"], **reply})
        sys.stderr.flush()
        os._exit(self._process.wait() or 1)


class Bridge(ThreadingHTTPServer):
    """This is the HTTP end."""

    request_queue_size = 1024
    stdio: StdioServer


class Handler(BaseHTTPRequestHandler):
    """This answers each request with JSON. A GET gets 405, which says that the server sends nothing unasked."""

    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))))
        if "origin" in self.headers:  # only a web page sends one
            self._reply(403)
        elif "id" in message and "method" in message:
            self._reply(200, json.dumps(cast(Bridge, self.server).stdio.answer(message)).encode())
        else:
            self._reply(202)

    def do_GET(self) -> None:
        self._reply(200 if self.path == "/health" else 405)

    def _reply(self, status: int, body: bytes = b"") -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    try:
        stdio = StdioServer(sys.argv[2:])
    except OSError as error:
        sys.exit(f"{sys.argv[2]}: {error.strerror}")
    bridge = Bridge(("127.0.0.1", int(sys.argv[1])), Handler)
    bridge.stdio = stdio
    bridge.serve_forever()
