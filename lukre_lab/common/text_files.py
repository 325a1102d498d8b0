"""Reads a text file as people's editors save it."""

from pathlib import Path

from charset_normalizer import from_bytes

MAX_FILE_BYTES = 10_000_000
MAX_SETTINGS_BYTES = 1_000_000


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
