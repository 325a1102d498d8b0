"""This module sends spans and scores exactly once. Langfuse would count a second copy, so each send is recorded."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from tenacity import Retrying, retry_if_result

from lukre_lab.common.delivery import EncodedTrace, count_arrived, deliver, in_batches
from lukre_lab.common.spans import Span, encode_spans, trace_id_of
from lukre_lab.common.text import counted
from lukre_lab.errors import RunFolderError
from lukre_lab.langfuse.connection import (
    Connection,
    LangfuseDown,
    LangfuseError,
    retrying,
)
from lukre_lab.langfuse.traces import Score
from lukre_lab.results.blobs import append_line, read_lines

INGESTION_SECONDS = 60.0  # of looking, after which a span is taken as not stored
FIRST_PAUSE_SECONDS = 1.0
OBSERVATIONS_A_PAGE = 1000
CLOUD_SHOWS = timedelta(days=29)  # on the Hobby plan, an older trace is hidden and may well be there
ITEMS_A_PAGE = 100
BATCH_SCORES = 400  # under Langfuse's 4.5 MB, even with the longest comments


class Root(NamedTuple):
    """A root is the span that identifies all the spans sent with it."""

    trace_id: str
    span_id: str


class _Entry(BaseModel):
    sending: list[Root] = []
    confirmed: list[Root] = []
    not_stored: list[Root] = []
    sending_scores: list[str] = []
    confirmed_scores: dict[str, str] = {}  # id -> a digest of its content


class Ledger:
    """The ledger records which traces and scores were sent, and which of them Langfuse confirmed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.confirmed: set[Root] = set()
        self.in_doubt: dict[Root, None] = {}  # in the order of sending
        self.scores: dict[str, str] = {}
        self.score_sends: Counter[str] = Counter()
        for number, line in read_lines(path):
            try:
                self._apply(_Entry.model_validate_json(line))
            except ValidationError:
                raise RunFolderError(f"{path}:{number}: damaged record of a push. Mend or remove that line.") from None

    def sending(self, roots: Sequence[Root]) -> None:
        self._write(_Entry(sending=list(roots)))

    def settle(self, *, confirmed: Sequence[Root] = (), not_stored: Sequence[Root] = ()) -> None:
        self._write(_Entry(confirmed=list(confirmed), not_stored=list(not_stored)))

    def sending_scores(self, ids: Sequence[str]) -> None:
        self._write(_Entry(sending_scores=list(ids)))

    def forget(self, roots: Sequence[Root], scores: Sequence[str]) -> None:
        """They were confirmed, and have since been deleted."""
        self._write(_Entry(not_stored=list(roots), sending_scores=list(scores)))

    def confirm_scores(self, digests: Mapping[str, str]) -> None:
        self._write(_Entry(confirmed_scores=dict(digests)))

    def _write(self, entry: _Entry) -> None:
        append_line(self._path, entry.model_dump_json(exclude_defaults=True).encode())
        self._apply(entry)

    def _apply(self, entry: _Entry) -> None:
        self.in_doubt |= dict.fromkeys(entry.sending)
        for root in (*entry.confirmed, *entry.not_stored):
            self.in_doubt.pop(root, None)
        self.confirmed.update(entry.confirmed)
        self.confirmed.difference_update(entry.not_stored)
        for score in entry.sending_scores:
            self.scores.pop(score, None)
        self.score_sends.update(entry.sending_scores)
        self.scores |= entry.confirmed_scores


class SpanSender:
    """This sends spans to Langfuse, and uses the ledger to avoid sending any twice."""

    def __init__(self, connection: Connection, ledger: Ledger, note: Callable[[str], None]) -> None:
        self._connection, self._ledger, self._note = connection, ledger, note
        self.rejections: list[str] = []

    def send(self, traces: Iterable[Sequence[Span]]) -> None:
        """Each is the spans of one trace, the root first."""
        roots: dict[str, Root] = {}

        def encoded() -> Iterator[EncodedTrace]:
            for spans in traces:
                roots[spans[0].trace_id] = Root(spans[0].trace_id, spans[0].span_id)
                yield EncodedTrace(spans[0].trace_id, encode_spans(spans))

        for batch in in_batches(encoded()):
            retrying(partial(self._send_once, {roots[trace.trace_id]: trace for trace in batch}), self._note)

    def settle_doubts(self) -> None:
        """Traces go in order and a request is stored whole or not at all, so those that arrived are the first."""
        roots = list(self._ledger.in_doubt)
        if not roots:
            return
        self._note("Langfuse did not confirm some traces. Looking for them before sending any again")
        all_arrived = shows_in_time(lambda: self._has_arrived(roots[-1]))
        arrived = len(roots) if all_arrived else count_arrived(roots[:-1], self._has_arrived)
        self._ledger.settle(confirmed=roots[:arrived], not_stored=roots[arrived:])

    def _send_once(self, batch: dict[Root, EncodedTrace]) -> None:
        """Removes from `batch` what needs no retry, and raises the error that stopped the rest."""
        self.settle_doubts()
        ledger, roots = self._ledger, {root.trace_id: root for root in batch}
        for root in ledger.confirmed.intersection(batch):
            del batch[root]
        if not batch:
            return
        ledger.sending(list(batch))
        for receipt in deliver(self._connection.http, self._connection.destination, list(batch.values())):
            these = [roots[trace.trace_id] for trace in receipt.traces]
            if receipt.fate in ("refused", "unknown"):
                doubtful = set(these) if receipt.fate == "unknown" else set()
                ledger.settle(not_stored=[root for root in batch if root not in doubtful])
                if receipt.fate == "refused" and receipt.status not in (None, 429):
                    raise LangfuseError(f"Langfuse refused the traces: {receipt.reason}", receipt.status)
                raise LangfuseDown(f"Langfuse did not take the traces: {receipt.reason}", receipt.status, receipt.wait)
            if receipt.fate == "confirmed":
                ledger.settle(confirmed=these)
            else:
                ledger.settle(not_stored=these)
                self.rejections.append(f"trace {these[0].trace_id}: {receipt.reason}")
            for root in these:
                del batch[root]

    def _has_arrived(self, root: Root) -> bool:
        connection = self._connection
        page = connection.call(
            connection.api.observations.get_many, trace_id=root.trace_id, fields="core", limit=OBSERVATIONS_A_PAGE
        )
        return len(page.data) == OBSERVATIONS_A_PAGE or any(row.id == root.span_id for row in page.data)


