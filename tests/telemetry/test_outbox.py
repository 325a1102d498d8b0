import asyncio
from datetime import timedelta
from types import SimpleNamespace

import pytest
from aiohttp import web

from lukre_lab.errors import LabError
from lukre_lab.telemetry.outbox import MAX_ATTEMPTS, Message, configured_channel, deliver_outbox, enqueue
from tests.support.background import serving

pytestmark = pytest.mark.anyio


@pytest.fixture
def hook():
    hook = SimpleNamespace(status=200, bodies=[], ids=[])

    async def receive(request):
        hook.bodies.append(await request.json())
        hook.ids.append(request.headers["Idempotency-Key"])
        if hook.status is None:
            request.transport.close()
        return web.Response(status=hook.status or 200)

    app = web.Application()
    app.router.add_post("/secret-path", receive)
    with serving(app) as url:
        hook.channel = configured_channel({"LUKRE_ALERT_WEBHOOK_URL": f"{url}/secret-path"})
        yield hook


async def queue(context, *messages):
    async with context.as_operator() as connection:
        for message in messages or [Message("a", "alert", "text")]:
            await enqueue(connection, message, context.now(), context.now() + timedelta(days=1))


async def test_two_processes_send_each_row_once(ledger, context, hook):
    await queue(context, *(Message(f"{n:02}", "alert", "text") for n in range(30)))
    async with ledger.context() as other:
        sent = await asyncio.gather(deliver_outbox(context, hook.channel), deliver_outbox(other, hook.channel))
    assert sum(sent) == 30
    assert sorted(body["key"] for body in hook.bodies) == [f"{n:02}" for n in range(30)]


async def test_retries_wait_and_end(ledger, context, hook):
    hook.status = 500
    await queue(context)
    for _ in range(2):
        await deliver_outbox(context, hook.channel)
    assert len(hook.bodies) == 1
    for _ in range(MAX_ATTEMPTS + 2):
        ledger.now += timedelta(hours=1)
        await deliver_outbox(context, hook.channel)
    assert len(hook.bodies) == MAX_ATTEMPTS
    assert ledger.sql("select state, problem from telemetry.outbox") == [("failed", "HTTP 500")]


async def test_a_lost_answer_keeps_the_id_and_a_rate_limit_costs_no_attempt(ledger, context, hook, caplog):
    caplog.set_level("DEBUG", "lukre_lab")
    await queue(context)
    for hook.status in (None, 429, 429, 200, 200):
        await deliver_outbox(context, hook.channel)
        ledger.now += timedelta(minutes=5)
    assert (len(hook.ids), len(set(hook.ids))) == (4, 1)
    assert ledger.sql("select state, attempts, problem from telemetry.outbox") == [("sent", 2, None)]
    assert "no answer" in caplog.text and "secret-path" not in caplog.text


async def test_an_alert_webhook_gets_no_reminder_which_then_expires_and_is_erased(ledger, context, hook):
    await queue(context, Message("r", "reminder", "Luz", "1", "5511987650001"))
    await deliver_outbox(context, hook.channel)
    ledger.now += timedelta(days=1)
    await deliver_outbox(context, {"reminder": hook.channel["alert"]})
    assert hook.bodies == []
    assert ledger.sql("select state, text, recipient from telemetry.outbox") == [("expired", "", None)]


async def test_without_a_channel_alerts_wait(ledger, context):
    await queue(context)
    assert configured_channel({}) is None
    assert await deliver_outbox(context, None) == 0
    assert ledger.sql("select state from telemetry.outbox") == [("waiting",)]


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"LUKRE_HERMES_WEBHOOK_URL": "http://127.0.0.1:1/webhooks/lukre"}, "LUKRE_HERMES_WEBHOOK_SECRET"),
        ({"LUKRE_ALERT_PHONE": "5511987650001"}, "LUKRE_HERMES_WEBHOOK_URL"),
        ({"LUKRE_ALERT_WEBHOOK_URL": "127.0.0.1/hook"}, "http://"),
    ],
)
def test_half_a_configuration_is_refused(variables, named):
    with pytest.raises(LabError, match=named):
        configured_channel(variables)
