"""This module keeps JSON Lines files that survive a crash, and stores each prompt and answer once under its hash."""

import lzma
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from lukre_lab.errors import RunFolderError
from lukre_lab.results.keys import KeyMask
from lukre_lab.suite.digest import digest

BLOCK = 1 << 16
COMPRESSED = ".xz"
# Long prompts differ only near their end (the date, the member), so their pieces are shared.
PIECE_CHARACTERS = 8192
LINK_ITEMS = 8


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
        raise RunFolderError(f"{path}:{number + 1}: the compressed file is cut short or damaged. Restore it.") from None
    except OSError as error:
        raise RunFolderError(f"{path}: cannot be read: {error.strerror}") from None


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


class Blobs:
    """The blob store keeps each JSON value once, under its hash."""

    def __init__(self, path: Path | None) -> None:
        """With no path, nothing is written."""
        self.path = path
        self.mask = KeyMask({})

    @cached_property
    def _entries(self) -> dict[str, dict[str, Any]]:
        entries = (self._parse(number, line) for number, line in (read_lines(self.path) if self.path else ()))
        return {entry["id"]: entry for entry in entries}

    def load(self) -> None:
        """Reads the file now, so that damage is reported before any work depends on it."""
        _ = self._entries

    def _parse(self, number: int, line: bytes) -> dict[str, Any]:
        with suppress(orjson.JSONDecodeError):
            match entry := orjson.loads(line):
                case {"id": str(), "pieces": list()} | {"id": str(), "value": _}:
                    return dict(entry)
        raise RunFolderError(f"{self.path}:{number}: damaged record: not JSON with an id and a value")

    def put(self, value: Any) -> str:
        name = digest(value)
        if name not in self._entries:
            entry: dict[str, Any] = {"id": name}
            text = self.mask.json(data := orjson.dumps(value)).decode()
            if len(text) > 2 * PIECE_CHARACTERS:
                starts = range(0, len(text), PIECE_CHARACTERS)
                entry["pieces"] = [self._put_piece(text[at : at + PIECE_CHARACTERS]) for at in starts]
            else:
                entry["value"] = value if text.encode() == data else orjson.loads(text)
            self._add(entry)
        return name

    def get(self, name: str) -> Any:
        if (entry := self._entries.get(name)) is None:
            raise RunFolderError(f"{self.path}: the record {name!r} is missing, though the run refers to it")
        try:
            return orjson.loads("".join(map(self.get, entry["pieces"]))) if "pieces" in entry else entry["value"]
        except (orjson.JSONDecodeError, TypeError):
            raise RunFolderError(f"{self.path}: the pieces of the record {name!r} are damaged") from None

    def put_list(self, values: Sequence[Any]) -> str:
        """Stored as a chain of links, so that lists with the same start share it."""
        link = ""
        for start in range(0, max(len(values), 1), LINK_ITEMS):
            link = self.put(
                {"before": link, "items": [self.put(value) for value in values[start : start + LINK_ITEMS]]}
            )
        return link

    def names_in_list(self, link: str) -> list[str]:
        """Empty for a list that is not here, as in a run kept without its blobs."""
        parts = []
        while link in self._entries:
            stored = self.get(link)
            link = stored["before"]
            parts.append(stored["items"])
        return [name for part in reversed(parts) for name in part]

    def absorb(self, other: "Blobs") -> None:
        for name, entry in other._entries.items():
            if name not in self._entries:
                self._add(entry)

    def _put_piece(self, text: str) -> str:
        name = digest(text)
        if name not in self._entries:
            self._add({"id": name, "value": text})
        return name

    def _add(self, entry: dict[str, Any]) -> None:
        if self.path:
            append_line(self.path, orjson.dumps(entry))
        self._entries[entry["id"]] = entry
