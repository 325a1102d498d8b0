import json
import signal
import socket
import time
from contextlib import contextmanager

import httpx
import psutil
import psycopg
import pytest
from dotenv import dotenv_values

from lukre_lab.errors import LabError
from lukre_lab.finance.enrolment import enrol
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import free_port
from lukre_lab.telemetry.ingest import MAX_BATCH_BYTES
from tests.support.lab import Lab
from tests.support.service import ANA, Service, eventually, langfuse_at, running_service, turn_events


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, parts=())


@contextmanager
def serving(lab, *arguments, stop=signal.SIGTERM):
    port = free_port()
    process = lab.start("serve", "--data", "kept", "--port", port, *arguments)
    try:
        assert "Serving" in process.stdout.readline(), process.stderr.read()
        secrets = dotenv_values(lab.root / "kept/secrets.env")
        with httpx.Client(trust_env=False, timeout=30) as client:
            keys = secrets["LUKRE_TELEMETRY_TOKEN"], secrets["LUKRE_IDENTITY_SECRET"]
            yield Service(f"http://127.0.0.1:{port}", process, client, *keys)
    finally:
        process.send_signal(stop)
        process.wait(30)
        said = process.stdout.read() + process.stderr.read()
    assert process.returncode == 0 and "secrets.env" in said and "Traceback" not in said, said
    assert not any(secret in said for secret in secrets.values())
    assert lab.leftovers() == []


def test_the_embedded_database_keeps_its_data(lab):
    secrets_file, data = lab.root / "kept/secrets.env", lab.root / "kept/postgres"
    with serving(lab, stop=signal.SIGINT) as service:
        secrets = secrets_file.read_text()
        assert secrets_file.stat().st_mode & 0o777 == 0o600
        second = lab("serve", "--data", "kept", "--port", free_port())
        assert second.code == 2 and "Another `lab serve`" in second.err
        assert lab("household", "Souza", "--member", "Ana=+55 (11) 98765-0001", "--data", "kept").code == 0
        expense = {"amount": "45.90", "type": "expense", "category": "groceries", "description": "Mercado"}
        assert json.loads(service.call("create_transaction", **expense))["ok"]
        assert service.post(turn_events("a")).is_success
        assert service.client.get(f"{service.url}/admin", follow_redirects=True).status_code != 404

        postmaster = psutil.Process(int((data / "postmaster.pid").read_text().split()[0]))
        postmaster.send_signal(signal.SIGQUIT)  # as in a crash
        eventually(lambda: not postmaster.is_running())
        eventually(lambda: service.post(turn_events("b")).is_success)
    with serving(lab) as service:
        assert secrets_file.read_text() == secrets
        assert json.loads(service.call("summarize"))["expenses"] == "45.90"
        with psycopg.connect(Postgres.running_url(data, dotenv_values(secrets_file)["LUKRE_POSTGRES_PASSWORD"])) as db:
            stored = "select count(*), (select count(*) from telemetry.spool), current_setting('fsync')"
            assert db.execute(f"{stored} from telemetry.usage where household = '1'").fetchone() == (4, 0, "on")


def test_a_given_database_and_bad_requests(lab, ledger):
    with serving(lab, "--database-url", ledger.admin_url) as service:
        assert service.client.post(service.events_url, json={}).status_code == 401
        bodies = {b"{": 400, b"[]": 400, b"[" * 100_000: 400, b"\xff": 400, b" " * (MAX_BATCH_BYTES + 1): 413}
        headers = {"authorization": f"Bearer {service.token}"}
        for body, status in bodies.items():
            assert service.client.post(service.events_url, content=body, headers=headers).status_code == status
        assert service.post([*turn_events("a"), 7]).json() == {"ok": True, "invalid_events": 1}
    assert ledger.sql("select count(*) from telemetry.usage") == [(2,)]
    assert not (lab.root / "kept/postgres").exists()


def test_a_taken_port_is_refused(lab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = lab("serve", "--data", "kept", "--port", taken.getsockname()[1])
    assert done.code == 2 and "--port" in done.err


def test_members_join_whole_or_not_at_all(ledger):
    for member, cause in [(f"Outra={ANA}", "already belongs"), ("Davi=11 98765-0009", "country code")]:
        with pytest.raises(LabError, match=cause):
            enrol(ledger.admin_url, "Lima", None, ["Eva=5511987650008", member])
    assert enrol(ledger.admin_url, None, 2, ["Eva=5511987650008"]) == 2
    assert ledger.sql("select count(*), count(distinct household_id) from members") == [(4, 2)]


def test_export_runs_in_a_process_that_ends_with_the_service(ledger):
    with socket.create_server(("127.0.0.1", 0)) as langfuse:
        env = langfuse_at(langfuse.getsockname()[1])
        with running_service(ledger.admin_url, LUKRE_JOB_SECONDS="0.2", **env) as service:
            assert service.post(turn_events("a", at=time.time() - 600)).is_success
            ledger.sql("update telemetry.spool set received_at = received_at - interval '10 minutes'")
            langfuse.settimeout(60)
            with langfuse.accept()[0] as connection:
                assert b"/api/public/" in connection.recv(1000)
            eventually(lambda: ledger.sql("select 1 from telemetry.rates"))  # the quota guard has run
            [exporter] = psutil.Process(service.process.pid).children()
            service.process.kill()
            eventually(lambda: not exporter.is_running() or exporter.status() == "zombie")
