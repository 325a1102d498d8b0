"""The table through which alerts and reminders leave, each once, whichever process is running."""

import asyncio
import logging
from datetime import datetime, timedelta

from lukre_lab.telemetry.channels import SEND_SECONDS, Busy, Channel, Message, Refused, configured_channel
from lukre_lab.telemetry.context import Connection, Context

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


async def enqueue(
    connection: Connection, message: Message, now: datetime, expires_at: datetime, not_before: datetime | None = None
) -> bool:
    """False if the key was queued before."""
    cursor = await connection.execute(
        "insert into telemetry.outbox (key, topic, text, household, recipient, created_at, next_attempt_at, expires_at)"
        " values (%(key)s, %(topic)s, %(text)s, %(household)s, %(recipient)s, %(now)s, %(first)s, %(last)s)"
        " on conflict do nothing",
        {**vars(message), "now": now, "first": not_before or now, "last": expires_at},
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
