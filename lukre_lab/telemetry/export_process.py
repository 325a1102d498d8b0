"""This module runs export in its own low-priority process, since masking would stall the service's event loop."""

import asyncio
import logging
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn
from zoneinfo import ZoneInfo

from lukre_lab.common.delivery import Destination
from lukre_lab.telemetry.context import SOON_SECONDS, Context, Directory, Job, new_pool, repeat
from lukre_lab.telemetry.deployment import Deployment

log = logging.getLogger(__name__)

EVERY_SECONDS = 5
DEADLINE_SECONDS = 60
NICENESS = 10


@dataclass(frozen=True)
class Exporter:
    """This holds the settings that the export process starts with."""

    database_url: str = field(repr=False)
    directory: Directory
    timezone: ZoneInfo
    destination: Destination
    pseudonym_key: str = field(repr=False)
    every_seconds: float | None
    deployment: Deployment


async def keep_exporting(orders: bytes) -> NoReturn:
    """`orders` is a pickled Exporter. The process ends when its input closes, so also if the service is killed."""
    while True:
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-m",
            __name__,
            stdin=asyncio.subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
        )
        assert process.stdin
        try:
            process.stdin.write(orders)
            log.error("The export process ended with code %s and will be started again.", await process.wait())
        finally:
            process.stdin.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), 2)
            with suppress(ProcessLookupError):
                process.kill()
        await asyncio.sleep(SOON_SECONDS)


async def _export(exporter: Exporter) -> None:
    from lukre_lab.telemetry.export.job import export_once, note_project

    async def run(context: Context) -> None:
        await export_once(context, exporter.destination, exporter.pseudonym_key, DEADLINE_SECONDS, exporter.deployment)

    job = Job("export", run, EVERY_SECONDS, DEADLINE_SECONDS + 10)
    async with new_pool(exporter.database_url) as pool:
        context = Context(pool, exporter.directory, exporter.timezone)
        linking = Job("links to Langfuse", partial(note_project, destination=exporter.destination))
        tasks = [asyncio.create_task(repeat(job, context, exporter.every_seconds))]
        tasks.append(asyncio.create_task(repeat(linking, context, exporter.every_seconds, until_done=True)))
        await asyncio.to_thread(sys.stdin.buffer.read)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


if __name__ == "__main__":
    os.nice(NICENESS)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    asyncio.run(_export(pickle.load(sys.stdin.buffer)))
