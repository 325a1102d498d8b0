"""A migrated database with two households, and the real service process with telemetry on."""

import json
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import httpx
import psycopg
from psycopg.conninfo import make_conninfo

from lukre_lab.finance.database import migrate
from lukre_lab.finance.observed import DIRECTORY
from lukre_lab.stack.processes import free_port
from lukre_lab.telemetry.context import Context, new_pool

TOKEN = "telemetry-test-token"
SECRET = "identity-test-secret"
ANA, BRUNO, CARLA = "5511987650001", "5511987650002", "5521987650003"
HOUSEHOLDS = {"1": {"Ana Souza": ANA, "Bruno Souza": BRUNO}, "2": {"Carla Mendes": CARLA}}


def service_url(admin_url):
    return make_conninfo(admin_url, user="telemetry_test", password="a test password")


class Ledger:
    """Migrates the database and adds HOUSEHOLDS. Assign to `now` to set the clock of its contexts."""

    def __init__(self, admin_url):
        self.admin_url, self.url = admin_url, service_url(admin_url)
        self.now = datetime(2026, 3, 17, 15, tzinfo=UTC)
        migrate(self.admin_url, self.url)
        for members in HOUSEHOLDS.values():
            self.add_household(members)

    def add_household(self, members):
        [(household,)] = self.sql("insert into households (name) values ('Casa') returning id")
        for name, phone in members.items():
            self.sql("insert into members (household_id, name, phone) values (%s, %s, %s)", household, name, phone)
        return str(household)

    def sql(self, query, *values):
        """As the superuser."""
        with psycopg.connect(self.admin_url) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def refusing_connections(self):
        [(database,)] = self.sql("select current_database()")
        self.sql(f'revoke connect on database "{database}" from public')
        others = "datname = current_database() and pid <> pg_backend_pid()"
        self.sql(f"select pg_terminate_backend(pid, 5000) from pg_stat_activity where {others}")
        yield
        self.sql(f'grant connect on database "{database}" to public')

    @asynccontextmanager
    async def context(self, **options):
        """As the unprivileged role."""
        async with new_pool(self.url) as pool:
            yield Context(pool, DIRECTORY, now=lambda: self.now, **options)


@dataclass
class Service:
    url: str
    process: subprocess.Popen
    client: httpx.Client
    token: str = TOKEN
    secret: str = SECRET

    @property
    def events_url(self):
        return f"{self.url}/telemetry/events"

    def post(self, events, collector="test", **losses):
        batch = {"collector": collector, "losses": losses, "events": events}
        return self.client.post(self.events_url, json=batch, headers={"authorization": f"Bearer {self.token}"})

    def call(self, tool, sender=ANA, **arguments):
        params = {"name": tool, "arguments": {"_caller": {"sender": sender, "secret": self.secret}, **arguments}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        answer = self.client.post(f"{self.url}/mcp", json=message, headers={"accept": "application/json"})
        return answer.json()["result"]["content"][0]["text"]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"not so after {seconds} s")


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(("LANGFUSE_", "LUKRE_"))}


@contextmanager
def running_service(admin_url, port=None, **env):
    """Migrates if need be. `env` adds to the service's environment or overrides it."""
    migrate(admin_url, service_url(admin_url))
    port = port or free_port()
    own = {
        "LUKRE_DATABASE_URL": service_url(admin_url),
        "LUKRE_IDENTITY_SECRET": SECRET,
        "LUKRE_TELEMETRY_TOKEN": TOKEN,
    }
    env = clean_environment() | own | env
    command = [sys.executable, "-m", "lukre_lab.finance", "serve", "--port", str(port)]
    with subprocess.Popen(command, env=env) as process, httpx.Client(trust_env=False, timeout=30) as client:
        url = f"http://127.0.0.1:{port}"
        try:
            eventually(lambda: process.poll() is not None or client.get(f"{url}/health").is_success)
            assert process.poll() is None, "the service stopped while starting"
            yield Service(url, process, client, env["LUKRE_TELEMETRY_TOKEN"], env["LUKRE_IDENTITY_SECRET"])
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


def langfuse_at(port):
    """The variables that turn spooling and export on, towards a loopback port."""
    keys = {"LANGFUSE_PUBLIC_KEY": "pk-lf-test", "LANGFUSE_SECRET_KEY": "sk-lf-test"}
    return keys | {"LANGFUSE_BASE_URL": f"http://127.0.0.1:{port}", "LUKRE_PSEUDONYM_KEY": "pseudonym-test-key" * 2}


def turn_events(turn, sender=ANA, at=1773759600.0):
    """A synthetic turn that records an expense: model call, tool call, model call, and the turn itself."""
    message, reply = "gastei 45,90 no mercado hoje de manhã", "Anotado: R$ 45,90 em mercado, hoje. Mais alguma coisa?"
    arguments = {"amount": "45.90", "type": "expense", "category": "groceries", "description": "Mercado"}
    rows = [{"id": 17, **arguments, "date": "2026-03-17", "member": "Ana Souza"}]
    result = json.dumps({"result": json.dumps({"ok": True, "transactions": rows, "total": "45.90"})})
    name = "mcp__finance__create_transaction"
    call = {"id": "call_1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    asking = {"role": "assistant", "content": None, "tool_calls": [call]}
    usage = {"fresh_input": 1000, "cached_input": 160_000, "output": 100}
    model = {"kind": "model", "model": "gpt-5-mini", "provider": "openai", "usage": usage}
    answered = [asking, {"role": "tool", "tool_call_id": "call_1", "content": result}]
    steps = [
        (0, 1, model | {"new_messages": [{"role": "user", "content": message}], "answer": asking}),
        (1, 2, {"kind": "tool", "name": name, "arguments": arguments, "result": result}),
        (2, 3, model | {"new_messages": answered, "answer": {"role": "assistant", "content": reply}}),
        (0, 3, {"kind": "turn", "message": message, "reply": reply}),
    ]
    shared = {"turn": turn, "session": "session", "sender": sender, "turn_started_at": at}
    return [
        {"id": f"{turn}-{number}", **shared, "started_at": at + start, "ended_at": at + end, **own}
        for number, (start, end, own) in enumerate(steps)
    ]
