"""The HTML report in Langfuse. Media cannot hang from an experiment, so it has a trace, with a span a version."""

import hashlib
from base64 import b64encode
from datetime import UTC, datetime

from lukre_lab.common.otlp.spans import Attribute, Span, span_id_of, trace_id_of
from lukre_lab.common.otlp.turns import observation
from lukre_lab.langfuse.connection import Connection
from lukre_lab.langfuse.push.experiments import ENVIRONMENT
from lukre_lab.langfuse.push.ledger import Ledger, Root
from lukre_lab.results.run import Run

CONTENT_TYPE = "text/html"  # Langfuse refuses a charset here


def report_trace_id(run: Run) -> str:
    return trace_id_of("report", run.id)


class ReportUpload:
    def __init__(self, run: Run, html: bytes, ledger: Ledger) -> None:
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
        return Span(root.trace_id, root.span_id, name, at, at, attributes)

    def _root(self, version: int) -> Root:
        return Root(self.trace_id, span_id_of(self.trace_id, version, self._checksum))
