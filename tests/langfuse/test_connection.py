import socket

import httpx
import pytest

from lukre_lab.errors import LabError
from lukre_lab.langfuse import connection as module
from lukre_lab.langfuse.connection import LangfuseError, connect, require_connection
from tests.support.langfuse_server import LOST, Hang, RateLimited


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(module, "sleep", waited.append)
    return waited


def test_without_keys_there_is_no_connection():
    assert connect() is None
    with pytest.raises(LabError, match="LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY"):
        require_connection()


def test_links_lead_to_the_project(langfuse, connection):
    [project] = langfuse.get("projects")["data"]
    assert connection.link("traces/abc") == f"{langfuse.url}/project/{project['id']}/traces/abc"


def test_the_plain_client_carries_no_keys(connection):
    assert connection.http.get(connection.destination.api("projects")).status_code == 401


def test_wrong_keys(langfuse, monkeypatch):
    monkeypatch.setenv("LANGFUSE_SECRET_KEY", "sk-lf-wrong")
    with pytest.raises(LangfuseError, match=r"refused the keys.*region") as caught:
        connect()
    assert "sk-lf-wrong" not in str(caught.value)


def test_an_unreachable_server(langfuse, monkeypatch, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LANGFUSE_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(LangfuseError, match=r"Cannot reach Langfuse at http://127.*LANGFUSE_BASE_URL"):
            connect()


def test_an_address_with_a_path_too_many(stand_in, monkeypatch):
    monkeypatch.setenv("LANGFUSE_BASE_URL", f"{stand_in.url}/project/proj")
    with pytest.raises(LangfuseError, match="does not answer as Langfuse does"):
        connect()


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [("version", "3.140.0", r"is version 3\.140\.0.*needs version 4"), ("legacy", True, "legacy mode")],
)
def test_an_older_server(stand_in, setting, value, message):
    setattr(stand_in, setting, value)
    with pytest.raises(LangfuseError, match=message):
        connect()


@pytest.mark.parametrize(
    ("fault", "expected"), [(RateLimited(42), [42, 42]), (503, [0.25, 1]), (LOST, [0.25, 1]), (409, [0.25, 1])]
)
def test_passing_faults_are_waited_out(langfuse, connection, waits, fault, expected):
    langfuse.inject("projects", fault, times=2)
    assert connection.call(connection.api.projects.get).data[0].id == connection.project_id
    assert waits == expected


def test_a_hang_is_tried_again(langfuse, monkeypatch, waits):
    connection = connect()
    langfuse.inject("health", Hang(30))
    assert connection.call(connection.http.get, connection.destination.api("health"), timeout=1).is_success
    assert waits == [0.25]


@pytest.mark.parametrize(
    ("fault", "status", "requests"),
    [(500, 500, 4), (LOST, None, 4), (403, 403, 1), (RateLimited(3600), 429, 1), (RateLimited(0), 429, 11)],
)
def test_lasting_faults_end_in_an_error_and_the_sdk_adds_no_tries(langfuse, connection, waits, fault, status, requests):
    langfuse.inject("projects", fault, times=100)
    langfuse.requests.clear()
    with pytest.raises(LangfuseError) as caught:
        connection.call(connection.api.projects.get)
    assert (caught.value.status, len(langfuse.requests)) == (status, requests)


def test_errors_hold_no_keys_and_no_signatures(langfuse, connection):
    def echo():
        request = httpx.Request("PUT", f"{langfuse.url}/storage/a?signature=abc")
        return httpx.Response(400, text=f"bad {langfuse.secret_key} {langfuse.public_key}", request=request)

    with pytest.raises(LangfuseError, match=r"PUT /storage/a with HTTP 400: bad \[hidden\] \[hidden\]$"):
        connection.call(echo)
