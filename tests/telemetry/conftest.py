import pytest

from tests.support.service import Ledger


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def ledger(database_url):
    """Households "1" and "2", with `ledger.sql(...)`, the clock `ledger.now` and `async with ledger.context()`."""
    return Ledger(database_url)


@pytest.fixture
async def context(ledger):
    """For tests marked `anyio`."""
    async with ledger.context() as context:
        yield context
