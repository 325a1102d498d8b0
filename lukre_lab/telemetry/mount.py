"""This module puts telemetry together, for a Starlette service to mount."""

import asyncio
import math
import os
import pickle
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from starlette.applications import Starlette
from starlette.routing import BaseRoute

from lukre_lab.common.delivery import configured_destination
from lukre_lab.errors import InputError
from lukre_lab.telemetry.context import SOON_SECONDS, TIMEZONE, Context, Directory, Job, new_pool, repeat
from lukre_lab.telemetry.deployment import Deployment
from lukre_lab.telemetry.export_process import Exporter, keep_exporting
from lukre_lab.telemetry.ingest import ingest_route
from lukre_lab.telemetry.outbox import configured_channel


class Telemetry:
    """This is telemetry's routes and jobs, plus the service's `jobs`. A bad environment variable raises InputError."""

    def __init__(
        self, database_url: str, directory: Directory, jobs: Sequence[Job] = (), timezone: ZoneInfo = TIMEZONE
    ) -> None:
        token = _required("LUKRE_TELEMETRY_TOKEN", "the collector signs in with it")
        destination = configured_destination()
        self._channel = configured_channel()
        self._every_seconds = _job_seconds()
        self._jobs = jobs
        self._exporter = None
        if destination:
            key = _required("LUKRE_PSEUDONYM_KEY", "traces name households by a pseudonym made with it")
            deployment = Deployment.configured()
            exporter = Exporter(database_url, directory, timezone, destination, key, self._every_seconds, deployment)
            self._exporter = pickle.dumps(exporter)
        spooling, alerting = destination is not None, "alert" in (self._channel or ())
        self.context = Context(new_pool(database_url), directory, timezone, spooling=spooling, alerting=alerting)
        self.routes: list[BaseRoute] = [ingest_route(self.context, token)]
        if password := os.environ.get("LUKRE_ADMIN_PASSWORD"):
            from lukre_lab.telemetry.admin import admin_routes

            self.routes += admin_routes(self.context, password)

    def mount(self, app: Starlette) -> None:
        """Adds the routes to `app`, and runs the jobs inside its own lifespan."""
        own_lifespan = app.router.lifespan_context

        @asynccontextmanager
        async def both(app: Starlette) -> AsyncIterator[Any]:
            async with own_lifespan(app) as state, self.lifespan():
                yield state

        app.router.routes[:0] = self.routes
        app.router.lifespan_context = both

    @asynccontextmanager
    async def lifespan(self, _app: object = None) -> AsyncIterator[None]:
        """Starts at once, also while the database is down."""
        await self.context.pool.open()
        tasks: list[asyncio.Task[None]] = [asyncio.create_task(self._run_jobs())]
        if self._exporter:
            tasks.append(asyncio.create_task(keep_exporting(self._exporter)))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=3)
            await self.context.pool.close(timeout=1)

    async def _run_jobs(self) -> None:
        await asyncio.sleep(min(self._every_seconds or SOON_SECONDS, SOON_SECONDS))
        jobs = [*await asyncio.to_thread(self._own_jobs), *self._jobs]
        await asyncio.gather(*(repeat(job, self.context, self._every_seconds) for job in jobs))

    def _own_jobs(self) -> list[Job]:
        """Imported after start-up and in a thread, so that no request waits for them."""
        from lukre_lab.telemetry.alerts import check_alerts
        from lukre_lab.telemetry.export.job import expire_spool
        from lukre_lab.telemetry.outbox import deliver_outbox
        from lukre_lab.telemetry.quota import apply_quota
        from lukre_lab.telemetry.retention import apply_retention

        return [
            Job("quota guard", apply_quota),
            Job("alerts", check_alerts),
            Job("outbox", partial(deliver_outbox, channel=self._channel), every_seconds=15, deadline_seconds=300),
            Job("spool expiry", expire_spool, every_seconds=600, deadline_seconds=300),
            Job("retention", apply_retention, every_seconds=3600, deadline_seconds=300),
        ]


def _required(name: str, why: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise InputError(f"Set the environment variable {name}: {why}.")
    return value


def _job_seconds() -> float | None:
    if not (given := os.environ.get("LUKRE_JOB_SECONDS")):
        return None
    with suppress(ValueError):
        if 0 < float(given) < math.inf:
            return float(given)
    raise InputError(f"LUKRE_JOB_SECONDS must be a number above zero, not {given!r}.")
