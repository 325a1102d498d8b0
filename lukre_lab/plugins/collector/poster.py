"""The poster makes one request to the service."""

import ipaddress
import json
import ssl
import urllib.request
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

TIMEOUT_SECONDS = 5.0


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Poster:
    """The poster follows no redirect, so the token goes to one address only."""

    def __init__(self, url: str, token: str) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(
                "LUKRE_TELEMETRY_URL must be a full address, such as http://127.0.0.1:8700/telemetry/events"
            )
        self._url, self._headers = url, {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        if address.scheme == "https":
            self._opener.add_handler(urllib.request.HTTPSHandler(context=ssl.create_default_context()))
        if not is_loopback(address.hostname):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def post(self, collector: str, losses: Mapping[str, int], events: Sequence[bytes]) -> str:
        """Returns what went wrong, or nothing if the service has committed the batch."""
        head = json.dumps({"collector": collector, "losses": losses}).removesuffix("}")
        body = b'%s, "events": [%s]}' % (head.encode(), b",".join(events))
        try:
            request = urllib.request.Request(self._url, body, self._headers)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                if not 200 <= response.status < 300:
                    return f"HTTP {response.status}"
                # A proxy's own page must not make the spool forget anything.
                return "an answer that is a web page" if response.headers.get_content_subtype() == "html" else ""
        except Exception as error:
            return type(getattr(error, "reason", error)).__name__  # its text may quote the token
