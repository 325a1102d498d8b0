"""POST /telemetry/events."""

import hmac
import json
import logging

import psycopg
from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from lukre_lab.telemetry.context import Context
from lukre_lab.telemetry.events import Batch
from lukre_lab.telemetry.ingest import ingest

log = logging.getLogger(__name__)

MAX_BATCH_BYTES = 4 * 1024 * 1024
MAX_BATCH_EVENTS = 5000
MAX_BATCHES_AT_ONCE = 32


def ingest_route(context: Context, token: str) -> Route:
    expected = f"Bearer {token}".encode()
    under_way = 0

    async def receive(request: Request) -> Response:
        nonlocal under_way
        if not hmac.compare_digest(request.headers.get("authorization", "").encode("latin-1"), expected):
            return _refusal(401, "Send LUKRE_TELEMETRY_TOKEN as a bearer token.")
        if under_way >= MAX_BATCHES_AT_ONCE:
            return _refusal(429, f"{MAX_BATCHES_AT_ONCE} batches are already under way.")
        under_way += 1
        try:
            return await _store(context, request)
        except ClientDisconnect:
            return _refusal(400, "The batch was cut short.")
        except psycopg.Error as error:  # its text can quote an event
            log.error("A batch of events was not stored: %s (%s)", type(error).__name__, error.sqlstate)
            return _refusal(503, "The database is unavailable.")
        finally:
            under_way -= 1

    return Route("/telemetry/events", receive, methods=["POST"])


async def _store(context: Context, request: Request) -> Response:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BATCH_BYTES:
            return _refusal(413, f"A batch holds at most {MAX_BATCH_BYTES} bytes.")
    try:
        batch = Batch.model_validate(json.loads(body))  # orjson would refuse them all for one broken character
    except ValidationError as error:
        fault = error.errors()[0]
        return _refusal(400, f"{'.'.join(map(str, fault['loc'])) or 'The batch'}: {fault['msg']}.")
    except RecursionError:
        return _refusal(400, "The batch is nested too deeply.")
    except ValueError:
        return _refusal(400, "The batch is not JSON.")
    if len(batch.events) > MAX_BATCH_EVENTS:
        return _refusal(413, f"A batch holds at most {MAX_BATCH_EVENTS} events.")
    return JSONResponse({"ok": True, "invalid_events": await ingest(context, batch)})


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"ok": False, "error": reason}, status)
