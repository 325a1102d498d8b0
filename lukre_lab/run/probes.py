"""A probe is a small run of some cases on a variant of the agent. `lab blame` and `lab trim` are made of probes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from lukre_lab.common.pricing import Usage, format_dollars
from lukre_lab.common.text import counted
from lukre_lab.errors import LabError
from lukre_lab.grading.graders import Graders, load_graders
from lukre_lab.models.catalog import LOCAL, Models
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.progress import Progress
from lukre_lab.results.blame import Forecast
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.record import RunOptions, RunRecord, Spend
from lukre_lab.results.trial import Outcome, Trial
from lukre_lab.run.pool import Subject
from lukre_lab.run.runner import Runner
from lukre_lab.suite.case import Case, cases_hash
from lukre_lab.suite.digest import digest
from lukre_lab.suite.service_code import code_hashes
from lukre_lab.suite.workspace import Workspace

ATTEMPTS = 3  # at a probe whose trials end in errors
TOKENS_A_CALL, CALLS_A_TURN, OUTPUT_TOKENS = 5000, 2, 100  # for a forecast with no run to go by


class Unfinished(LabError):
    """A probe could not be finished, so the search stops. What was measured is stored."""


@dataclass
class Bench:
    """A bench is the agent as it is today, with all that is needed to run variants of it."""

    workspace: Workspace
    subject_of: Callable[[Any], Subject]  # takes another profile, or None for the workspace's own
    models: Models
    options: RunOptions
    cases: list[Case]
    progress: Progress

    @cached_property
    def endpoint(self) -> Endpoint:
        return self.models.prepare(self.options.model or self.workspace.config.model or LOCAL, self.options.base_url)

    @cached_property
    def graders(self) -> Graders:
        return load_graders(self.workspace)

    @cached_property
    def agent_hash(self) -> str:
        return self.subject_of(None).agent.hash

    @property
    def cap(self) -> Decimal:
        return self.options.max_cost or self.workspace.config.limits.max_cost

    def identity(self, *more: object) -> str:
        """Stored probes are used again only while this is the same."""
        settings = [self.endpoint.label, self.options.member_model, code_hashes(self.workspace), self.graders.hash]
        return digest([self.agent_hash, cases_hash(self.cases), settings, more])[:12]

    def ran(self, run: RunRecord) -> bool:
        """Tells whether a run was of today's profile, model and service."""
        code = code_hashes(self.workspace)
        return (run.hashes.profile, run.model, run.service_code or code) == (self.agent_hash, self.endpoint.label, code)

    def forecast(self, trials: int, like: Iterable[Trial]) -> Forecast:
        """Tells the user, before anything is spent."""
        usages = [[call.usage for call in trial.transcript.model_calls] for trial in like]
        if not any(usage.total for calls in usages for usage in calls):
            guess = Usage(fresh_input=TOKENS_A_CALL, output=OUTPUT_TOKENS)
            usages = [[guess] * CALLS_A_TURN * len(case.turns) for case in self.cases]
        calls, share = [usage for calls in usages for usage in calls], Decimal(trials) / len(usages)
        # Each variant begins with a cold cache.
        costs = [self.endpoint.cost_of(Usage(fresh_input=usage.input, output=usage.output)) for usage in calls]
        dollars = round(sum(cost.total for cost in costs if cost) * share, 6) if all(costs) else None
        forecast = Forecast(trials=trials, tokens=int(sum(usage.total for usage in calls) * share), dollars=dollars)
        self.progress.note(f"Estimate: {described(forecast)}. The cap is {format_dollars(self.cap)}.")
        return forecast


def described(forecast: Forecast) -> str:
    cost = "at no known price" if forecast.dollars is None else f"or {format_dollars(forecast.dollars)} with no cache"
    return f"about {counted(forecast.trials, 'trial')} and {counted(forecast.tokens, 'token')}, {cost}"


class _Quiet(Progress):
    """This passes on a probe's steps, but not that its stack starts."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    @property
    def stop_requested(self) -> bool:  # type: ignore[override]
        return self._progress.stop_requested

    def note(self, text: str) -> None:
        if text.startswith("Installing"):
            self._progress.note(text)

    def step(self, outcome: Outcome, spend: Spend | None = None) -> None:
        self._progress.step(outcome, spend)


class Probes:
    """This makes probes under one spend cap. A search asks for the same ones each time, so stored ones resume it."""

    def __init__(self, bench: Bench, *, may_lack_tools: bool = False) -> None:
        """A variant may always lack a tool that a case names. `may_lack_tools` lets today's profile lack one too."""
        self._bench, self._made, self._may_lack_tools = bench, 0, may_lack_tools
        self.spend, self.trials = Spend(), 0

    def trials_of(
        self, folder: Path, doing: str, variant: object, profile: object, names: Sequence[str], **options: Any
    ) -> list[Trial]:
        """`variant` tells this profile from the search's others, and `options` are those of a run."""
        self._made += 1
        place = folder / f"{self._made:03}-{digest([variant, sorted(names), options['repeat']])[:8]}"
        return self.run(place, doing, profile, names, **options).trials

    def run(self, folder: Path, doing: str, profile: object, names: Sequence[str], **changes: Any) -> StoredRun:
        """Returns the run in that folder, once it has made what was lacking. Raises Unfinished."""
        bench, wanted = self._bench, set(names)
        options, cases = bench.options.model_copy(update=changes), [case for case in bench.cases if case.id in wanted]
        stored = RunFolder(folder).load() if RunFolder(folder).run_file.is_file() else None
        try:
            for _ in range(ATTEMPTS):
                if stored and _is_whole(stored):
                    break
                runner = Runner(bench.subject_of(profile), bench.models, options, cases, _Quiet(bench.progress))
                runner.spent_before, runner.may_lack_tools = self.spend, self._may_lack_tools or profile is not None
                bench.progress.working(doing, len(cases) * options.repeat)
                stored = runner.resume(stored.folder, bench.cap) if stored else runner.begin(folder, bench.cap)
                if stored.run.status == "interrupted":
                    raise KeyboardInterrupt
                if stored.run.status == "stopped":
                    raise Unfinished(str(stored.run.stopped_because))
        finally:
            if stored:
                self.spend, self.trials = self.spend + stored.run.spend, self.trials + len(stored.trials)
        assert stored
        if not _is_whole(stored):
            trial = next(trial for trial in stored.trials if trial.outcome == "error")
            raise Unfinished(f"{trial.case} could not be measured: {trial.error or trial.faults[0].reason}")
        return stored


def _is_whole(stored: StoredRun) -> bool:
    return stored.run.status == "finished" and not any(t.outcome == "error" and not t.retry for t in stored.trials)
