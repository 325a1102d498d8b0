"""The lab beside other harnesses, as whole processes on one scripted model."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, report
from benchmarks.peers import bare_driver, inspect_ai, inspect_executable, promptfoo, quiet_environment, time_peer
from benchmarks.processes import timed_run, workspace
from lukre_lab.stack.cache import ensure_environment
from tests.support.lab import LAB, REPOSITORY, Lab, expense_cases
from tests.support.scripted_model import Asked, Call, ScriptedModel, right_agent, scripted_model

CASES = 200
LONG_CASES, TURNS, LONG_TOKENS = 50, 10, 170_000
WIDTHS = (16, 64)  # a stock gateway runs ten turns at once; the bare driver finds which width suits it


def throughput() -> Iterator[Figure]:
    cases = expense_cases(CASES)
    with scripted_model(right_agent, delay=1) as model, workspace(CASES) as lab:
        ours = timed_run(lab, model.url).seconds
        waits = json.loads(lab("runs", "--json").out)[0]["summary"]
        bare = {width: time_peer(bare_driver, cases, model.url, width) for width in WIDTHS}
        width = min(bare, key=bare.__getitem__)
        peers = {f"bare driver, {at_once} at once": seconds for at_once, seconds in bare.items()}
        for name, command in (("Inspect AI", inspect_ai), ("promptfoo", promptfoo)):
            peers[f"{name}, {width} at once"] = time_peer(command, cases, model.url, width)
    yield from (Figure(f"{CASES} cases: {name}", f"{seconds:.1f} s") for name, seconds in peers.items())
    ratio = min(peers.values()) / ours
    yield Figure(f"{CASES} cases: lab", f"{ours:.1f} s, {ratio:.1f} times the fastest", "4 times", ratio >= 4)
    wait = f"p50 {waits['wait_p50']:.2f} s, p95 {waits['wait_p95']:.2f} s"
    yield Figure(f"{CASES} cases: the wait that it reports for 2 s", wait, "within 10%", waits["wait_p95"] <= 2.2)


def long_cases(count: int) -> tuple[list[dict], list[dict]]:
    """Returns cases of ten turns, and the 1,000 messages that come before each."""
    turns = [case["turns"][0] for case in expense_cases(count * TURNS)]
    say, reply = (
        f"{words} " * (LONG_TOKENS * 4 // 1000 // (len(words) + 1)) for words in ("como foi o dia?", "tudo certo aqui")
    )
    history = [{"tokens": LONG_TOKENS, "repeat": [{"say": say.strip(), "reply": reply.strip()}]}]
    cases = [{"id": f"long-{n}", "history": history, "turns": turns[n * TURNS :][:TURNS]} for n in range(count)]
    return cases, [{"role": "user", "content": say.strip()}, {"role": "assistant", "content": reply.strip()}] * 500


@contextmanager
def long_workspace(cases: list[dict]) -> Iterator[tuple[Lab, ScriptedModel]]:
    def forgetful(asked: Asked) -> object:
        model.requests.clear()  # they would take gigabytes
        return right_agent(asked)

    with (
        scripted_model(forgetful, delay=1, usage=lambda _: (LONG_TOKENS, LONG_TOKENS - 500, 20)) as model,
        workspace(1) as lab,
    ):
        lab.write_cases(cases)
        lab.edit("profile/config.yaml", "128000", "400000")  # as the peer has it, so that neither compresses the chat
        lab.edit("lab.toml", "max_cost = 5 ", "max_cost = 500 ")
        yield lab, model


def long_chats() -> Iterator[Figure]:
    """Only the bare driver is timed here, since it is the least that any other harness must do."""
    cases, history = long_cases(LONG_CASES)
    with long_workspace(cases) as (lab, model):
        ours = timed_run(lab, model.url).seconds
        bare = time_peer(bare_driver, cases, model.url, WIDTHS[0], history)
    name = f"{LONG_CASES} cases of {TURNS} turns at {LONG_TOKENS:,} tokens"
    yield Figure(name, f"{ours:.0f} s against {bare:.0f} s, {bare / ours:.1f} times", "3 times", bare / ours >= 3)


def skills() -> Iterator[Figure]:
    def lists_orders(asked: Asked) -> object:
        return "Here you go." if asked.results else Call("list_orders", {}, "shop")

    cases = [{"id": f"c{n}", "turns": [{"say": "my orders?", "expect": {"tools": ["list_orders"]}}]} for n in range(10)]
    seconds: dict[bool, list[float]] = {True: [], False: []}
    with scripted_model(lists_orders, delay=1) as model:
        for has_skills in (True, False) * 3:
            with tempfile.TemporaryDirectory() as folder:
                lab = Lab(folder, cases, REPOSITORY / "examples/shop", ("lab.toml", "profile", "service"))
                if not has_skills:
                    lab.edit("profile/config.yaml", " skills,", "")
                seconds[has_skills].append(timed_run(lab, model.url).seconds)
    having, lacking = map(median, seconds.values())
    measured = f"{having:.1f} s against {lacking:.1f} s, {having / lacking:.2f} times"
    yield Figure("the shop with skills and without", measured, "within 1.3 times", having / lacking <= 1.3)


def watching() -> Iterator[Figure]:
    def until_watching() -> float:
        began = time.monotonic()
        lines = list(takewhile(lambda line: "Watching" not in line, process.stdout))
        if "5 of 5 cases passed" not in "".join(lines):
            raise RuntimeError(f"--watch did not do the job: {''.join(lines)}")
        return time.monotonic() - began

    with scripted_model(right_agent) as model, workspace(5) as lab:
        fresh = median(timed_run(lab, model.url, out=f"out-{number}").seconds for number in range(3))
        process = lab.start("run", "--watch", "--model", "gpt-5-mini", "--base-url", model.url)
        try:
            until_watching()
            for file, text, target in (("SOUL.md", "Você é", "half"), ("examples.json", "(Exemplos", "")):
                saves = []
                for _ in range(3):
                    lab.edit(f"profile/{file}", text, f"{text} ")
                    saves.append(until_watching())
                measured = f"{median(saves):.2f} s, {median(saves) / fresh:.2f} of a fresh run's {fresh:.1f} s"
                yield Figure(
                    f"--watch, after saving {file}", measured, target, not target or median(saves) <= fresh / 2
                )
        finally:
            process.terminate()
            lab.finish(process)


def start_up() -> Iterator[Figure]:
    ours, stock = [], []
    with scripted_model(right_agent) as model, workspace(5) as lab:
        for number in range(3):
            ours.append(timed_run(lab, model.url, out=f"out-{number}").seconds)
            stock.append(time_peer(bare_driver, expense_cases(1), model.url, 1))
    ratio = median(ours) / median(stock)
    yield Figure("stock Hermes' start and first turn", f"{median(stock):.1f} s")
    yield Figure("5 cases: lab", f"{median(ours):.1f} s, {ratio:.2f} times that", "within 1.5 times", ratio <= 1.5)


def help_text() -> Iterator[Figure]:
    def seconds(program: Path) -> float:
        began = time.monotonic()
        subprocess.run([program, "--help"], stdout=subprocess.DEVNULL, env=quiet_environment(Path.home()), check=True)
        return time.monotonic() - began

    ours, theirs = map(median, zip(*((seconds(LAB), seconds(inspect_executable())) for _ in range(7)), strict=True))
    measured = f"{ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} times faster"
    yield Figure("lab --help beside inspect --help", measured, "5 times", theirs / ours >= 5)


def measure() -> list[Figure]:
    ensure_environment("hermes", print)
    return [*help_text(), *start_up(), *watching(), *skills(), *throughput(), *long_chats()]


if __name__ == "__main__":
    sys.exit(report(measure()))
