"""Where the outbox's messages go: to WhatsApp through the Hermes gateway, or to a webhook."""

import hmac
import json
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from lukre_lab.common.errors import SetupError
from lukre_lab.common.retry_after import retry_after_seconds

Topic = Literal["alert", "reminder"]

SEND_SECONDS = 40  # Hermes gives its WhatsApp bridge 30


@dataclass(frozen=True)
class Message:
    key: str  # a key is queued once
    topic: Topic
    text: str
    household: str | None = None
    recipient: str | None = None


class Refused(Exception):
    """The receiver answered, and did not deliver. The text is shown to the operator."""


class Busy(Exception):
    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds


class Receiver(Protocol):
    async def send(self, message: Message, delivery_id: str) -> None: ...


Channel = Mapping[Topic, Receiver]


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)  # often holds a key

    async def send(self, message: Message, delivery_id: str) -> None:
        body = {"key": message.key, "topic": message.topic, "text": message.text}
        if message.recipient:
            body["to"] = message.recipient
        await _post(self.url, json.dumps(body).encode(), {"Idempotency-Key": delivery_id})


@dataclass(frozen=True)
class HermesGateway:
    """A `deliver_only` route of Hermes' webhook platform, which calls no model."""

    url: str
    secret: str = field(repr=False)
    operator: str = field(default="", repr=False)

    async def send(self, message: Message, delivery_id: str) -> None:
        # Hermes attaches the file that a `MEDIA:` tag names. 0.19 skips that on this route; do not depend on it.
        text = re.sub(r"(?i)(?<=MEDIA):", "\N{WORD JOINER}:", message.text)
        body = json.dumps({"to": message.recipient or self.operator, "text": text}).encode()
        timestamp = str(int(time.time()))
        signature = hmac.new(self.secret.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()
        headers = {"X-Webhook-Timestamp": timestamp, "X-Webhook-Signature-V2": signature, "X-Request-ID": delivery_id}
        if not re.search(rb'"status":\s*"(delivered|duplicate)"', await _post(self.url, body, headers)):
            raise Refused("Hermes did not deliver it; its route needs `deliver_only: true` and no filter")


async def _post(url: str, body: bytes, headers: dict[str, str]) -> bytes:
    import aiohttp  # httpx would log the URL

    async with (
        aiohttp.ClientSession(headers={"Content-Type": "application/json", **headers}) as session,
        session.post(url, data=body, allow_redirects=False) as response,
    ):
        if response.status == 429:
            raise Busy(retry_after_seconds(response.headers))
        if response.status in (408, 504):  # a proxy gave up waiting, and the message may yet arrive
            raise TimeoutError
        if response.status >= 300:
            raise Refused(f"HTTP {response.status}")
        return await response.content.read(4096)


def configured_channel(environment: Mapping[str, str] = os.environ) -> Channel | None:
    """A topic goes only where it was asked to: a team's alert webhook never gets a household's bills."""
    channel: dict[Topic, Receiver] = {}
    operator = environment.get("LUKRE_ALERT_PHONE", "").strip()
    if url := _url(environment, "LUKRE_HERMES_WEBHOOK_URL"):
        if not (secret := environment.get("LUKRE_HERMES_WEBHOOK_SECRET", "").strip()):
            raise SetupError("LUKRE_HERMES_WEBHOOK_URL needs LUKRE_HERMES_WEBHOOK_SECRET, the secret of that route.")
        channel["reminder"] = HermesGateway(url, secret, operator)
        if operator:
            channel["alert"] = channel["reminder"]
    elif operator:
        raise SetupError("LUKRE_ALERT_PHONE needs LUKRE_HERMES_WEBHOOK_URL, the route that delivers to WhatsApp.")
    if url := _url(environment, "LUKRE_ALERT_WEBHOOK_URL"):
        if operator:
            raise SetupError("Alerts go to one place. Set LUKRE_ALERT_PHONE or LUKRE_ALERT_WEBHOOK_URL, not both.")
        channel["alert"] = Webhook(url)
    if url := _url(environment, "LUKRE_REMINDER_WEBHOOK_URL"):
        channel["reminder"] = Webhook(url)
    return channel or None


def _url(environment: Mapping[str, str], name: str) -> str:
    url = environment.get(name, "").strip()
    if url and not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise SetupError(f"{name} must be an address that starts with http:// or https://.")
    return url
