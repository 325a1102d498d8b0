"""A push works out what Langfuse still lacks of a run, and sends that."""

import hashlib
import os
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from filelock import FileLock

from lukre_lab.common.spans import Attribute, Span, observation, span_id_of, trace_id_of
from lukre_lab.common.text import counted
from lukre_lab.errors import InputError, LabError, RemoteError, RunFolderError
from lukre_lab.langfuse.connection import Connection, LangfuseDown, LangfuseError, require_connection
from lukre_lab.langfuse.datasets import sync_cases
from lukre_lab.langfuse.masking import masked_runs
from lukre_lab.langfuse.sending import Ledger, Root, SpanSender, deleted_traces, is_confirmed, send_scores
from lukre_lab.langfuse.traces import (
    ENVIRONMENT,
    Placement,
    Score,
    TrialTrace,
    experiment_scores,
    experiments_of,
    trial_scores,
)
from lukre_lab.progress import Progress
from lukre_lab.report.html import render_report
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import PushResult, RunRecord
from lukre_lab.suite.config import Langfuse
from lukre_lab.suite.digest import digest
from lukre_lab.verdict.comparison import Pairing
from lukre_lab.verdict.conclusion import Run, assess

CONTENT_TYPE = "text/html"  # Langfuse refuses a charset here
LEDGERS = "pushes"


def report_trace_id(run: RunRecord) -> str:
    return trace_id_of("report", run.id)


class ReportUpload:
    """This uploads a run's HTML report to Langfuse."""

    def __init__(self, run: RunRecord, html: bytes, ledger: Ledger) -> None:
        self._run, self._html = run, html
        self._checksum = b64encode(hashlib.sha256(html).digest()).decode()
        self.trace_id = report_trace_id(run)
        self._version = sum(root.trace_id == self.trace_id for root in ledger.confirmed)
        self.is_confirmed = self._root(self._version) in ledger.confirmed
        self._version += not self.is_confirmed
        self.span_id = self._root(self._version).span_id
        self.units = 0 if self.is_confirmed else 1 if self._version > 1 else 2

    def upload(self, connection: Connection) -> Span:
        """Returns the span that shows the file, which is not yet sent."""
        from langfuse.api import MediaContentType

        root, media = self._root(self._version), connection.api.media
        slot = connection.call(
            media.get_upload_url,
            content_type=MediaContentType(CONTENT_TYPE),
            content_length=len(self._html),
            sha256hash=self._checksum,
            field="output",
            trace_id=root.trace_id,
            observation_id=root.span_id,
        )
        if slot.upload_url:  # none when these bytes are there already
            headers = {
                "content-type": CONTENT_TYPE,
                "x-amz-checksum-sha256": self._checksum,
                "x-ms-blob-type": "BlockBlob",
            }
            put = connection.call(connection.http.put, slot.upload_url, content=self._html, headers=headers)
            connection.call(
                media.patch, slot.media_id, uploaded_at=datetime.now(UTC), upload_http_status=put.status_code
            )
        reference = f"@@@langfuseMedia:type={CONTENT_TYPE}|id={slot.media_id}|source=bytes@@@"
        attributes: dict[str, Attribute] = {
            "langfuse.environment": ENVIRONMENT,
            "langfuse.trace.name": f"report {self._run.id}",
            **observation("span", {"run": self._run.id, "model": self._run.model}, {"report": reference}),
        }
        name = "report" if self._version == 1 else f"report, version {self._version}"
        at = self._run.started_at.timestamp() + self._version - 1
        return Span(name, at, at, attributes, trace_id=root.trace_id, span_id=root.span_id)

    def _root(self, version: int) -> Root:
        return Root(self.trace_id, span_id_of(self.trace_id, version, self._checksum))


