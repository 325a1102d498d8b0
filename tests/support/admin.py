"""The admin page on a loopback port, and synthetic traffic for it to show."""

import asyncio
import threading
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette

from lukre_lab.stack.processes import free_port
from lukre_lab.telemetry.admin import admin_routes
from tests.support.service import eventually

PASSWORD = "senha de teste: ação"


@contextmanager
def serving_admin(ledger, password=PASSWORD, **options):
    """Yields the page's URL. Each server has its own pool, and shares only the database."""
    app, port = Starlette(), free_port()
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="warning"))

    async def serve():
        async with ledger.context(**options) as context:
            app.router.routes.extend(admin_routes(context, password))
            await server.serve()

    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    try:
        eventually(lambda: server.started)
        yield f"http://127.0.0.1:{port}/admin"
    finally:
        server.should_exit = True
        thread.join()


def sign_in(page, url, password=PASSWORD):
    page.goto(url)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def add_calls(ledger, count=1, household="1", cost="0.01", at=None):
    ledger.sql(
        "insert into telemetry.usage select gen_random_uuid(), %s, 't', %s, 'm', 1, 0, 0, 1, %s::numeric, 1, false"
        " from generate_series(1, %s)",
        *(household, at or ledger.now, cost, count),
    )


def add_turns(ledger, count=1, seconds=2.0, failed=False, at=None):
    ledger.sql(
        "insert into telemetry.turns select gen_random_uuid(), '1', 't', %s, %s, %s from generate_series(1, %s)",
        *(at or ledger.now, seconds, failed, count),
    )


def add_traffic(ledger, calls, turns, households, days):
    """Seeded, and spread over the days before `ledger.now`, with a long tail of households and response times."""
    rows = """
        from (select setseed(0.1)) as seed, generate_series(1, {count}) as n,
            lateral (select timestamptz '{now}' - (1 - n::float / {count}) * interval '{days} days' as at) as moment
    """
    key = f"lpad(n::text, 9, '0'), (1 + floor({households} * random() ^ 1.5))::text, n::text, at"
    ledger.sql(
        f"insert into telemetry.usage select {key}, 'gpt-5-mini', 900, 8000, 0, 60,"
        " round((random() * 0.0004 * (1.3 + sin(extract(doy from at))/2))::numeric, 8), 1.2, random() < 0.01"
        + rows.format(count=calls, now=ledger.now, days=days)
    )
    ledger.sql(
        f"insert into telemetry.turns select {key}, exp(random_normal(1.4, 0.7)), random() < 0.02"
        + rows.format(count=turns, now=ledger.now, days=days)
    )
