"""Gets spans to Langfuse once: it would count a second copy, so after a lost answer we look before resending."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

from lukre_lab.common.otlp.delivery import Parcel, Receipt, deliver, in_batches
from lukre_lab.common.otlp.spans import Span, encode_spans
from lukre_lab.langfuse.connection import (
    MAX_RATE_WAIT_SECONDS,
    UNSTATED_RATE_WAIT_SECONDS,
    Connection,
    LangfuseError,
)
from lukre_lab.langfuse.push.ledger import Ledger, Root

INGESTION_SECONDS = 60.0  # of looking, after which a span is taken as not stored
FIRST_PAUSE_SECONDS = 1.0
TRIES = 4  # in a row that store nothing
PAGE = 1000


class SpanSender:
    def __init__(self, connection: Connection, ledger: Ledger, note: Callable[[str], None]) -> None:
        self._connection, self._ledger, self._note = connection, ledger, note
        self.rejections: list[str] = []

    def send(self, traces: Iterable[Sequence[Span]]) -> None:
        """Each is the spans of one trace, the root first."""
        roots: dict[str, Root] = {}

        def parcels() -> Iterator[Parcel]:
            for spans in traces:
                roots[spans[0].trace_id] = Root(spans[0].trace_id, spans[0].span_id)
                yield Parcel(spans[0].trace_id, encode_spans(spans))

        for batch in in_batches(parcels()):
            self._send_batch({roots[parcel.trace_id]: parcel for parcel in batch})

    def settle_doubts(self) -> None:
        """Traces go in order and a request is stored whole or not at all, so those that arrived are the first."""
        roots = list(self._ledger.in_doubt)
        if not roots:
            return
        self._note("Langfuse did not confirm some traces. Looking for them before sending any again")
        if shows_in_time(lambda: self._has_arrived(roots[-1])):
            arrived = len(roots)
        elif len(roots) > 1 and self._has_arrived(roots[0]):
            arrived = bisect_left(roots, True, 1, len(roots) - 1, key=lambda root: not self._has_arrived(root))
        else:
            arrived = 0
        self._ledger.settle(confirmed=roots[:arrived], not_stored=roots[arrived:])

    def _send_batch(self, waiting: dict[Root, Parcel]) -> None:
        tries = 0
        while waiting:
            count = len(waiting)
            if not (setback := self._try(waiting)):
                return
            tries = tries + 1 if len(waiting) == count else 1
            limited = setback.status == 429
            wait = UNSTATED_RATE_WAIT_SECONDS if limited and setback.wait is None else setback.wait or 0
            if (setback.fate == "refused" and setback.status and not limited) or wait > MAX_RATE_WAIT_SECONDS:
                raise LangfuseError(f"Langfuse refused the traces: {setback.reason}", setback.status)
            if tries == TRIES:
                raise LangfuseError(f"Langfuse did not take the traces: {setback.reason}", setback.status)
            if limited:
                self._note(f"Langfuse's rate limit asks to wait {wait:.0f} s")
            time.sleep(wait or FIRST_PAUSE_SECONDS * tries / TRIES)
            self.settle_doubts()
            waiting = {root: parcel for root, parcel in waiting.items() if root not in self._ledger.confirmed}

    def _try(self, waiting: dict[Root, Parcel]) -> Receipt | None:
        """Takes out of `waiting` what needs no other try, and returns what stopped the rest."""
        ledger, roots = self._ledger, {root.trace_id: root for root in waiting}
        ledger.sending(list(waiting))
        for receipt in deliver(self._connection.http, self._connection.destination, list(waiting.values())):
            these = [roots[parcel.trace_id] for parcel in receipt.parcels]
            if receipt.fate in ("refused", "unknown"):
                doubtful = set(these) if receipt.fate == "unknown" else set()
                ledger.settle(not_stored=[root for root in waiting if root not in doubtful])
                return receipt
            if receipt.fate == "confirmed":
                ledger.settle(confirmed=these)
            else:
                ledger.settle(not_stored=these)
                self.rejections.append(f"trace {these[0].trace_id}: {receipt.reason}")
            for root in these:
                del waiting[root]
        return None

    def _has_arrived(self, root: Root) -> bool:
        connection = self._connection
        page = connection.call(connection.api.observations.get_many, trace_id=root.trace_id, fields="core", limit=PAGE)
        return len(page.data) == PAGE or any(row.id == root.span_id for row in page.data)


def shows_in_time(is_there: Callable[[], bool]) -> bool:
    """Only time in which Langfuse answers counts: spans wait out an outage in its queue.

    Looks less and less often, since the Hobby plan allows 30 reads a minute.
    """
    left, pause = INGESTION_SECONDS, FIRST_PAUSE_SECONDS
    while not is_there():
        if left <= 0:
            return False
        time.sleep(min(pause, left))
        left, pause = left - pause, pause * 2
    return True
