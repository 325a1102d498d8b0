"""This module finds a workspace, and reads its text files as people's editors save them."""

import os
from io import StringIO
from pathlib import Path

from charset_normalizer import from_bytes
from dotenv.main import DotEnv
from dotenv.parser import parse_stream
from platformdirs import user_cache_path

from lukre_lab.errors import InputError

MAX_FILE_BYTES = 10_000_000
MAX_SETTINGS_BYTES = 1_000_000
CONFIG_FILE = "lab.toml"


class TextFileError(ValueError):
    """The file gives no text. The message is the cause, without the file's name."""


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """UTF-8, UTF-16 or Windows-1252, without a byte order mark and with `\\n` line ends."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise TextFileError(f"cannot be read: {error.strerror}") from error
    if len(content) > max_bytes:
        advice = "; split it" if max_bytes == MAX_FILE_BYTES else ""
        raise TextFileError(f"is larger than the limit of {max_bytes // 1_000_000} MB{advice}")
    # The library ranks by how much a reading looks like prose, which YAML with emoji does not. So no reading
    # is refused as noise, and the first encoding that fits wins.
    encodings = ["utf_8", "utf_16", "cp1252"]
    readings = from_bytes(content, cp_isolation=encodings, threshold=float("inf"), preemptive_behaviour=False)
    fitting = [r for r in readings if r.bom or r.encoding != "utf_16"]
    if not fitting:
        raise TextFileError("is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    reading = min(fitting, key=lambda r: encodings.index(r.encoding))
    return str(reading).replace("\r\n", "\n").replace("\r", "\n")


def find_workspace(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds `lab.toml`."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / CONFIG_FILE).is_file()), None)


def environment_at(start: Path) -> dict[str, str]:
    """Returns the process's variables over those of `.env`: the workspace's, or else the one in `start`."""
    path = (find_workspace(start) or start) / ".env"
    if not path.exists() or path.is_dir():  # virtual environments are often named .env
        return dict(os.environ)
    try:
        text = read_text(path, MAX_SETTINGS_BYTES)
    except TextFileError as error:
        raise InputError(f"{path}: {error}") from error
    for name, value, (typed, line), failed in parse_stream(StringIO(text)):
        line += typed.removesuffix(typed.lstrip()).count("\n")  # the parser counts from the blank lines before
        if failed or (name and (value is None or "=" in name or "\0" in name + value)):
            raise InputError(f"{path}:{line}: is not NAME=value. Look for a missing = or an unclosed quote.")
        if value and value[0] in "“”‘’" and value[-1] in "“”‘’" and not typed.rstrip().endswith(("'", '"')):
            raise InputError(f"{path}:{line}: curly quotes would become part of the value. Use straight ones.")
    written = DotEnv(None, StringIO(text), override=False).dict()
    return {name: value for name, value in written.items() if value is not None} | dict(os.environ)


def load_env_file(start: Path) -> None:
    """Puts the variables of `.env` in the process's environment, as the command line does."""
    try:
        os.environ.update(environment_at(start))
    except UnicodeEncodeError as error:
        raise InputError(f".env: a value is not {error.encoding}, as this locale needs. Set LC_ALL=C.UTF-8.") from None


def cache_folder() -> Path:
    return Path(os.environ.get("LUKRE_LAB_CACHE") or user_cache_path("lukre-lab")).absolute()
