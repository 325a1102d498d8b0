"""Keeps Hermes' own connections to the relay and the service, whatever its profile or plugins name."""

import socket
from collections.abc import Collection
from typing import Any

LOOPBACK = ("127.0.0.1", b"127.0.0.1")


def allow_only(ports: Collection[int]) -> None:
    resolve = socket.getaddrinfo

    def getaddrinfo(host: Any, *args: Any, **kwargs: Any) -> Any:
        if host not in LOOPBACK:
            raise socket.gaierror(socket.EAI_NONAME, f"the lab does not let Hermes reach {host}")
        return resolve(host, *args, **kwargs)

    def fenced(connect: Any) -> Any:
        def checked(self: socket.socket, address: Any) -> Any:
            if isinstance(address, tuple) and (address[0] not in LOOPBACK or address[1] not in ports):
                raise ConnectionRefusedError(f"the lab does not let Hermes reach {address[0]}:{address[1]}")
            return connect(self, address)

        return checked

    socket.getaddrinfo = getaddrinfo
    for method in ("connect", "connect_ex"):
        setattr(socket.socket, method, fenced(getattr(socket.socket, method)))
