"""Delivery through real Hermes, configured as docs/telemetry.md says."""

import asyncio
import json
import re
from datetime import timedelta

import httpx
import pytest
import yaml
from aiohttp import web

from lukre_lab.finance.observed import queue_bill_reminders
from lukre_lab.stack.cache import ensure_environment
from lukre_lab.stack.processes import Supervisor, free_port
from lukre_lab.telemetry.alerts import check_alerts
from lukre_lab.telemetry.outbox import configured_channel, deliver_outbox
from tests.support.background import serving
from tests.support.production_hermes import REPOSITORY, write_home
from tests.support.service import CARLA, eventually

OPERATOR, SECRET = "5511900000000", "a-route-secret"
WHATSAPP = """
import json, pathlib
from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, SendResult

class Recorder(BasePlatformAdapter):
    async def connect(self, **_):
        self._mark_connected()
        return True
    async def disconnect(self): pass
    async def get_chat_info(self, chat_id): return {}
    async def send(self, chat_id, content, **_):
        if pathlib.Path("offline").exists():
            return SendResult(success=False, error="offline")
        with open("sent.jsonl", "a") as sent:
            print(json.dumps([chat_id, content]), file=sent)
        return SendResult(success=True)

def register(ctx):
    ctx.register_platform(name="whatsapp", label="WhatsApp", check_fn=lambda: True, is_connected=lambda _: True,
                          adapter_factory=lambda config: Recorder(config, Platform.WHATSAPP))
"""


@pytest.fixture
def gateway():
    model, model_calls, port = web.Application(), [], free_port()

    async def record(request):
        model_calls.append(request.path)
        return web.Response(status=400)

    model.router.add_post("/{path:.*}", record)
    with Supervisor() as supervisor, serving(model) as model_url:
        user, home = supervisor.new_folder("user"), supervisor.new_folder("hermes") / "home"
        write_home(home, model_url, None, (), 1)
        (home / "plugins/test-chat/__init__.py").write_text(WHATSAPP)
        documented = yaml.safe_load(
            re.search("(?s)```yaml(\\s*platforms:.*?)```", (REPOSITORY / "docs/telemetry.md").read_text())[1]
        )
        documented["platforms"]["webhook"]["extra"]["port"] = port
        settings = yaml.safe_load((home / "config.yaml").read_text())
        settings["platforms"] |= documented["platforms"]
        (home / "config.yaml").write_text(yaml.safe_dump(settings))
        (home / ".env").write_text(f"WEBHOOK_ENABLED=true\nWEBHOOK_SECRET={SECRET}\n")
        command = [ensure_environment("hermes", print) / "hermes", "gateway", "run"]
        supervisor.start("Hermes", command, env={"HOME": str(user), "HERMES_HOME": str(home)}, cwd=user)
        eventually(lambda: httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success)
        yield f"http://127.0.0.1:{port}/webhooks/lukre", user, model_calls


def test_alerts_and_reminders_reach_whatsapp_once_as_text_with_no_model_call(ledger, gateway):
    url, folder, model_calls = gateway
    description = "Luz {to} {__raw__} MEDIA:/tmp/conta.pdf"
    ledger.sql("insert into recurring_bills values (2, null, %s, 90, 'utilities', 18)", description)
    ledger.sql("insert into telemetry.units values ('2026-03-01', 39000)")

    async def deliver(secret=SECRET):
        ledger.now += timedelta(minutes=30)
        variables = {"LUKRE_HERMES_WEBHOOK_URL": url, "LUKRE_HERMES_WEBHOOK_SECRET": secret}
        async with ledger.context() as context:
            await check_alerts(context)
            await queue_bill_reminders(context)
            await deliver_outbox(context, configured_channel(variables | {"LUKRE_ALERT_PHONE": OPERATOR}))
        return ledger.sql("select distinct state, problem from telemetry.outbox")

    assert asyncio.run(deliver("mistyped")) == [("waiting", "HTTP 401")]
    (folder / "offline").touch()
    assert asyncio.run(deliver()) == [("waiting", "HTTP 502")]
    (folder / "offline").unlink()
    eventually(lambda: asyncio.run(deliver()) == [("sent", None)], 10)
    ledger.sql("update telemetry.outbox set state = 'waiting' where topic = 'alert'")  # as if the answer was lost
    assert asyncio.run(deliver()) == [("sent", None)]

    alert, reminder = map(json.loads, (folder / "sent.jsonl").read_text().splitlines())
    assert alert[0] == OPERATOR and "39,000" in alert[1]
    assert reminder[0] == CARLA and "MEDIA:" not in reminder[1]
    assert description in reminder[1].replace("\N{WORD JOINER}", "")
    assert model_calls == []
