"""The lab beside other harnesses, as whole processes on one scripted model."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, report
from benchmarks.peers import bare_driver, inspect_ai, inspect_executable, promptfoo, quiet_environment, time_peer
from benchmarks.processes import timed_run, workspace
from lukre_lab.stack.cache import ensure_environment
from tests.support.lab import LAB, expense_cases
from tests.support.scripted_model import right_agent, scripted_model

CASES = 200
WIDTHS = (16, 64)  # a stock gateway runs ten turns at once; the bare driver finds which width suits it


def throughput() -> Iterator[Figure]:
    cases = expense_cases(CASES)
    with scripted_model(right_agent, delay=1) as model, workspace(CASES) as lab:
        ours = timed_run(lab, model.url, "--jobs", 64).seconds
        bare = {width: time_peer(bare_driver, cases, model.url, width) for width in WIDTHS}
        width = min(bare, key=bare.__getitem__)
        peers = {f"bare driver, {at_once} at once": seconds for at_once, seconds in bare.items()}
        for name, command in (("Inspect AI", inspect_ai), ("promptfoo", promptfoo)):
            peers[f"{name}, {width} at once"] = time_peer(command, cases, model.url, width)
    yield from (Figure(f"{CASES} cases: {name}", f"{seconds:.1f} s") for name, seconds in peers.items())
    ratio = min(peers.values()) / ours
    yield Figure(f"{CASES} cases: lab", f"{ours:.1f} s, {ratio:.1f} times the fastest", "2.5 times", ratio >= 2.5)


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
    return [*help_text(), *start_up(), *throughput()]


if __name__ == "__main__":
    sys.exit(report(measure()))
