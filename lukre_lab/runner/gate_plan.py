"""Spends trials as the gate asks for them."""

from collections.abc import Callable, Iterable, Mapping

from lukre_lab.results.trial import Trial
from lukre_lab.runner.scheduler import Job
from lukre_lab.stats.gate import Gate, Request
from lukre_lab.suite.case import Case


class GatePlan:
    """`unpaired` jobs, of cases that the baseline cannot speak for, fill the gaps while the gate waits."""

    def __init__(
        self, gate: Gate, cases: Mapping[str, Case], unpaired: Iterable[Job], record_figures: Callable[[Trial], None]
    ) -> None:
        self._gate, self._cases, self._unpaired, self._record_figures = gate, cases, iter(unpaired), record_figures
        self._asked: dict[tuple[str, int], Request] = {}

    @property
    def settled(self) -> bool:
        return self._gate.settled

    def next_job(self) -> Job | None:
        if request := self._gate.next_trial():
            self._asked[request.case, request.repeat] = request
            return Job(self._cases[request.case], request.repeat, request.retry)
        return next(self._unpaired, None)

    def record(self, trial: Trial) -> None:
        if request := self._asked.pop((trial.case, trial.repeat), None):
            self._record_figures(trial)
            self._gate.record(request, trial.outcome)
