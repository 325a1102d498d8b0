"""What the collector costs a reply: each hook's time, and real Hermes' turn time while telemetry is in trouble.

A turn is two calls to a scripted model, of MODEL_SECONDS each, and one call to the real service. Four gateways
take turns in rotating order, so the machine's load falls on all alike. Langfuse is the stand-in, on loopback.
"""

import asyncio
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from benchmarks.figures import Figure, report
from lukre_lab.plugins.collector.backlog import Backlog
from lukre_lab.plugins.collector.hooks import Collector
from lukre_lab.plugins.collector.poster import Poster
from lukre_lab.plugins.collector.shipper import Shipper
from lukre_lab.plugins.collector.snapshot import Scrubber
from lukre_lab.stack.cache import PINS, environment_folder
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor, free_port
from tests.support.hermes_hooks import ANSWERED, hook_calls
from tests.support.langfuse_server import Hang, stand_in_langfuse
from tests.support.production_hermes import BUNDLED, COLLECTOR, IDENTITY, plugin_variables, production_hermes
from tests.support.scripted_model import right_agent, scripted_model
from tests.support.service import Ledger, eventually, running_service

CONTEXT_TOKENS = 170_000
CHARACTERS_PER_TOKEN = 4
HOOK_TURNS = 3000
MAX_HOOK_MICROSECONDS = 100
MODEL_SECONDS = 1.0
HANG_SECONDS = 3
ROUNDS = 12
MAX_SLOWDOWN = 0.01
LANGFUSE_SDK = "langfuse>=4,<5"  # with 5, the bundled plugin never exports a turn's root

BARE = "no telemetry plugin"
HANGING = f"collector, Langfuse hangs {HANG_SECONDS} s"
DOWN = "collector, ingest down"
THEIRS = f"bundled plugin, Langfuse hangs {HANG_SECONDS} s"


def closed_address() -> str:
    return f"http://127.0.0.1:{free_port()}/telemetry/events"


def hook_times() -> dict[str, list[float]]:
    """Microseconds by hook, while the shipper serialises beside them. The tool returns 50 rows, its most."""
    text = "gastei 45,90 no mercado " * 10
    count = math.ceil(CONTEXT_TOKENS * CHARACTERS_PER_TOKEN / len(text))
    history = [{"role": "user", "content": f"{number} {text}"} for number in range(count)]
    row = {"amount": "45.90", "type": "expense", "category": "groceries", "description": "Pão", "date": "2026-03-17"}
    result = json.dumps({"result": json.dumps({"ok": True, "transactions": [row] * 50})})
    backlog, times = Backlog(), defaultdict(list)
    spool = tempfile.TemporaryDirectory()
    shipper = Shipper(backlog, Poster(closed_address(), "token"), Scrubber({}), Path(spool.name))
    collector = Collector(backlog)
    hooks = collector.hooks()

    def run_turn(calls):
        entered = time.perf_counter()
        for name, details in calls:
            began = time.perf_counter()
            hooks[name](**details)
            times[name].append((time.perf_counter() - began) * 1e6)
        return ANSWERED | {"seconds": time.perf_counter() - entered}

    watched = collector.watching(run_turn)
    shipper.start()
    for _ in range(HOOK_TURNS):
        calls = hook_calls(arguments=row, result=result, history=history)
        began = time.perf_counter()
        inside = watched(calls)["seconds"]
        times["end of turn"].append((time.perf_counter() - began - inside) * 1e6)
        time.sleep(0.001)
    shipper.stop()
    assert backlog.losses()["hook_errors"] == 0
    return times


def hermes_with_langfuse_sdk():
    """A second environment, since the lab's has no SDK."""
    folder = environment_folder("hermes")
    folder = folder.with_name(f"{folder.name}-langfuse")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "complete").exists():
            uv = find_uv_bin()
            subprocess.run([uv, "venv", "-q", "--clear", "--python", sys.executable, folder], check=True)
            install = [uv, "pip", "install", "-q", "--python", folder, "--compile-bytecode"]
            subprocess.run([*install, "-r", PINS / "hermes.lock", LANGFUSE_SDK], check=True)
            (folder / "complete").touch()
    return folder / "bin/hermes"


def hanging_langfuse(stack: ExitStack):
    langfuse = stack.enter_context(stand_in_langfuse())
    langfuse.inject("/", Hang(HANG_SECONDS), times=math.inf)
    return langfuse


def turn_times(rounds: int) -> dict[str, list[float]]:
    with ExitStack() as stack:
        postgres = Postgres(stack.enter_context(Supervisor()))
        asyncio.run(postgres.start())
        ledger = Ledger(postgres.url())
        ours, theirs = hanging_langfuse(stack), hanging_langfuse(stack)
        model = stack.enter_context(scripted_model(right_agent, delay=MODEL_SECONDS))
        service = stack.enter_context(running_service(ledger.admin_url, LUKRE_PSEUDONYM_KEY="k" * 32, **ours.env))

        def start(*plugins, executable=None, **env):
            options = {"plugins": [IDENTITY, *plugins], "env": plugin_variables(service) | env}
            return stack.enter_context(production_hermes(model.url, service.url, executable=executable, **options))

        their_keys = {f"HERMES_{name}": value for name, value in theirs.env.items()}
        gateways = {
            BARE: start(),
            HANGING: start(COLLECTOR),
            DOWN: start(COLLECTOR, LUKRE_TELEMETRY_URL=closed_address()),
            THEIRS: start(BUNDLED, executable=hermes_with_langfuse_sdk(), **their_keys),
        }
        names, times = list(gateways), defaultdict(list)
        for number in range(1 + rounds):  # the first warms up
            sender = f"551190000{number:04}"
            ledger.add_household({"Ana": sender})
            for name in names[number % len(names) :] + names[: number % len(names)]:
                reply = gateways[name].say(sender, "gastei 45,90 no mercado")
                assert reply.text == "Anotei R$ 45,90 no mercado.", reply.text
                if number:
                    times[name].append(reply.seconds)
        # A set-up that never met its trouble would measure nothing.
        assert ledger.sql("select count(*) from transactions") == [((1 + rounds) * len(names),)]
        assert theirs.requests
        assert "Telemetry waits in its spool" in gateways[DOWN].process.log.read_text()
        eventually(lambda: ours.requests, seconds=5)
        return times


def measure(rounds: int = ROUNDS) -> list[Figure]:
    p99, hook = max((statistics.quantiles(times, n=100)[-1], hook) for hook, times in hook_times().items())
    name = f"Slowest hook at p99, {CONTEXT_TOKENS:,}-token context"
    figures = [Figure(name, f"{p99:.0f} µs ({hook})", f"under {MAX_HOOK_MICROSECONDS} µs", p99 < MAX_HOOK_MICROSECONDS)]
    medians = {name: statistics.median(times) for name, times in turn_times(rounds).items()}
    bare = medians[BARE]
    figures.append(Figure(f"Median turn: {BARE}", f"{bare:.3f} s, with two model calls of {MODEL_SECONDS:g} s"))
    for name in (HANGING, DOWN, THEIRS):
        slowdown = medians[name] / bare - 1
        target = () if name == THEIRS else (f"within {MAX_SLOWDOWN:.0%}", slowdown <= MAX_SLOWDOWN)
        figures.append(Figure(f"Median turn: {name}", f"{medians[name]:.3f} s ({slowdown:+.1%})", *target))
    return figures


if __name__ == "__main__":
    sys.exit(report(measure()))
