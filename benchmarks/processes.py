"""Times whole `lab` processes."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from tests.support.lab import LAB, Lab, expense_cases


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # the peak of the lab's own process


@contextmanager
def workspace(cases: int) -> Iterator[Lab]:
    """The bundled profile and graders, with generated one-turn cases."""
    with tempfile.TemporaryDirectory() as folder:
        yield Lab(folder, expense_cases(cases), parts=("lab.toml", "profile", "graders"))


def timed(lab: Lab, *arguments: object, program: object = LAB, **env: str) -> Timing:
    began, peak = time.monotonic(), 0
    process = lab.start(*arguments, program=program, **env)
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, watched.memory_info().rss)
        time.sleep(0.02)
    seconds, done = time.monotonic() - began, lab.finish(process)
    if done.code:
        raise RuntimeError(f"lab {arguments[0]} exited with {done.code}: {done.text[-2000:]}")
    return Timing(seconds, peak / 1e6)


def timed_run(lab: Lab, model_url: str, *arguments: object, out: str = "out") -> Timing:
    timing = timed(lab, "run", "--model", "gpt-5-mini", "--base-url", model_url, "--out", out, *arguments)
    if {trial["outcome"] for trial in lab.trials(out)} != {"pass"}:
        raise RuntimeError("a scripted right agent did not pass")
    return timing
