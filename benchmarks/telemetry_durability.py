"""What the ledger loses while real Hermes and the real service are killed at random, and through a long outage.

    python -m benchmarks.telemetry_durability [KILLS [OUTAGE_SECONDS]]

Three members chat without a pause. Each message has a number, which the scripted model gives as its output tokens, so
that the ledger shows every turn by itself.
"""

import asyncio
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from random import Random

import httpx

from benchmarks.figures import Figure, report
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor, free_port
from tests.support.production_hermes import COLLECTOR, plugin_variables, production_hermes
from tests.support.scripted_model import scripted_model
from tests.support.service import ANA, BRUNO, CARLA, Ledger, eventually, running_service

MEMBERS, MODEL_SECONDS = (ANA, BRUNO, CARLA), 0.3
WINDOW_SECONDS = 0.2
OUTAGE_PAUSE_SECONDS = 4  # between one member's messages


class Traffic:
    def __init__(self, hermes) -> None:
        self.answered: dict[int, float] = {}  # a message's number -> when its reply came
        self.pause, self._hermes, self._numbers, self.stopping = 0, hermes, count(1), threading.Event()

    def chat(self, member: str) -> None:
        while not self.stopping.wait(self.pause or 0.1):
            with suppress(httpx.HTTPError):
                if not self._hermes.http.get(f"{self._hermes.url}/health").is_success:
                    continue
                body = {"sender": member, "text": f"oi #{(number := next(self._numbers))}", "photo": None}
                # A message that meets Hermes resuming its chat after a kill may never be answered by itself.
                reply = self._hermes.http.post(f"{self._hermes.url}/turn", json=body, timeout=5).raise_for_status()
                if reply.json()["text"] == f"Oi #{number}":
                    self.answered[number] = time.monotonic()


def number_in(asked) -> int:
    return int(found[-1]) if (found := re.findall(r"oi #(\d+)", asked.said)) else 0


def survive(ledger: Ledger, kills: int, outage_seconds: float, seed: int = 2027) -> list[Figure]:
    rng, port, deaths = Random(seed), free_port(), []
    answers = {"delay": MODEL_SECONDS, "usage": lambda asked: (1000, 0, number_in(asked))}
    with ExitStack() as services, scripted_model(lambda asked: f"Oi #{number_in(asked)}", **answers) as model:
        service = services.enter_context(running_service(ledger.admin_url, port))
        with (
            production_hermes(model.url, plugins=[COLLECTOR], env=plugin_variables(service)) as hermes,
            ThreadPoolExecutor(len(MEMBERS)) as threads,
        ):
            traffic = Traffic(hermes)
            chats = [threads.submit(traffic.chat, member) for member in MEMBERS]
            try:
                for victim in [*rng.sample(["hermes", "service"] * kills, kills), "outage"][
                    : kills + bool(outage_seconds)
                ]:
                    so_far = len(traffic.answered)
                    eventually(lambda so_far=so_far: len(traffic.answered) > so_far)
                    time.sleep(rng.uniform(0, 2))
                    if victim == "hermes":
                        deaths.append(time.monotonic())
                        hermes.kill()
                        hermes.start()
                        continue
                    service.process.kill()
                    if victim == "outage":
                        traffic.pause = OUTAGE_PAUSE_SECONDS
                        time.sleep(outage_seconds)
                    service = services.enter_context(running_service(ledger.admin_url, port))
            finally:
                traffic.stopping.set()
            for chat in chats:
                chat.result()
            last = max(traffic.answered)
            eventually(lambda: ledger.sql("select 1 from telemetry.usage where output = %s", last))
            time.sleep(2)
    return _figures(ledger, traffic.answered, deaths, kills, outage_seconds)


def _figures(
    ledger: Ledger, answered: dict[int, float], deaths: list[float], kills: int, outage: float
) -> list[Figure]:
    whole = "select output from telemetry.usage join telemetry.turns using (turn_id) where not turns.failed"
    lost = answered.keys() - {number for (number,) in ledger.sql(whole)}
    early = [n for n in lost if not any(abs(death - answered[n]) <= WINDOW_SECONDS for death in deaths)]
    twice = ledger.sql("select 1 from telemetry.turns group by turn_id having count(*) > 1")
    twice += ledger.sql("select 1 from telemetry.usage where not failed group by turn_id having count(*) > 1")
    [(summed, rows)] = ledger.sql(
        "select sum(calls), (select count(*) from telemetry.usage) from telemetry.hourly_usage"
    )
    [(unfinished,)] = ledger.sql(
        "select coalesce(sum(count), 0) from telemetry.losses where counter = 'unfinished_turns'"
    )
    played = f"{len(answered):,}, through {kills} kills ({len(deaths)} of Hermes) and an outage of {outage:g} s"
    return [
        Figure("Turns answered", played),
        Figure(f"Lost more than {WINDOW_SECONDS} s before a kill of Hermes", str(len(early)), "none", not early),
        Figure("Lost within that time", str(len(lost) - len(early))),
        Figure("Counted twice", str(len(twice) + summed - rows), "none", not twice and summed == rows),
        Figure("Recorded as cut off by a kill", str(unfinished)),
    ]


def measure(kills: int = 50, outage_seconds: int = 600) -> list[Figure]:
    with Supervisor() as supervisor:
        asyncio.run((postgres := Postgres(supervisor)).start())
        return survive(Ledger(postgres.url()), kills, outage_seconds)


if __name__ == "__main__":
    sys.exit(report(measure(*map(int, sys.argv[1:]))))
