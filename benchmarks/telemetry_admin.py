"""How long the admin page takes to load in Chromium, over a million synthetic usage rows."""

import asyncio
import statistics
import sys
import time

from benchmarks.figures import Figure, report
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor
from tests.support.admin import add_traffic, serving_admin, sign_in
from tests.support.browser import chromium
from tests.support.service import Ledger

CALLS, TURNS, HOUSEHOLDS, DAYS, LOADS = 1_000_000, 300_000, 3_000, 29, 5


def measure() -> list[Figure]:
    with Supervisor() as supervisor:
        postgres = Postgres(supervisor)
        asyncio.run(postgres.start())
        ledger = Ledger(postgres.url())
        add_traffic(ledger, CALLS, TURNS, HOUSEHOLDS, DAYS)
        ledger.sql("analyze")  # as autovacuum would have, over a month
        [(size,)] = ledger.sql("select pg_database_size(current_database())")
        with serving_admin(ledger) as url, chromium() as browser:
            page = browser.new_page()
            sign_in(page, url)
            if f"{CALLS:,} model calls" not in page.inner_text("#cost"):
                raise RuntimeError("The page does not show every row.")
            loads: dict[int, list[float]] = {days: [] for days in (1, 7, 30, 90)}
            for days in list(loads) * LOADS:
                began = time.perf_counter()
                page.goto(f"{url}?days={days}")
                loads[days].append(time.perf_counter() - began)
    median = max(statistics.median(times) for times in loads.values())
    return [
        Figure(
            f"Admin page over {CALLS:,} usage rows",
            f"{median:.2f} s (slowest period, median of {LOADS})",
            "within 1 s",
            median <= 1,
        ),
        Figure("Admin page, slowest single load", f"{max(map(max, loads.values())):.2f} s"),
        Figure(f"The database, with those rows and {TURNS:,} turns", f"{size / 1e6:,.0f} MB"),
    ]


if __name__ == "__main__":
    sys.exit(report(measure()))
