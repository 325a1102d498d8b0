"""This module lists the report's cases, the worst first, and groups its failures by cause."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import Spend
from lukre_lab.results.trial import UNCHECKED, Opinion, Trial
from lukre_lab.suite.case import Case
from lukre_lab.verdict.comparison import Comparison
from lukre_lab.verdict.statistics import percentile
from lukre_lab.verdict.summary import Summary, cause_of, reason_of

STATES = ("fail", "flaky", "error", UNCHECKED, "not run", "pass")


@dataclass(frozen=True)
class CaseEntry:
    """This is one case in the report, with its trials and its change from the baseline."""

    case: Case
    trials: list[Trial]  # retries last
    repeats: int  # the trials that it was to have
    change: str  # "broken", "fixed" or nothing
    baseline_trial: Trial | None  # one that went the other way

    @property
    def counted(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.retry]

    @property
    def passes(self) -> int:
        return sum(trial.outcome == "pass" for trial in self.counted)

    @property
    def state(self) -> str:
        outcomes = {trial.label for trial in self.counted}
        if UNCHECKED in outcomes:
            return UNCHECKED
        if "fail" in outcomes:
            return "flaky" if "pass" in outcomes else "fail"
        return "error" if "error" in outcomes else "pass" if len(self.counted) >= self.repeats else "not run"

    @property
    def telling_trial(self) -> Trial | None:
        """The one to show first."""
        order = ("pass", "fail", "error") if self.change == "fixed" else ("fail", "error", "pass")
        return min(self.trials, key=lambda trial: (trial.retry, order.index(trial.outcome)), default=None)

    @property
    def causes(self) -> list[str]:
        return list(dict.fromkeys(cause_of(t) for t in self.counted if t.label not in ("pass", UNCHECKED)))

    @property
    def wait(self) -> float | None:
        timed = (trial for trial in self.counted if not trial.error and not trial.replayed)
        return percentile([turn.wait_seconds for trial in timed for turn in trial.transcript.turns], 0.5)

    @property
    def spend(self) -> Spend:
        return Spend.of(call for trial in self.counted for call in trial.transcript.model_calls)

    @property
    def objections(self) -> list[tuple[Trial, Opinion]]:
        return [(trial, opinion) for trial in self.counted for opinion in trial.opinions if opinion.outcome == "fail"]

    @property
    def labels(self) -> str:
        return " ".join([self.case.id, self.case.journey, *self.case.tags, *self.causes])

    @property
    def lines(self) -> str:
        """What a search reads and shows: the messages, the replies and the judges' objections, one a line."""
        turns = [turn for trial in self.trials for turn in trial.transcript.turns]
        lines = [
            *(turn.say for turn in self.case.turns),
            *(turn.said for turn in turns),
            *(f"↩ {text}" for turn in turns for text in (turn.reply, *turn.notices) if text),
            *(f"{opinion.judge} objects: {opinion.reason}" for _, opinion in self.objections),
        ]
        return "\n".join(dict.fromkeys(" ".join(line.split()) for line in lines))


class Failure(NamedTuple):
    """This is one failure in the report's list by cause: the case, what the member said and the reason."""

    case: str
    said: str
    reason: str


def case_entries(stored: StoredRun, baseline: StoredRun | None, comparison: Comparison | None) -> dict[str, CaseEntry]:
    trials, earlier = _by_case(stored.trials), _by_case(baseline.trials if baseline else [])
    changes = {}
    if comparison:
        changes = {pair.case: "broken" for pair in comparison.broken} | {p.case: "fixed" for p in comparison.fixed}
    entries = []
    for name, case in stored.cases.items():
        change = changes.get(name, "")
        contrast = {"broken": "pass", "fixed": "fail"}.get(change)
        candidates = (trial for trial in earlier[name] if trial.outcome == contrast)
        shown = max(candidates, key=lambda trial: len(trial.transcript.turns), default=None)
        entries.append(CaseEntry(case, trials[name], stored.run.options.repeat, change, shown))
    entries.sort(key=lambda entry: (entry.change != "broken", STATES.index(entry.state), entry.case.id))
    return {entry.case.id: entry for entry in entries}


def failure_groups(summary: Summary, entries: dict[str, CaseEntry]) -> dict[str, list[Failure]]:
    return {cause: [_failure(entries[case], cause) for case in cases] for cause, cases in summary.causes.items()}


def _failure(entry: CaseEntry, cause: str) -> Failure:
    trial = next(trial for trial in entry.counted if trial.outcome != "pass" and cause_of(trial) == cause)
    turn = fault.turn if (fault := trial.root_fault) else max(len(trial.transcript.turns) - 1, 0)
    said = trial.transcript.turns[turn].message if trial.transcript.turns else entry.case.turns[0].say
    return Failure(entry.case.id, said, reason_of(trial).partition("\n")[0])


def objections(entries: dict[str, CaseEntry]) -> dict[str, list[Failure]]:
    """By judge: each reply that it failed, with its reason."""
    by_judge: dict[str, dict[Failure, None]] = defaultdict(dict)
    for name, entry in entries.items():
        for trial, opinion in entry.objections:
            by_judge[opinion.judge][Failure(name, trial.transcript.turns[opinion.turn].reply, opinion.reason)] = None
    return {judge: list(failures) for judge, failures in sorted(by_judge.items())}


def _by_case(trials: list[Trial]) -> defaultdict[str, list[Trial]]:
    by_case = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: (trial.retry, trial.repeat)):
        by_case[trial.case].append(trial)
    return by_case
