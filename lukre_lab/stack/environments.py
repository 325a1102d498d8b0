"""Cached Python environments for programs whose pinned dependencies clash with the lab's."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from lukre_lab.common.cache import cache_folder
from lukre_lab.common.errors import SetupError
from lukre_lab.stack.processes import LOG_TAIL_LINES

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
    with FileLock(folder.with_suffix(".lock")):
        if not is_built(name):
            announce(f"Installing the {name} environment, once, in {folder}")
            shutil.rmtree(folder, ignore_errors=True)  # what an interrupted build left
            python = sys.executable if sys.version_info[:2] <= NEWEST_PYTHON else "{}.{}".format(*NEWEST_PYTHON)
            _uv(name, "venv", "--python", python, folder)
            _uv(name, "pip", "install", "--python", folder, "--compile-bytecode", "-r", PINS / f"{name}.lock")
            (folder / "complete").touch()
    return folder / "bin"


def _uv(name: str, *arguments: str | Path) -> None:
    done = subprocess.run([find_uv_bin(), *arguments], capture_output=True, text=True, cwd=cache_folder())
    if done.returncode:
        tail = "\n".join(done.stderr.strip().splitlines()[-LOG_TAIL_LINES:])
        raise SetupError(f"The {name} environment could not be installed. The end of the log:\n{tail}")
