"""The cache keeps downloads, and Python environments for programs whose dependencies clash with the lab's."""

import fcntl
import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO

from uv import find_uv_bin

from lukre_lab.errors import StartupError
from lukre_lab.stack.processes import LOG_TAIL_LINES
from lukre_lab.suite.files import cache_folder

PINS = Path(__file__).with_name("pins")
NEWEST_PYTHON = (3, 13)  # the newest that Hermes 0.19 supports


def environment_folder(name: str) -> Path:
    recipe = (PINS / f"{name}.lock").read_bytes() + sys.base_prefix.encode()
    return cache_folder() / "environments" / f"{name}-{hashlib.sha256(recipe).hexdigest()[:12]}"


def is_built(name: str) -> bool:
    return (environment_folder(name) / "complete").exists()


def ensure_environment(name: str, announce: Callable[[str], None]) -> Path:
    """Returns the `bin` folder of the environment pinned in `pins/<name>.lock`, building it on first use."""
    folder = environment_folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_built(name):
            announce(f"Installing the {name} environment, once, in {folder}")
            shutil.rmtree(folder, ignore_errors=True)  # what an interrupted build left
            python = sys.executable if sys.version_info[:2] <= NEWEST_PYTHON else "{}.{}".format(*NEWEST_PYTHON)
            _uv(name, lock, "venv", "--python", python, folder)
            _uv(name, lock, "pip", "install", "--python", folder, "--compile-bytecode", "-r", PINS / f"{name}.lock")
            (folder / "complete").touch()
    return folder / "bin"


def _uv(name: str, lock: IO[str], *arguments: str | Path) -> None:
    """uv inherits the lock, so that one left running by a killed lab ends before the next build begins."""
    command = [find_uv_bin(), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cache_folder(), pass_fds=[lock.fileno()])
    if done.returncode:
        tail = "\n".join(done.stderr.strip().splitlines()[-LOG_TAIL_LINES:])
        raise StartupError(f"The {name} environment could not be installed. The end of the log:\n{tail}")
