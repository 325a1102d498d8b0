"""Runs background work on a schedule."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NoReturn

from lukre_lab.telemetry.context import Context

log = logging.getLogger(__name__)

SOON_SECONDS = 5.0  # before a first run, which leaves start-up alone, and before a second try


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[Context], Awaitable[object]]
    every_seconds: float = 60
    deadline_seconds: float = 50


async def repeat(job: Job, context: Context, every_seconds: float | None = None) -> NoReturn:
    """Until cancelled, whatever the job raises."""
    interval = every_seconds or job.every_seconds
    pause, reported = min(interval, SOON_SECONDS), None
    while True:
        await asyncio.sleep(pause)
        try:
            async with asyncio.timeout(job.deadline_seconds):
                await job.run(context)
        except Exception as error:
            # Only the kind of error: its text can quote a message that is not yet masked.
            if type(error) is not reported:
                log.error("The job '%s' failed and will be tried again: %s", job.name, type(error).__name__)
            pause, reported = min(interval, max(pause * 2 if reported else 0, SOON_SECONDS)), type(error)
        else:
            pause, reported = interval, None
