import itertools
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

SECRET = "segredo-de-teste"
COMMAND = [sys.executable, "-m", "lukre_lab.finance"]
PHONES = map(str, itertools.count(5511900000001))


class Service:
    """The real commands, on one database."""

    def __init__(self, admin_url):
        self.admin_url = admin_url
        self.url = make_conninfo(admin_url, user="finance_test", password="it's a secret")
        self.env = {
            **os.environ,
            "LUKRE_ADMIN_DATABASE_URL": admin_url,
            "LUKRE_DATABASE_URL": self.url,
            "LUKRE_IDENTITY_SECRET": SECRET,
        }
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def run(self, *arguments, **env):
        return subprocess.run([*COMMAND, *arguments], env=self.env | env, capture_output=True, text=True, timeout=60)

    @contextmanager
    def serving(self):
        with subprocess.Popen([*COMMAND, "serve", "--port", str(self.port)], env=self.env) as process:
            try:
                yield process
            finally:
                process.kill()

    def request(self, method, path, body=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, json.load(response)
        finally:
            connection.close()

    def wait_for_health(self, status):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            with suppress(ConnectionError):
                if self.request("GET", "/health")[0] == status:
                    return
            time.sleep(0.02)
        pytest.fail(f"/health never answered {status}")

    def rpc(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.request("POST", "/mcp", message)[1]["result"]

    def call(self, tool, arguments):
        result = self.rpc("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError")
        assert "structuredContent" not in result
        [content] = result["content"]
        return json.loads(content["text"])

    def sql(self, query, *values):
        with psycopg.connect(self.admin_url) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else None


class Member:
    def __init__(self, service, name, household=None):
        self.service = service
        new_household = "insert into households (name) values ('Casa') returning id"
        self.household = household or service.sql(new_household)[0][0]
        self.caller = {"sender": next(PHONES), "secret": SECRET, "today": "2026-03-17"}
        insert = "insert into members (household_id, name, phone) values (%s, %s, %s)"
        service.sql(insert, self.household, name, self.caller["sender"])

    def __call__(self, tool, **arguments):
        return self.service.call(tool, {"_caller": self.caller, **arguments})

    def spend(self, amount="10.00", description="Mercado", **more):
        usual = {"type": "expense", "category": "groceries"}
        return self("create_transaction", amount=amount, description=description, **usual | more)

    def relative(self, name):
        return Member(self.service, name, self.household)

    def stored(self, columns="id"):
        query = f"select {columns} from transactions where household_id = %s order by id"
        return self.service.sql(query, self.household)


@pytest.fixture
def unmigrated(database_url):
    return Service(database_url)


@pytest.fixture(scope="session")
def service(new_database):
    service = Service(new_database())
    with service.serving():
        migration = service.run("migrate")
        assert migration.returncode == 0, migration.stderr
        service.wait_for_health(200)
        yield service


@pytest.fixture
def ana(service):
    return Member(service, "Ana")


@pytest.fixture
def neighbour(service):
    return Member(service, "Vizinho")
