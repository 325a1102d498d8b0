"""Media, and the storage that its upload addresses point to."""

import base64
import hashlib

from tests.support.langfuse_server.protocol import Refusal, moment_of, not_found, require

TYPES = ("text/html", "text/plain", "text/markdown", "application/json", "image/png")
MAX_BYTES = 1_000_000_000


class Media:
    def __init__(self, clock):
        self.clock = clock
        self.records = {}
        self.files = {}

    def announce(self, body, origin):
        require(body.get("contentType") in TYPES, "contentType", "Invalid content type")
        require(
            body.get("traceId") and body.get("field") in ("input", "output", "metadata"), "field", "Provide traceId"
        )
        require(len(body.get("sha256Hash", "")) == 44, "sha256Hash", "Must be a 44 character base64 encoded hash")
        if body["contentLength"] > MAX_BYTES:
            raise Refusal(400, message=f"File size must be less than {MAX_BYTES} bytes", error="InvalidRequestError")
        media_id = body["sha256Hash"].replace("+", "-").replace("/", "_")[:22]
        record = self.records.setdefault(media_id, dict(body))
        stored = record.get("uploadHttpStatus") in (200, 201)
        return {"uploadUrl": None if stored else f"{origin}/storage/{media_id}?signature=put", "mediaId": media_id}

    def upload(self, media_id, headers, content):
        record = self._record(media_id)
        if "authorization" in headers:
            raise Refusal(400, message="Only one auth mechanism allowed")
        signed = (record["contentType"], record["sha256Hash"], record["contentLength"])
        if (headers.get("content-type"), headers.get("x-amz-checksum-sha256"), len(content)) != signed:
            raise Refusal(403, message="SignatureDoesNotMatch")
        if base64.b64encode(hashlib.sha256(content).digest()).decode() != record["sha256Hash"]:
            raise Refusal(400, message="BadDigest")
        self.files[media_id] = content
        return b""

    def download(self, media_id):
        if media_id not in self.files:
            raise Refusal(404, message="NoSuchKey")
        return self.files[media_id]

    def confirm(self, media_id, body):
        moment_of(body.get("uploadedAt"), "uploadedAt")
        require(isinstance(body.get("uploadHttpStatus"), int), "uploadHttpStatus", "Invalid input: expected number")
        self._record(media_id).update(body)
        return {}

    def get(self, media_id, origin):
        record = self._record(media_id)
        if record.get("uploadHttpStatus") not in (200, 201):
            raise not_found("Media not yet uploaded")
        described = {key: record[key] for key in ("contentType", "contentLength", "uploadedAt")}
        url = f"{origin}/storage/{media_id}?signature=get"
        return {"mediaId": media_id, **described, "url": url, "urlExpiry": self.clock()}

    def _record(self, media_id):
        if media_id not in self.records:
            raise not_found("Media asset not found")
        return self.records[media_id]
