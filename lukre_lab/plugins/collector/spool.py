"""The spool keeps events in SQLite until the service has committed them. Gateways that share a home share it."""

import fcntl
import json
import logging
import os
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .backlog import Backlog

MAX_DISK_BYTES = 256 << 20
MAX_MEMORY_BYTES = 32 << 20
BATCH_EVENTS = 500
BATCH_BYTES = 512 << 10  # a batch closes with the event that passes this
BUSY_SECONDS = 1.0
DISK_ERRORS = (sqlite3.Error, OSError)

# Deleted rows are overwritten, and the file shrinks.
_SCHEMA = """
    pragma secure_delete = on;
    pragma synchronous = normal;
    create table if not exists events (position integer primary key, id text unique, held_by text, event blob);
    create index if not exists held on events (held_by) where held_by is not null;
    create table if not exists losses (collector text primary key, totals text);
"""
log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """An entry is one serialised event."""

    id: str
    event: bytes
    held_by: str | None = None  # a collector: the entry is sent only if that dies before replacing it
    position: int = 0
    on_disk: bool = False


class Spool:
    """This spool is in memory, and takes the events that the disk will not."""

    def __init__(self, backlog: Backlog, max_bytes: int = MAX_MEMORY_BYTES) -> None:
        self._backlog, self._max_bytes = backlog, max_bytes
        self._lock = threading.Lock()
        self._memory = sqlite3.connect(":memory:", check_same_thread=False)
        self._memory.executescript(_SCHEMA)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._memory:
            yield self._memory

    def add(self, entries: Sequence[Entry]) -> None:
        """An entry replaces one with its id. When the spool is full, the oldest are dropped and counted."""
        dropped = 0
        with self._transaction() as database:
            database.executemany("replace into events (id, event, held_by) values (?, ?, ?)", (e[:3] for e in entries))
            oldest = "delete from events where position = (select min(position) from events where held_by is null)"
            while _bytes_in(database) > self._max_bytes and database.execute(oldest).rowcount:
                dropped += 1
        self._backlog.count("dropped_events", dropped)

    def batch(self, after: int = 0, skipping: Collection[str] = ()) -> list[Entry]:
        """Returns the oldest entries past a position."""
        query = "select id, event, held_by, position from events where position > ? and held_by is null order by 4"
        entries: list[Entry] = []
        size = 0
        with self._transaction() as database, closing(database.execute(query, [after])) as rows:
            for row in (row for row in rows if row[0] not in skipping):
                entries.append(Entry._make([*row, isinstance(self, DiskSpool)]))
                if (size := size + len(row[1])) >= BATCH_BYTES or len(entries) == BATCH_EVENTS:
                    break
        return entries

    def remove(self, ids: Collection[str]) -> None:
        with self._transaction() as database:
            database.executemany("delete from events where id = ?", ([each] for each in ids))


def _bytes_in(database: sqlite3.Connection) -> int:
    pages, free, size = (
        int(database.execute(f"pragma {name}").fetchone()[0]) for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


class DiskSpool(Spool):
    """This spool is a file that only its owner can read. Any method may raise one of DISK_ERRORS."""

    def __init__(self, backlog: Backlog, folder: Path, collector: str, max_bytes: int = MAX_DISK_BYTES) -> None:
        super().__init__(backlog, max_bytes)
        self._folder, self._collector, self.file = folder, collector, folder / "spool.sqlite3"
        self._sign_of_life: int | None = None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """It connects each time, since the file may have been replaced."""
        with self._lock:
            if not self.file.exists():
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.file.touch(0o600)  # SQLite gives its journal the same mode
            with suppress(OSError):
                self._show_life()
            try:
                with closing(sqlite3.connect(self.file, timeout=BUSY_SECONDS)) as database, database:
                    database.executescript("pragma auto_vacuum = full;" * (not self.file.stat().st_size) + _SCHEMA)
                    yield database
            except sqlite3.DatabaseError as error:
                if type(error) is sqlite3.DatabaseError:  # only corruption has no subclass
                    self.file.unlink()
                    self._backlog.count("damaged_spools")
                    log.warning("Telemetry's spool %s was damaged. Its events are lost.", self.file)
                raise

    def _show_life(self) -> None:
        """The system ends this lock with the process, however that ends."""
        if self._sign_of_life is None:
            new = self._folder / f"{self._collector}.new"  # unlocked, a .lock file would pass for a dead one's
            descriptor = os.open(new, os.O_CREAT | os.O_RDWR, 0o600)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            new.rename(new.with_suffix(".lock"))
            self._sign_of_life = descriptor

    def release_the_dead(self) -> None:
        """Frees the entries that were held by collectors which have died."""
        for file in self._folder.glob("*.lock"):
            with suppress(BlockingIOError, FileNotFoundError), file.open("rb") as opened:
                fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
                with self._transaction() as database:
                    database.execute("update events set held_by = null where held_by = ?", [file.stem])
                file.unlink()

    def keep_losses(self, totals: Mapping[str, int]) -> None:
        with self._transaction() as database:
            database.execute("replace into losses values (?, ?)", [self._collector, json.dumps(totals)])

    def losses(self) -> dict[str, dict[str, int]]:
        """These are the totals that the service may not have yet, by collector."""
        with self._transaction() as database:
            return {collector: json.loads(totals) for collector, totals in database.execute("select * from losses")}

    def remove_losses(self, collector: str, totals: Mapping[str, int]) -> None:
        with self._transaction() as database:
            database.execute("delete from losses where collector = ? and totals = ?", [collector, json.dumps(totals)])
