import asyncio
import uuid

import psycopg
import pytest
from hypothesis import settings

from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with Supervisor() as supervisor:
        server = Postgres(supervisor)
        asyncio.run(server.start())
        yield server


@pytest.fixture(scope="session")
def new_database(postgres):
    """Makes an empty database and returns its superuser's URL."""

    def create():
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(postgres.url(), autocommit=True) as connection:
            connection.execute(f"create database {name}")
        return postgres.url(name)

    return create


@pytest.fixture
def database_url(new_database):
    return new_database()
