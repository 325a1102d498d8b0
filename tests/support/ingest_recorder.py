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
    batches: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    @property
    def events(self):
        return [event for batch in self.batches for event in batch["events"]]

    async def handle(self, request):
        self.requests.append(request)
        await asyncio.sleep(self.delay)
        if self.status == 200:
            self.batches.append(await request.json())
        return web.Response(status=self.status, headers={"Location": "/elsewhere"})


@contextmanager
def ingest_recorder(**options):
    recorder = IngestRecorder(**options)
    app = web.Application(client_max_size=2 << 20)
    app.router.add_route("*", "/{path:.*}", recorder.handle)
    with serving(app) as url:
        recorder.url = f"{url}/telemetry/events"
        yield recorder