def shows_in_time(is_there: Callable[[], bool]) -> bool:
    """Only time in which Langfuse answers counts: spans wait out an outage in its queue.

    Looks less and less often, since the Hobby plan allows 30 reads a minute.
    """
    policy = Retrying(
        retry=retry_if_result(lambda found: not found),
        wait=lambda state: min(
            FIRST_PAUSE_SECONDS * 2 ** (state.attempt_number - 1), INGESTION_SECONDS - state.idle_for
        ),
        stop=lambda state: state.upcoming_sleep < 0.001,
        retry_error_callback=lambda _: False,
    )
    return policy(is_there)


def deleted_traces(
    connection: Connection,
    since: datetime,
    sent: Mapping[str, Collection[str]],
    report: str | None,
    note: Callable[[str], None],
) -> set[str]:
    """`sent` has the ids of each experiment's confirmed traces, and `report` that of the report's, if it went."""
    in_cloud = (urlsplit(connection.destination.base_url).hostname or "").endswith("cloud.langfuse.com")
    if in_cloud and datetime.now(UTC) - since > CLOUD_SHOWS:
        return set()
    missing = {trace for traces in sent.values() for trace in traces} | ({report} if report else set())

    def all_are_there() -> bool:
        for experiment, traces in sent.items():
            if not missing.isdisjoint(traces):
                missing.difference_update(_traces_of(connection, experiment, since))
        if report in missing and connection.call(connection.api.observations.get_many, trace_id=report, limit=1).data:
            missing.discard(report)
        return not missing

    if not all_are_there():
        note("Langfuse does not show all that it took of this run. Waiting a minute for it before sending it again")
        shows_in_time(all_are_there)
    return missing


def _traces_of(connection: Connection, experiment: str, since: datetime) -> set[str]:
    start, fetch = since - timedelta(days=1), connection.api.experiments.list_items  # shards' clocks may differ
    items = connection.pages(fetch, from_start_time=start, experiment_id=experiment, limit=ITEMS_A_PAGE)
    return {item.trace_id for item in items}


class _Result(BaseModel):
    id: str
    message: str | None = None


class _Answer(BaseModel):
    successes: list[_Result]
    errors: list[_Result] = []


def is_confirmed(score: Score, ledger: Ledger) -> bool:
    return ledger.scores.get(score.id) == score.identity


def send_scores(connection: Connection, ledger: Ledger, scores: Sequence[Score]) -> None:
    refusals: list[_Result] = []
    for start in range(0, len(scores), BATCH_SCORES):
        batch = scores[start : start + BATCH_SCORES]
        events = [_event(score, ledger.score_sends[score.id]) for score in batch]
        ledger.sending_scores([score.id for score in batch])
        answer = connection.call(_post, connection, events)
        taken = {result.id for result in answer.successes}
        ledger.confirm_scores({s.id: s.identity for s, e in zip(batch, events, strict=True) if e["id"] in taken})
        refusals += answer.errors
    if missing := sum(not is_confirmed(score, ledger) for score in scores):
        why = next((refusal.message[:200] for refusal in refusals if refusal.message), "it gave no reason")
        raise LangfuseError(f"Langfuse did not take {counted(missing, 'score')}: {why}")


def _event(score: Score, earlier_sends: int) -> dict[str, object]:
    # Langfuse applies a score's events in the order of their times, but files it under its date.
    time = datetime.fromtimestamp(score.time, UTC) + timedelta(milliseconds=earlier_sends)
    return {
        "id": trace_id_of(score.body, earlier_sends),
        "type": "score-create",
        "timestamp": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "body": score.body,
    }


def _post(connection: Connection, events: list[dict[str, object]]) -> _Answer:
    """The SDK's own call for many scores is refused by servers before 4.59."""
    destination = connection.destination
    response = connection.http.post(destination.api("ingestion"), json={"batch": events}, auth=destination.keys)
    return _Answer.model_validate_json(response.raise_for_status().content)
