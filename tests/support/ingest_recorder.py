"""Takes the collector's batches in place of the service, and keeps them."""

import asyncio
from contextlib import contextmanager
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.background import serving


@dataclass
class IngestRecorder:
    url: str = ""
    status: int = 200
    delay: float = 0
    refuses: object = lambda event: None  # gives the status for a batch that holds the event
    batches: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    @property
    def events(self):
        return [event for batch in self.batches for event in batch["events"]]

    async def handle(self, request):
        self.requests.append(request)
        await asyncio.sleep(self.delay)
        batch = await request.json()
        status = next(filter(None, map(self.refuses, batch.get("events", ()))), self.status)
        if status == 200:
            self.batches.append(batch)
        return web.Response(status=status, headers={"Location": "/elsewhere"})


@contextmanager
def ingest_recorder(**options):
    recorder = IngestRecorder(**options)
    app = web.Application(client_max_size=2 << 20)
    app.router.add_route("*", "/{path:.*}", recorder.handle)
    with serving(app) as url:
        recorder.url = f"{url}/telemetry/events"
        yield recorder
