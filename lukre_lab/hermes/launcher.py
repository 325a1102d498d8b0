"""A launcher starts Hermes' processes. Where it can, it forks them, so that their libraries load only once."""

import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from lukre_lab.stack.processes import Process, Supervisor, child_environment
from lukre_lab.suite.config import Hermes

FORK_SERVER = Path(__file__).with_name("fork_server.py")
READ_AT_IMPORT = ("PYTHON", "LD_", "LC_", "LANG", "OPENAI_", "AIOHTTP_", "PYDANTIC_", "SSL_", "LUKRE_LAB_STOCK")


class Launcher:
    """This starts one Hermes' executable as often as it is asked."""

    def __init__(self, executable: Path, *, forks: bool) -> None:
        self._command: list[str | Path] = [executable, "gateway", "run"]
        self._server: subprocess.Popen[bytes] | None = None
        if forks:
            self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._server = subprocess.Popen(
                    [executable.with_name("python"), "-P", FORK_SERVER, str(theirs.fileno())],
                    env=child_environment({}),
                    cwd="/",
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    process_group=0,
                )

    def start(self, supervisor: Supervisor, environment: Mapping[str, str], folder: Path) -> Process:
        if not self._server or self._server.poll() is not None:
            return supervisor.start("Hermes", self._command, env=environment, cwd=folder)
        channel = self._channel.fileno()
        deputy: list[str | Path] = [sys.executable, "-I", "-S", FORK_SERVER, str(channel), *self._command]
        return supervisor.start("Hermes", deputy, env=environment, cwd=folder, pass_fds=[channel])

    def close(self) -> None:
        if self._server:
            self._channel.close()
            self._server.kill()
            self._server.wait()


class Launchers:
    """This holds the launchers of one piece of work, so that all its runs share them."""

    def __init__(self) -> None:
        self._launchers: dict[tuple[Path, bool], Launcher] = {}

    def get(self, executable: Path, settings: Hermes) -> Launcher:
        """Only the lab's own Hermes is forked, and only if lab.toml sets nothing that a library reads as it loads."""
        is_plain = not (settings.executable or any(name.startswith(READ_AT_IMPORT) for name in settings.env))
        if (key := (executable, is_plain and sys.platform == "linux")) not in self._launchers:
            self._launchers[key] = Launcher(executable, forks=key[1])
        return self._launchers[key]

    def close(self) -> None:
        while self._launchers:
            self._launchers.popitem()[1].close()
