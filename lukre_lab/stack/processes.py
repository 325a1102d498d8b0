"""This module runs a stack's child processes in a temporary folder. None of them outlives the lab."""

import asyncio
import math
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import aiohttp

from lukre_lab.errors import StartupError

CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
LOG_TAIL_LINES = 15
POLL_SECONDS = 0.02
# Children inherit nothing else, so no key or production address reaches them by accident.
INHERITED_VARIABLES = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no quota file, or a quota of "max"
        quota, period = map(int, CPU_QUOTA.read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


def child_environment(own: Mapping[str, str]) -> dict[str, str]:
    inherited = {key: os.environ[key] for key in INHERITED_VARIABLES if key in os.environ}
    return {**inherited, "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", **own}


async def answers(session: aiohttp.ClientSession, url: str, *, below: int = 201) -> bool:
    try:
        async with session.get(url, timeout=aiohttp.ClientTimeout(total=5)) as response:
            return response.status < below
    except (aiohttp.ClientError, TimeoutError):
        return False


def failure_with_log(what_happened: str, log: bytes, hidden: Sequence[str]) -> StartupError:
    tail = "\n".join(log.decode(errors="replace").strip().splitlines()[-LOG_TAIL_LINES:])
    for secret in hidden:
        tail = tail.replace(secret, "[hidden]")
    evidence = f" The end of its log:\n{tail}" if tail else " It wrote no log."
    return StartupError(f"{what_happened}.{evidence}")


@dataclass
class Process:
    """This is one child process of a stack, with its log."""

    name: str
    log: Path
    stop_signal: signal.Signals
    popen: subprocess.Popen[bytes]
    hidden: Sequence[str]

    @property
    def alive(self) -> bool:
        return self.popen.poll() is None

    def failure(self, what_happened: str) -> StartupError:
        return failure_with_log(f"{self.name} {what_happened}", self.log.read_bytes(), self.hidden)

    async def until(self, ready: Callable[[], Awaitable[bool]], seconds: float = 120) -> None:
        deadline = time.monotonic() + seconds
        while not await ready():
            if not self.alive:
                raise self.failure(f"stopped while starting, with exit code {self.popen.returncode}")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {seconds:.0f} s")
            await asyncio.sleep(POLL_SECONDS)

    async def succeed(self) -> None:
        while self.alive:  # noqa: ASYNC110 - a thread waiting here could not be cancelled
            await asyncio.sleep(POLL_SECONDS)
        if self.popen.returncode:
            raise self.failure(f"failed with exit code {self.popen.returncode}")

    def stop(self) -> None:
        self.popen.send_signal(self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(5)
        self.popen.kill()
        self.popen.wait()


class Supervisor:
    """The supervisor starts processes in the janitor's process group, out of reach of the terminal's Ctrl-C."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.gettempdir()).resolve() / f"lukre-lab-{secrets.token_hex(5)}"
        self._processes: list[Process] = []
        self._secrets: list[str] = []

    def __enter__(self) -> Self:
        janitor = Path(__file__).with_name("janitor.py")
        self._janitor = subprocess.Popen(
            [sys.executable, "-I", "-S", janitor, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self.folder.mkdir(mode=0o711)  # PostgreSQL may run as another user, who must pass through
        self._private = self.folder / "private"
        self._private.mkdir(mode=0o700)
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.stop()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._janitor.pid, signal.SIGTERM)  # their own children; the janitor ignores this signal
        self._janitor.communicate(b"stopped")

    def stop(self, process: Process) -> None:
        process.stop()
        self._processes.remove(process)

    def new_folder(self, name: str) -> Path:
        """An empty folder that only this user can read."""
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self._private))

    def new_secret(self) -> str:
        """A random secret, hidden wherever a log is shown."""
        self._secrets.append(secrets.token_hex(16))
        return self._secrets[-1]

    def start(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        stop_signal: signal.Signals = signal.SIGKILL,
        **popen_options: Any,
    ) -> Process:
        log = self._private / f"{secrets.token_hex(4)}.log"
        with log.open("wb") as output:
            try:
                popen = subprocess.Popen(
                    command,
                    env=child_environment(env or {}),
                    cwd=cwd or self.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    process_group=self._janitor.pid,
                    **popen_options,
                )
            except OSError as error:
                raise StartupError(f"{name} could not be started: {command[0]}: {error.strerror}") from error
        self._processes.append(Process(name, log, stop_signal, popen, self._secrets))
        return self._processes[-1]


def free_port() -> int:
    """A loopback port that stays reserved for a minute, until a server binds it with SO_REUSEADDR.

    Closing the accepted end first leaves the port in TIME_WAIT, so the system gives it to nobody else.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])
