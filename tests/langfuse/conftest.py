import os
import uuid

import pytest

from lukre_lab.langfuse.connection import require_connection
from tests.support.langfuse_server import Server, stand_in_langfuse

REAL = "LUKRE_TEST_LANGFUSE_"


@pytest.fixture(autouse=True)
def no_inherited_keys(monkeypatch):
    for name in [name for name in os.environ if name.startswith("LANGFUSE_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def langfuse(no_inherited_keys, monkeypatch):
    """The stand-in, or the real server at LUKRE_TEST_LANGFUSE_URL. The LANGFUSE_* variables point to it."""
    with stand_in_langfuse() as server:
        if os.environ.get(f"{REAL}URL"):
            server = Server(*(os.environ[REAL + name] for name in ("URL", "PUBLIC_KEY", "SECRET_KEY")))
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def stand_in(langfuse):
    """For tests that cannot run against a real server."""
    if langfuse.real:
        pytest.skip("needs the stand-in server")
    return langfuse


@pytest.fixture
def connection(langfuse):
    return require_connection()


@pytest.fixture
def dataset():
    """A name that no earlier test left on a real server."""
    return f"lukre-test/{uuid.uuid4().hex[:12]}"