@dataclass(frozen=True)
class Push:
    """A push sends Langfuse whatever it lacks of one stored run."""

    connection: Connection
    stored: StoredRun
    dataset: str
    update_items: bool  # a run that is pushed later must not take the dataset back to its cases
    masked_report: bytes
    masked: Run
    max_units: int
    note: Callable[[str], None]

    def run(self) -> PushResult:
        """A failure is a result, since some of the run may have been sent by then."""
        result = PushResult()
        try:
            path = self._ledger_path()
            with FileLock(path.with_suffix(".lock")):  # a second push waits, then finds nothing to send
                self._send_what_is_missing(Ledger(path), result)
        except (LabError, OSError) as error:
            result.status, result.reason = "failed", str(error)
        return result

    def _ledger_path(self) -> Path:
        folder = self.stored.folder.path / LEDGERS
        folder.mkdir(exist_ok=True)
        return folder / f"{digest([self.connection.destination.base_url, self.connection.project_id])}.jsonl"

    def _send_what_is_missing(self, ledger: Ledger, result: PushResult) -> None:
        connection, stored = self.connection, self.stored
        sender = SpanSender(connection, ledger, self.note)
        sender.settle_doubts()

        def arrived(trace: TrialTrace) -> bool:
            return Root(trace.id, trace.root_id) in ledger.confirmed

        experiments = experiments_of(stored)
        traces = [TrialTrace(stored, experiment, trial) for experiment in experiments for trial in experiment.trials]
        scores = [score for trace in traces for score in trial_scores(trace)]
        scores += [score for e in experiments for score in experiment_scores(stored, e, self.masked)]
        self._forget_deleted(ledger, [trace for trace in traces if arrived(trace)], scores)
        traces = [trace for trace in traces if not arrived(trace)]
        scores = [score for score in scores if not is_confirmed(score, ledger)]
        report = ReportUpload(stored.run, self.masked_report, ledger)
        report_link = connection.link(f"traces/{report.trace_id}")

        result.units = sum(trace.units for trace in traces) + len(scores) + report.units
        if result.units > self.max_units:
            result.status = "held back"
            result.reason = f"It needs {counted(result.units, 'unit')}, and the limit is {self.max_units:,}."
            return
        try:
            if traces:
                placement = self._place(report_link)
                sender.send(trace.spans(placement) for trace in traces)
            result.experiments = {e.name: connection.link(f"experiments/results?baseline={e.id}") for e in experiments}
            rejected = {trace.id for trace in traces if not arrived(trace)}
            send_scores(connection, ledger, [score for score in scores if score.trace_id not in rejected])
        finally:
            result.traces = sum(map(arrived, traces))
            result.scores = sum(is_confirmed(score, ledger) for score in scores)
        if not report.is_confirmed:  # last, since a server's file storage may be out of reach
            sender.send([[report.upload(connection)]])
        if rejections := sender.rejections:
            raise LangfuseError(f"Langfuse rejected {counted(len(rejections), 'trace')}, such as {rejections[0]}")
        result.report = f"{report_link}?observation={report.span_id}"  # the trace alone opens its first version

    def _forget_deleted(self, ledger: Ledger, arrived: Sequence[TrialTrace], scores: Sequence[Score]) -> None:
        sent = defaultdict(list)
        for trace in arrived:
            sent[trace.experiment.id].append(trace.id)
        report = report_trace_id(self.stored.run)
        has_report = any(root.trace_id == report for root in ledger.confirmed)
        since = min([self.stored.run.started_at, *(datetime.fromtimestamp(t.started_at, UTC) for t in arrived)])
        if gone := deleted_traces(self.connection, since, sent, report if has_report else None, self.note):
            # An experiment's own scores go again too, which at worst updates them.
            lost = [score.id for score in scores if score.trace_id is None or score.trace_id in gone]
            ledger.forget([root for root in ledger.confirmed if root.trace_id in gone], lost)

    def _place(self, report_link: str) -> Placement:
        cases, config = list(self.stored.cases.values()), self.stored.run.config
        sync = partial(sync_cases, self.connection, self.dataset, config=config, archive=False)
        synced = sync(cases, dry_run=not self.update_items)
        dataset_id = synced.dataset_id
        if synced.dry_run and (synced.created or not dataset_id):
            dataset_id = sync([self.stored.cases[name] for name in synced.created]).dataset_id
        return Placement(dataset_id, synced.item_ids, report_link)


def check_langfuse(env: Mapping[str, str], progress: Progress) -> None:
    """A wrong key or address must cost no model call. An outage may be over by the run's end."""
    try:
        require_connection(env)
    except LangfuseDown as outage:
        progress.note(f"{outage} The run goes on, and tries again at its end.")
    except LangfuseError as error:
        raise RemoteError(f"{error} To run without Langfuse, pass --no-push.") from None


def push_run(
    stored: StoredRun,
    max_units: int | None,
    progress: Progress,
    *,
    update_items: bool = False,
    pairing: Pairing | None = None,
    settings: Langfuse | None = None,
    env: Mapping[str, str] = os.environ,
) -> PushResult:
    """`settings` are those of today's lab.toml, where there is one."""
    run = stored.run
    settings = settings or run.config.langfuse
    if not (dataset := run.options.dataset or settings.dataset or run.config.langfuse.dataset):
        raise InputError('A run is pushed to a dataset. Name one in lab.toml: dataset = "lukre" under [langfuse].')
    if not stored.trials:
        raise RunFolderError(f"Run {run.id} has no trial to push.")
    progress.working("Pushing to Langfuse")
    try:
        connection = require_connection(env)
    except LangfuseError as error:
        return PushResult("failed", str(error))
    if pairing:
        masked, before, after = masked_runs(stored, pairing.before, pairing.after)
        shown = assess(masked, Pairing(before, after, pairing.regraded))
    else:
        shown = assess(masked_runs(stored)[0])
    report, limit = render_report(shown).encode(), max_units or settings.max_units_per_push
    return Push(connection, stored, dataset, update_items, report, shown, limit, progress.note).run()
