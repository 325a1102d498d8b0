"""Events a second through the real service, and what that load does to a tool call.

Synthetic turns of two model calls, a tool call and the turn's own event, from 200 households. Every turn is
sampled, so every event is also spooled. The service and PostgreSQL share one core where the system can pin them.
"""

import asyncio
import json
import os
import socket
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from benchmarks.figures import Figure, report
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor
from tests.support.service import Ledger, Service, langfuse_at, running_service, turn_events

TARGET = 5000
BATCHES, TURNS_A_BATCH, HOUSEHOLDS = 100, 125, 200


def measure() -> list[Figure]:
    with Supervisor() as supervisor, socket.create_server(("127.0.0.1", 0)) as unused:
        postgres = Postgres(supervisor, supervisor.folder / "kept")  # durable, as in production
        asyncio.run(postgres.start())
        ledger = Ledger(postgres.url())
        senders = [str(5531900000000 + number) for number in range(HOUSEHOLDS)]
        for sender in senders:
            ledger.add_household({"Maria": sender})
        bodies = [_batch(number, senders) for number in range(BATCHES + 1)]
        # The keys turn spooling on. Export's own work is not part of this figure, so the spool is kept from it.
        with running_service(ledger.admin_url, **langfuse_at(unused.getsockname()[1])) as service:
            for exporter in psutil.Process(service.process.pid).children():
                exporter.suspend()
            _post(service, [bodies.pop()])
            processes = [psutil.Process(service.process.pid), psutil.Process(postgres.process.popen.pid)]
            _pin([*processes, *processes[1].children()])
            idle = [_time_call(service) for _ in range(100)]
            spent = -_cpu_seconds(processes)
            with ThreadPoolExecutor() as threads:
                posting, loaded = threads.submit(_post, service, bodies), []
                while not posting.done():
                    loaded.append(_time_call(service))
                    time.sleep(0.1)
            spent += _cpu_seconds(processes)
        [(stored,)] = ledger.sql("select count(*) from telemetry.spooled where event_id not like 'batch100-%'")
    rate = stored / posting.result()
    complete = stored == BATCHES * TURNS_A_BATCH * 4
    calls = f"{statistics.median(loaded) * 1000:.0f} ms at full load, {statistics.median(idle) * 1000:.0f} ms idle"
    return [
        Figure("Ingest", f"{rate:,.0f} events/s", f"{TARGET:,} or more, none lost", rate >= TARGET and complete),
        Figure("Ingest, by processor time", f"{stored / spent:,.0f} events a second of service and PostgreSQL"),
        Figure("Median tool call", calls),
    ]


def _batch(number: int, senders: list[str]) -> bytes:
    turns = (turn_events(f"batch{number}-{n}", senders[(number + n) % len(senders)]) for n in range(TURNS_A_BATCH))
    return json.dumps({"collector": "benchmark", "losses": {}, "events": [e for turn in turns for e in turn]}).encode()


def _post(service: Service, bodies: list[bytes]) -> float:
    with httpx.Client(headers={"authorization": f"Bearer {service.token}"}, trust_env=False, timeout=60) as client:
        started = time.perf_counter()
        for body in bodies:
            client.post(service.events_url, content=body).raise_for_status()
        return time.perf_counter() - started


def _time_call(service: Service) -> float:
    started = time.perf_counter()
    assert json.loads(service.call("summarize"))["ok"]
    return time.perf_counter() - started


def _pin(processes: list[psutil.Process]) -> None:
    if sys.platform == "linux":
        for process in processes:
            process.cpu_affinity([max(os.sched_getaffinity(0))])


def _cpu_seconds(parents: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for parent in parents for process in (parent, *parent.children()))


if __name__ == "__main__":
    sys.exit(report(measure()))
