"""The shipper moves events from memory to the spool, and from there to the service until it has committed them."""

import json
import logging
import random
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .backlog import Backlog, Event
from .poster import Poster
from .snapshot import Scrubber
from .spool import DISK_ERRORS, DiskSpool, Entry, Spool

WRITE_SECONDS = 0.05  # a SIGKILL loses what came after the last write
SEND_SECONDS, LONGEST_PAUSE_SECONDS = 1.0, 10.0
EXIT_SECONDS = 2.0
NEVER_TAKEN = ("HTTP 400", "HTTP 413", "HTTP 422")
BUSY = "HTTP 429"
MOST_REFUSALS = 10  # of one event, while the service takes others
MOST_SUSPECTS = 20  # with more, the fault is likelier the service's
CONTENT = ("message", "reply", "new_messages", "answer", "arguments", "result", "error")

log = logging.getLogger(__name__)


class Outage(Exception):
    """The service takes nothing at the moment."""


@dataclass
class Suspect:
    """A suspect is an event that failed on its own. It is set aside, so that it holds up no other."""

    entry: Entry
    taken_before: int  # how many events the service had taken when it first failed
    refusals: int = 0


class Shipper:
    """The shipper has one thread that writes and one that sends, so that a hanging service delays no write."""

    def __init__(
        self, backlog: Backlog, poster: Poster, scrub: Scrubber, folder: Path, profile: Callable[[], str] = str
    ) -> None:
        self._backlog, self._poster, self._scrub, self._profile = backlog, poster, scrub, profile
        self._id = uuid.uuid4().hex
        self.disk, self._memory = DiskSpool(backlog, folder, self._id), Spool(backlog)
        self._suspects: dict[str, Suspect] = {}
        self._undeleted: set[str] = set()  # done with, on a disk that would not let go of them
        self._taken = 0
        self._kept_losses = self._sent_losses = Counter[str]()
        self._troubles: dict[str, str] = {}
        self._stopping = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, name="lukre-collector-spool", daemon=True)
        self._sender = threading.Thread(target=self._keep_sending, name="lukre-collector", daemon=True)

    def start(self) -> None:
        self._writer.start()
        self._sender.start()

    def stop(self) -> None:
        self._stopping.set()
        self._sender.join(EXIT_SECONDS)

    def write(self) -> None:
        if entries := list(self._serialised(self._backlog.take())):
            try:
                self.disk.add(entries)
                self._report("disk", "")
            except DISK_ERRORS as error:
                self._memory.add([entry for entry in entries if not entry.held_by])
                self._report("disk", f"Telemetry waits in memory, since {self.disk.file} cannot be written: {error}")
        if (losses := self._backlog.losses()) != self._kept_losses:
            self._kept_losses = losses
            with suppress(*DISK_ERRORS):
                self.disk.keep_losses(losses)

    def send(self) -> bool:
        """Posts all that waits. False means that the service is out, and the rest waits on."""
        with suppress(*DISK_ERRORS):
            while entries := self._memory.batch(skipping=self._suspects):  # the disk may work again
                self.disk.add(entries)
                self._memory.remove([entry.id for entry in entries])
        with suppress(*DISK_ERRORS):
            self.disk.release_the_dead()
        self._erase()
        try:
            for suspect in list(self._suspects.values()):
                self._deliver([suspect.entry])
            with suppress(*DISK_ERRORS):
                self._drain(self.disk)
            self._drain(self._memory)
            self._send_losses()
        except Outage as outage:
            self._report("service", f"Telemetry waits in its spool: posting to LUKRE_TELEMETRY_URL failed ({outage})")
            return False
        self._report("service", "")
        return True

    def _keep_writing(self) -> None:
        # Waking on a timer spares the hooks from waking this thread.
        while not self._stopping.wait(WRITE_SECONDS):
            self.write()
        self.write()

    def _keep_sending(self) -> None:
        pause = SEND_SECONDS
        while not self._stopping.wait(pause * random.uniform(0.75, 1)):  # gateways must not all return at once
            pause = SEND_SECONDS if self.send() else min(2 * pause, LONGEST_PAUSE_SECONDS)
        self._writer.join()
        self.send()

    def _serialised(self, events: Sequence[Event]) -> Iterator[Entry]:
        for event in events:
            try:
                clean = event | {field: self._scrub(event[field]) for field in CONTENT if field in event}
                clean |= {"profile": self._profile()} if event["kind"] == "turn" else {}
                text = json.dumps(clean, ensure_ascii=False, allow_nan=False).encode(errors="replace")
                yield Entry(ascii(event["id"]), text, self._id if event.get("unfinished") else None)
            except Exception:
                self._backlog.count("hook_errors")

    def _drain(self, spool: Spool) -> None:
        position = 0
        while entries := spool.batch(position, self._undeleted.union(self._suspects)):
            position = entries[-1].position
            self._deliver(entries)

    def _deliver(self, entries: Sequence[Entry]) -> None:
        """Halves a batch that fails while an empty one is taken, since then one of its events is at fault."""
        if not (trouble := self._post(entries)):
            self._taken += len(entries)
            self._forget(entries)
        elif trouble == BUSY or self._post([]):
            raise Outage(trouble)
        elif half := len(entries) // 2:
            self._deliver(entries[:half])
            self._deliver(entries[half:])
        else:
            self._suspect(entries[0], trouble)

    def _suspect(self, entry: Entry, trouble: str) -> None:
        is_new = entry.id not in self._suspects
        suspect = self._suspects.setdefault(entry.id, Suspect(entry, self._taken))
        suspect.refusals += self._taken > suspect.taken_before
        if trouble in NEVER_TAKEN or suspect.refusals >= MOST_REFUSALS:
            self._backlog.count("refused_events")
            self._forget([entry])
            self._report("event", f"Telemetry drops an event that the service always refuses ({trouble})")
        elif is_new and len(self._suspects) >= MOST_SUSPECTS:
            raise Outage(trouble)

    def _forget(self, entries: Sequence[Entry]) -> None:
        ids = [entry.id for entry in entries]
        for each in ids:
            self._suspects.pop(each, None)
        self._memory.remove(ids)
        self._undeleted.update(entry.id for entry in entries if entry.on_disk)
        self._erase()

    def _erase(self) -> None:
        with suppress(*DISK_ERRORS):
            if self._undeleted:
                self.disk.remove(self._undeleted)
                self._undeleted.clear()

    def _post(self, entries: Sequence[Entry]) -> str:
        losses = self._backlog.losses()
        if not (trouble := self._poster.post(self._id, losses, [entry.event for entry in entries])):
            self._sent_losses = losses
        return trouble

    def _send_losses(self) -> None:
        """Those in the spool include the last counts of collectors that have died."""
        if self._backlog.losses() != self._sent_losses and (trouble := self._post([])):
            raise Outage(trouble)
        with suppress(*DISK_ERRORS):
            for collector, totals in self.disk.losses().items():
                is_sent = collector == self._id and Counter(totals) <= self._sent_losses
                if not is_sent and (trouble := self._poster.post(collector, totals, [])):
                    raise Outage(trouble)
                self.disk.remove_losses(collector, totals)

    def _report(self, topic: str, trouble: str) -> None:
        """Logs a trouble once, for as long as it lasts."""
        if trouble and trouble != self._troubles.get(topic):
            log.warning("%s", trouble)
        self._troubles[topic] = trouble
