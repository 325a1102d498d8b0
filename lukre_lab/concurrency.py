"""This module runs asynchronous work from ordinary code, and runs jobs side by side."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

POLL_SECONDS, ROOM_SECONDS = 0.1, 0.03


def run_blocking(work: Coroutine[Any, Any, Result], should_stop: Callable[[], bool] = lambda: False) -> Result:
    """Runs `work` on a thread of its own, so the caller may already be inside an event loop.

    On Ctrl-C or `should_stop`, it cancels the work, waits for the clean-up and raises KeyboardInterrupt.
    """
    loop, done = asyncio.new_event_loop(), threading.Event()
    task = loop.create_task(work)

    def run() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(asyncio.wait([task]))
        finally:
            done.set()

    def cancel() -> None:
        with suppress(RuntimeError):  # the loop has just closed
            loop.call_soon_threadsafe(task.cancel)

    threading.Thread(target=run, name="lukre-lab", daemon=True).start()
    stopping = False
    while not done.is_set():
        try:
            if not done.wait(POLL_SECONDS) and not stopping and (should_stop() or _caller_is_cancelled()):
                raise KeyboardInterrupt
        except KeyboardInterrupt:
            stopping = True
            cancel()
    if task.cancelled():
        raise KeyboardInterrupt
    return task.result()


def _caller_is_cancelled() -> bool:
    """Inside `asyncio.run`, the first Ctrl-C raises nothing. It cancels the main task, which is waiting here."""
    with suppress(RuntimeError):  # no loop is running
        return bool((task := asyncio.current_task()) and task.cancelling())
    return False


async def run_jobs(
    next_job: Callable[[], Job | None], work: Callable[[Job], Awaitable[Any]], has_room: Callable[[int], bool]
) -> None:
    """Runs jobs until there is none and none is running. `has_room` is told how many run. An error cancels the rest."""
    running: set[asyncio.Future[Any]] = set()
    try:
        while True:
            while has_room(len(running)) and (job := next_job()) is not None:
                running.add(asyncio.ensure_future(work(job)))
            if not running:
                return
            finished, _ = await asyncio.wait(running, timeout=ROOM_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            for task in finished:
                running.remove(task)
                task.result()
    finally:
        await cancel_all(running)


async def side_by_side(
    jobs: Iterable[Job], work: Callable[[Job], Awaitable[Result]], at_once: int = 1000
) -> list[Result]:
    """Returns the results in the order of the jobs."""
    results: dict[int, Result] = {}
    numbered = enumerate(jobs)

    async def keep(job: tuple[int, Job]) -> None:
        results[job[0]] = await work(job[1])

    await run_jobs(lambda: next(numbered, None), keep, lambda running: running < at_once)
    return [results[number] for number in sorted(results)]


async def unless(failure: asyncio.Future[Exception], work: Awaitable[Result]) -> Result:
    """Abandons `work` as soon as `failure` gives an exception, and raises that."""
    task = asyncio.ensure_future(work)
    either: list[asyncio.Future[Any]] = [task, failure]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            return task.result()
        raise failure.result()
    finally:
        await cancel_all([task])


async def cancel_all(tasks: Iterable[asyncio.Future[Any]]) -> None:
    """Returns once they have cleaned up."""
    for task in (tasks := list(tasks)):
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
