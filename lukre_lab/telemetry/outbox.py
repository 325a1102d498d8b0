"""The outbox is the table through which alerts and reminders are sent, each once, to WhatsApp or to a webhook."""

import asyncio
import hmac
import json
import logging
import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, Protocol

from psycopg.types.json import Jsonb

from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.errors import InputError
from lukre_lab.telemetry.context import Connection, Context

Topic = Literal["alert", "reminder"]

SEND_SECONDS = 40  # Hermes gives its WhatsApp bridge 30
__all__ = ["Channel", "Message", "configured_channel", "deliver_outbox", "enqueue", "expire_outbox", "withdraw"]

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 12
SENDS_PER_PASS = 100
KEPT = timedelta(days=90)

# A finished reminder keeps its key, and nothing of the household's.
_FORGET = "recipient = null, text = case topic when 'alert' then text else '' end"

# The wait before the next attempt is also this one's lease: at least a minute, longer than a send may take.
_CLAIM = """
    update telemetry.outbox set attempts = attempts + 1,
        next_attempt_at = %(now)s + least(2 ^ attempts, 60) * interval '1 minute'
    where key = (
        select key from telemetry.outbox
        where state = 'waiting' and topic = %(topic)s and next_attempt_at <= %(now)s and expires_at > %(now)s
            and attempts < %(max)s
        order by next_attempt_at limit 1 for update skip locked
    )
    returning delivery_id::text, key, topic, text, household, recipient
"""


@dataclass(frozen=True)
class Message:
    """A message is one alert or reminder in the outbox."""

    key: str  # a key is queued once
    topic: Topic
    text: str
    household: str | None = None
    recipient: str | None = None


class Refused(Exception):
    """The receiver answered, and did not deliver. The text is shown to the operator."""


class Busy(Exception):
    """The receiver asked the sender to try again later, after `seconds` if it said how long."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds


class Receiver(Protocol):
    """A receiver delivers the outbox's messages."""

    async def send(self, message: Message, delivery_id: str) -> None: ...


Channel = Mapping[Topic, Receiver]


@dataclass(frozen=True)
class Webhook:
    """This receiver posts each message to a URL."""

    url: str = field(repr=False)  # often holds a key

    async def send(self, message: Message, delivery_id: str) -> None:
        body = {"key": message.key, "topic": message.topic, "text": message.text}
        if message.recipient:
            body["to"] = message.recipient
        await _post(self.url, json.dumps(body).encode(), {"Idempotency-Key": delivery_id})


@dataclass(frozen=True)
class HermesGateway:
    """This receiver is a `deliver_only` route of Hermes' webhook platform, which calls no model."""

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
            raise InputError("LUKRE_HERMES_WEBHOOK_URL needs LUKRE_HERMES_WEBHOOK_SECRET, the secret of that route.")
        channel["reminder"] = HermesGateway(url, secret, operator)
        if operator:
            channel["alert"] = channel["reminder"]
    elif operator:
        raise InputError("LUKRE_ALERT_PHONE needs LUKRE_HERMES_WEBHOOK_URL, the route that delivers to WhatsApp.")
    if url := _url(environment, "LUKRE_ALERT_WEBHOOK_URL"):
        if operator:
            raise InputError("Alerts go to one place. Set LUKRE_ALERT_PHONE or LUKRE_ALERT_WEBHOOK_URL, not both.")
        channel["alert"] = Webhook(url)
    if url := _url(environment, "LUKRE_REMINDER_WEBHOOK_URL"):
        channel["reminder"] = Webhook(url)
    return channel or None


def _url(environment: Mapping[str, str], name: str) -> str:
    url = environment.get(name, "").strip()
    if url and not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise InputError(f"{name} must be an address that starts with http:// or https://.")
    return url


async def enqueue(
    connection: Connection,
    message: Message,
    now: datetime,
    expires_at: datetime,
    not_before: datetime | None = None,
    details: Mapping[str, str] | None = None,
) -> bool:
    """False if the key was queued before."""
    cursor = await connection.execute(
        "insert into telemetry.outbox"
        " (key, topic, text, household, recipient, created_at, next_attempt_at, expires_at, details) values"
        " (%(key)s, %(topic)s, %(text)s, %(household)s, %(recipient)s, %(now)s, %(first)s, %(last)s, %(details)s)"
        " on conflict do nothing",
        {**vars(message), "now": now, "first": not_before or now, "last": expires_at}
        | {"details": Jsonb(details) if details else None},
    )
    return cursor.rowcount == 1


async def withdraw(connection: Connection, key: str) -> None:
    await connection.execute("delete from telemetry.outbox where key = %s and state = 'waiting'", [key])


async def expire_outbox(connection: Connection, now: datetime) -> None:
    await connection.execute(
        f"""
        update telemetry.outbox set state = case attempts when 0 then 'expired' else 'failed' end, {_FORGET}
        where state = 'waiting' and (expires_at <= %(now)s or attempts >= %(max)s and next_attempt_at <= %(now)s)
        """,
        {"now": now, "max": MAX_ATTEMPTS},
    )
    await connection.execute("delete from telemetry.outbox where created_at < %s", [now - KEPT])


async def deliver_outbox(context: Context, channel: Channel | None) -> int:
    """Returns how many were sent. A topic's first failure ends its pass, so an outage costs few attempts."""
    async with context.as_operator() as connection:
        await expire_outbox(connection, context.now())
    sent = 0
    for topic in sorted(channel or ()):
        for _ in range(SENDS_PER_PASS):
            async with context.as_operator() as connection:
                cursor = await connection.execute(_CLAIM, {"now": context.now(), "topic": topic, "max": MAX_ATTEMPTS})
                row = await cursor.fetchone()
            if not (row and channel and await _attempt(context, channel, Message(*row[1:]), row[0])):
                break
            sent += 1
    return sent


async def _attempt(context: Context, channel: Channel, message: Message, delivery_id: str) -> bool:
    problem = retry_at = None
    try:
        async with asyncio.timeout(SEND_SECONDS):
            await channel[message.topic].send(message, delivery_id)
        change = f"state = 'sent', {_FORGET}"
    except Busy as busy:
        problem, change = "rate limited", "attempts = attempts - 1, next_attempt_at = %(retry_at)s"
        retry_at = context.now() + timedelta(seconds=min(busy.seconds or 60, 3600))
    except Refused as refusal:
        # Hermes remembers the id of a failed delivery too, and would call the retry a duplicate.
        problem, change = str(refusal), "delivery_id = gen_random_uuid()"
    except Exception as error:
        # It may have arrived, so the id stays. The error's own text can hold a webhook's secret address.
        problem, change = f"no answer ({type(error).__name__})", "delivery_id = delivery_id"
    if problem:
        log.warning("Could not deliver %s: %s", message.key, problem)
    async with context.as_operator() as connection:
        await connection.execute(
            f"update telemetry.outbox set problem = %(problem)s, {change} where key = %(key)s",
            {"problem": problem, "retry_at": retry_at, "key": message.key},
        )
    return problem is None
