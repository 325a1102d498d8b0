"""Files of one JSON value a line, which survive a crash or a full disk in the middle of a write."""

import lzma
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from lukre_lab.common.errors import SetupError

BLOCK = 1 << 16
COMPRESSED = ".xz"


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Yields the numbered lines, without a last one whose write never finished."""
    number = 0
    try:
        with lzma.open(path) if path.suffix == COMPRESSED else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.endswith(b"\n") and line.strip():
                    yield number, line
    except FileNotFoundError:
        return
    except (EOFError, lzma.LZMAError):
        raise SetupError(f"{path}:{number + 1}: the compressed file is cut short or damaged. Restore it.") from None
    except OSError as error:
        raise SetupError(f"{path}: cannot be read: {error.strerror}") from None


def append_line(path: Path, line: bytes) -> None:
    with path.open("a+b") as file:
        if (end := _end_of_whole_lines(file)) < file.seek(0, os.SEEK_END):
            file.truncate(end)
        file.write(line + b"\n")


def replace_file(path: Path, parts: Iterable[bytes]) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.new")
    try:
        with lzma.open(draft, "wb") if path.suffix == COMPRESSED else draft.open("wb") as file:
            file.writelines(parts)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _end_of_whole_lines(file: BinaryIO) -> int:
    end, step = file.seek(0, os.SEEK_END), 1
    while end:
        start = file.seek(max(end - step, 0))
        if (newline := file.read(end - start).rfind(b"\n")) >= 0:
            return start + newline + 1
        end, step = start, BLOCK
    return 0
