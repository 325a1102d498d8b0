"""Works out what Langfuse still lacks of a run, and sends that."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from filelock import FileLock

from lukre_lab.common.digest import digest
from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.langfuse.connection import Connection, LangfuseError
from lukre_lab.langfuse.datasets import sync_cases
from lukre_lab.langfuse.push.deletions import deleted_traces
from lukre_lab.langfuse.push.experiments import experiments_of
from lukre_lab.langfuse.push.ledger import Ledger, Root
from lukre_lab.langfuse.push.report_upload import ReportUpload, report_trace_id
from lukre_lab.langfuse.push.result import PushResult
from lukre_lab.langfuse.push.score_sender import is_confirmed, send_scores
from lukre_lab.langfuse.push.scores import Score, experiment_scores, trial_scores
from lukre_lab.langfuse.push.span_sender import SpanSender
from lukre_lab.langfuse.push.traces import Placement, TrialTrace
from lukre_lab.results.folder import StoredRun
from lukre_lab.stats.assessment import Assessment

LEDGERS = "pushes"


@dataclass(frozen=True)
class Push:
    connection: Connection
    stored: StoredRun
    dataset: str
    update_items: bool  # a run that is pushed later must not take the dataset back to its cases
    masked_report: bytes
    masked: Assessment
    max_units: int
    note: Callable[[str], None]

    def run(self) -> PushResult:
        """A failure is a result, since some of the run may have been sent by then."""
        result = PushResult()
        try:
            path = self._ledger_path()
            with FileLock(path.with_suffix(".lock")):  # a second push waits, then finds nothing to send
                self._send_what_is_missing(Ledger(path), result)
        except (SetupError, OSError) as error:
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
