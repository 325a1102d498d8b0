"""Reads `.env` into the environment."""

from io import StringIO
from pathlib import Path

from dotenv import load_dotenv
from dotenv.parser import parse_stream

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text_files import TextFileError, read_text
from lukre_lab.suite.finding import find_workspace


def load_env_file(start: Path) -> None:
    """The workspace's, or else the one in `start`. Variables that are already set win."""
    path = (find_workspace(start) or start) / ".env"
    if not path.exists() or path.is_dir():  # virtual environments are often named .env
        return
    try:
        text = read_text(path)
    except TextFileError as error:
        raise SetupError(f"{path}: {error}") from error
    for name, value, (written, line), failed in parse_stream(StringIO(text)):
        if failed or (name and (value is None or "=" in name or "\0" in name + value)):
            line += written.removesuffix(written.lstrip()).count("\n")  # the parser counts from the blank lines before
            raise SetupError(f"{path}:{line}: is not NAME=value. Look for a missing = or an unclosed quote.")
    load_dotenv(stream=StringIO(text), override=False)
