"""Reads `.env` into the environment."""

from io import StringIO
from pathlib import Path

from dotenv import load_dotenv
from dotenv.parser import parse_stream

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text_files import MAX_SETTINGS_BYTES, TextFileError, read_text
from lukre_lab.suite.finding import find_workspace


def load_env_file(start: Path) -> None:
    """The workspace's, or else the one in `start`. Variables that are already set win."""
    path = (find_workspace(start) or start) / ".env"
    if not path.exists() or path.is_dir():  # virtual environments are often named .env
        return
    try:
        text = read_text(path, MAX_SETTINGS_BYTES)
    except TextFileError as error:
        raise SetupError(f"{path}: {error}") from error
    for name, value, (written, line), failed in parse_stream(StringIO(text)):
        line += written.removesuffix(written.lstrip()).count("\n")  # the parser counts from the blank lines before
        if failed or (name and (value is None or "=" in name or "\0" in name + value)):
            raise SetupError(f"{path}:{line}: is not NAME=value. Look for a missing = or an unclosed quote.")
        if value and value[0] in "“”‘’" and value[-1] in "“”‘’" and not written.rstrip().endswith(("'", '"')):
            raise SetupError(f"{path}:{line}: curly quotes would become part of the value. Use straight ones.")
    try:
        load_dotenv(stream=StringIO(text), override=False)
    except UnicodeEncodeError as error:
        raise SetupError(
            f"{path}: a value is not {error.encoding}, as this locale needs. Set LC_ALL=C.UTF-8."
        ) from None
