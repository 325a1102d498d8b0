"""Runs trials side by side, in the order that a plan gives them."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

from lukre_lab.results.trial import Trial
from lukre_lab.suite.case import Case


@dataclass(frozen=True)
class Job:
    case: Case
    repeat: int
    retry: bool = False


def every_repeat(cases: Collection[Case], repeats: int) -> list[Job]:
    """Round by round, so that a run cut short has covered as many cases as it could."""
    return [Job(case, repeat) for repeat in range(1, repeats + 1) for case in cases]


class Plan(Protocol):
    def next_job(self) -> Job | None:
        """None when there is nothing to start for now."""

    def record(self, trial: Trial) -> None: ...

    @property
    def settled(self) -> bool:
        """Trials in progress can no longer change the answer."""


class FixedPlan:
    settled = False

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._jobs = iter(jobs)

    def next_job(self) -> Job | None:
        return next(self._jobs, None)

    def record(self, trial: Trial) -> None:
        pass


class ResumedPlan:
    """Drives a plan from its start, answering from the record whatever was finished before."""

    def __init__(self, plan: Plan, finished: Iterable[Trial]) -> None:
        self._plan = plan
        self._finished = {(trial.case, trial.repeat): trial for trial in finished}
        self._first = self._next_unfinished()

    @property
    def has_work(self) -> bool:
        return self._first is not None

    @property
    def settled(self) -> bool:
        return self._plan.settled

    def next_job(self) -> Job | None:
        job, self._first = self._first or self._next_unfinished(), None
        return job

    def record(self, trial: Trial) -> None:
        self._plan.record(trial)

    def _next_unfinished(self) -> Job | None:
        while not self._plan.settled and (job := self._plan.next_job()):
            if not (trial := self._finished.get((job.case.id, job.repeat))):
                return job
            self._plan.record(trial)
        return None


async def run_plan(plan: Plan, attempt: Callable[[Job], Awaitable[Trial]], at_once: int) -> None:
    running: set[asyncio.Future[Trial]] = set()
    try:
        while not plan.settled:
            while len(running) < at_once and (job := plan.next_job()):
                running.add(asyncio.ensure_future(attempt(job)))
            if not running:
                return
            finished, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in finished:
                running.remove(task)
                plan.record(task.result())
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
