"""Exports 1,000 synthetic turns to a stand-in Langfuse through 429s, 5xx, lost answers and two killed exporters."""

import asyncio
import logging
import multiprocessing
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import psycopg
from psycopg_pool import AsyncConnectionPool

from benchmarks.figures import Figure, report
from lukre_lab.common.delivery import Destination
from lukre_lab.finance.observed import DIRECTORY
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor
from lukre_lab.telemetry.context import Context
from lukre_lab.telemetry.export.job import export_once
from tests.support.langfuse_server import LOST, Hang, RateLimited, StandIn, stand_in_langfuse
from tests.support.service import Ledger, eventually
from tests.support.spooled_turns import KEY, MEMBERS, PLANTED, UNITS, destination_of, leaks, spool

TURNS = 1000
SPEED = 120  # of the exporter's clock, so that its waits of minutes take seconds
FAULTS = (RateLimited(30), 500, LOST, 413, LOST, 503, RateLimited(5), 502)


def measure() -> list[Figure]:
    with Supervisor() as supervisor, stand_in_langfuse() as langfuse:
        postgres = Postgres(supervisor)
        asyncio.run(postgres.start())
        ledger = Ledger(postgres.url())
        ledger.add_household(MEMBERS)
        asyncio.run(_fill(ledger))
        _export_through_faults(ledger, langfuse)
        rows = langfuse._observations.rows  # the API's paging can pass over a duplicate
        [(units,)] = ledger.sql("select sum(units) from telemetry.units")
        leaked = leaks(langfuse)
    copies = Counter((row["traceId"], row["id"]) for row in rows)
    whole = sum(spans == UNITS - 1 for spans in Counter(trace_id for trace_id, _ in copies).values())
    duplicates = len(rows) - len(copies)
    return [
        Figure("Turns exported whole through faults", f"{whole:,} of {TURNS:,}", "all", whole == TURNS),
        Figure("Spans stored twice", str(duplicates), "none", not duplicates),
        Figure("Units counted", f"{units:,}", f"{TURNS * UNITS:,}", units == TURNS * UNITS),
        Figure("Planted identifiers sent", f"{len(leaked)} of {len(PLANTED)}", "none", not leaked),
    ]


async def _fill(ledger: Ledger) -> None:
    async with ledger.context() as context:
        await spool(context, TURNS)


def _export_through_faults(ledger: Ledger, langfuse: StandIn) -> None:
    began = time.time()

    @contextmanager
    def exporter() -> Iterator[None]:
        arguments = (ledger.url, destination_of(langfuse), ledger.now.timestamp(), began)
        process = multiprocessing.get_context("spawn").Process(target=_export_for_ever, args=arguments)
        process.start()
        try:
            yield
        finally:
            process.kill()
            process.join()

    langfuse.inject("otel", Hang(60))
    with exporter():  # killed while its request is unanswered
        eventually(lambda: langfuse.requests)
    with psycopg.connect(ledger.admin_url) as blocker:
        blocker.execute("select from telemetry.spool for update")
        with exporter():  # killed when Langfuse has a batch, before that can be recorded
            eventually(lambda: langfuse._observations.rows)
    for fault in FAULTS:
        langfuse.inject("otel", fault, after=fault == 413)
    langfuse.inject("observations", RateLimited(20))
    langfuse.inject("observations", 500, after=2)
    with exporter():
        deadline = time.monotonic() + 120
        while ledger.sql("select 1 from telemetry.spool limit 1") and time.monotonic() < deadline:
            time.sleep(0.2)
    if unused := [injection.fault for injection in langfuse._injections if injection.times]:
        raise RuntimeError(f"The export never met these faults: {unused}")


def _export_for_ever(url: str, destination: Destination, origin: float, began: float) -> None:
    def now() -> datetime:
        return datetime.fromtimestamp(origin + (time.time() - began) * SPEED, UTC)

    async def run() -> None:
        async with AsyncConnectionPool(url, min_size=2, open=False) as pool:
            while True:
                await export_once(Context(pool, DIRECTORY, now=now), destination, KEY, 30)
                await asyncio.sleep(0.05)

    logging.disable(logging.WARNING)
    asyncio.run(run())


if __name__ == "__main__":
    sys.exit(report(measure()))
