"""A schedule says which trial to run next: every repeat of every case, or those that the gate asks for."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from lukre_lab.concurrency import run_jobs
from lukre_lab.results.trial import Trial
from lukre_lab.suite.case import Case
from lukre_lab.verdict.gate import Request
from lukre_lab.verdict.gating import Gating


@dataclass(frozen=True)
class Job:
    """A job is one trial to run: a case and the number of its repeat."""

    case: Case
    repeat: int
    retry: bool = False


def every_repeat(cases: Collection[Case], repeats: int) -> list[Job]:
    """Round by round, so that a run cut short has covered as many cases as it could."""
    return [Job(case, repeat) for repeat in range(1, repeats + 1) for case in cases]


class Schedule(Protocol):
    """A schedule says which trial to run next."""

    def next_job(self) -> Job | None:
        """None when there is nothing to start for now."""

    def record(self, trial: Trial) -> None: ...

    @property
    def settled(self) -> bool:
        """Trials in progress can no longer change the answer."""


class FixedSchedule:
    """This schedule runs a fixed list of jobs, in order."""

    settled = False

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._jobs = iter(jobs)

    def next_job(self) -> Job | None:
        return next(self._jobs, None)

    def record(self, trial: Trial) -> None:
        pass


class ResumedSchedule:
    """This schedule replays another from its start, and uses the stored trials in place of those already finished."""

    def __init__(self, schedule: Schedule, finished: Iterable[Trial]) -> None:
        self._schedule = schedule
        self._finished = {(trial.case, trial.repeat): trial for trial in finished}
        self._first = self._next_unfinished()

    @property
    def has_work(self) -> bool:
        return self._first is not None

    @property
    def settled(self) -> bool:
        return self._schedule.settled

    def next_job(self) -> Job | None:
        job, self._first = self._first or self._next_unfinished(), None
        return job

    def record(self, trial: Trial) -> None:
        self._schedule.record(trial)

    def _next_unfinished(self) -> Job | None:
        while not self._schedule.settled and (job := self._schedule.next_job()):
            if not (trial := self._finished.get((job.case.id, job.repeat))):
                return job
            self._schedule.record(trial)
        return None


class GateSchedule:
    """This schedule runs the trials that the gate asks for. Cases that the gate ignores fill the gaps."""

    def __init__(self, gating: Gating, cases: Mapping[str, Case], repeats: int) -> None:
        self._gating, self._cases = gating, cases
        self._others = iter(every_repeat([c for name, c in cases.items() if not gating.gate.plays(name)], repeats))
        self._asked: dict[tuple[str, int], Request] = {}

    @property
    def settled(self) -> bool:
        return self._gating.gate.settled

    def next_job(self) -> Job | None:
        if request := self._gating.gate.next_trial():
            self._asked[request.case, request.repeat] = request
            return Job(self._cases[request.case], request.repeat, request.retry)
        return next(self._others, None)

    def record(self, trial: Trial) -> None:
        if request := self._asked.pop((trial.case, trial.repeat), None):
            self._gating.record_figures(trial)
            self._gating.gate.record(request, trial.outcome)


class _Settled(Exception):
    """The answer is known, so the trials in progress are cancelled."""


async def follow(schedule: Schedule, run: Callable[[Job], Awaitable[Trial]], has_room: Callable[[int], bool]) -> None:
    async def run_and_record(job: Job) -> None:
        schedule.record(await run(job))
        if schedule.settled:
            raise _Settled

    with suppress(_Settled):
        await run_jobs(schedule.next_job, run_and_record, has_room)
