"""This module sums a run up in figures. The gate's retries never enter them, and an error counts as not passing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean

from lukre_lab.common.text import counted
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import Spend
from lukre_lab.results.trial import JudgeRecord, Trial
from lukre_lab.verdict.statistics import Estimate, Tally, pass_hat_k, pass_rate, percentile

NOT_MEASURED = "could not be measured"
LARGEST_K = 10
RELIABLE_SHARE = 0.9


@dataclass(frozen=True)
class JudgeScore:
    """This counts one judge's opinions in a run."""

    record: JudgeRecord
    outcomes: dict[str, int]  # replies by pass, fail, error and missing


@dataclass(frozen=True)
class Summary:
    """A summary is a run in figures: its counts, pass rates, waits and costs."""

    trials: int
    passed: int
    failed: int
    errors: int
    retries: int
    replayed: int
    missing: int  # trials that the run was to make and does not hold
    not_run: list[str]  # cases with no trial, which the rates leave out
    rate: Estimate
    by_journey: dict[str, Estimate]
    by_grader: dict[str, Estimate]
    pass_hat_k: dict[int, float]  # for each k above 1 that every case has the trials for
    flaky: dict[str, Tally]
    causes: dict[str, list[str]]  # the root fault's cause -> cases, the commonest first
    wait_p50: float | None  # seconds a turn, without replayed or unmeasured trials
    wait_p95: float | None
    agent_spend: Spend  # of these trials alone; the run's `spend` also has judges, retries and lost calls
    cost_per_trial: Decimal | None  # of the measured ones; None when unpriced, or when any was replayed and so free
    judges: dict[str, JudgeScore]
    claims: dict[str, int]  # by status
    jobs: int  # turns of cases that were played in measured trials
    messages: int  # that members sent for those
    asked_first: int  # jobs that took more than one


def summarize(stored: StoredRun) -> Summary:
    trials = [trial for trial in stored.trials if not trial.retry]
    outcomes = Counter(trial.outcome for trial in trials)
    by_case = tally((trial.case, trial.outcome == "pass") for trial in trials)
    by_journey = defaultdict(list)
    for case, counts in by_case.items():
        by_journey[stored.cases[case].journey].append(counts.share)
    graders = dict.fromkeys(verdict.grader for trial in trials for verdict in trial.verdicts)
    fewest = min((counts.trials for counts in by_case.values()), default=0)
    timed = [trial for trial in trials if not trial.error and not trial.replayed]
    waits = [turn.wait_seconds for trial in timed for turn in trial.transcript.turns]
    measured_trials = [trial for trial in trials if trial.outcome != "error"]
    paid = Spend.of(call for trial in measured_trials for call in trial.transcript.model_calls)
    replayed = sum(trial.replayed for trial in trials)
    made = Counter(case for case, _ in {(trial.case, trial.repeat) for trial in trials})
    jobs = [len(exchange) for trial in measured_trials for exchange in trial.transcript.exchanges]
    return Summary(
        jobs=len(jobs),
        messages=sum(jobs),
        asked_first=sum(messages > 1 for messages in jobs),
        trials=len(trials),
        passed=outcomes["pass"],
        failed=outcomes["fail"],
        errors=outcomes["error"],
        retries=len(stored.trials) - len(trials),
        replayed=replayed,
        missing=sum(max(stored.run.options.repeat - made[case], 0) for case in stored.cases),
        not_run=[case for case in stored.cases if case not in by_case],
        rate=pass_rate([counts.share for counts in by_case.values()]),
        by_journey={journey: pass_rate(shares) for journey, shares in sorted(by_journey.items())},
        by_grader={grader: _grader_rate(trials, grader) for grader in graders},
        pass_hat_k={
            k: fmean(pass_hat_k(*counts, k) for counts in by_case.values())
            for k in range(2, min(fewest, LARGEST_K) + 1)
        },
        flaky={case: counts for case, counts in measured(trials).items() if 0 < counts.passes < counts.trials},
        causes=_causes(trials),
        wait_p50=percentile(waits, 0.5),
        wait_p95=percentile(waits, 0.95),
        agent_spend=Spend.of(call for trial in trials for call in trial.transcript.model_calls),
        cost_per_trial=paid.cost.total / len(measured_trials)
        if paid.calls and not paid.unpriced_calls and not replayed
        else None,
        claims=dict(Counter(c.status for trial in trials for verdict in trial.verdicts for c in verdict.claims)),
        judges={
            name: JudgeScore(record, dict(Counter(word for trial in trials for word in trial.rulings(name))))
            for name, record in stored.run.judges.items()
        },
    )


def gaps(stored: StoredRun, summary: Summary) -> list[str]:
    """Each way in which the run's evidence is incomplete, as a clause."""
    run, planned = stored.run, summary.trials + summary.missing
    why = "it was interrupted" if run.status == "interrupted" else "it is still running, or was killed"
    found = {
        f"the run did not finish: {run.stopped_because or why}": run.status != "finished",
        f"{summary.errors:,} of {counted(planned, 'trial')} could not be measured": summary.errors,
        f"{summary.missing:,} of {counted(planned, 'trial')} not run": summary.missing,
        "the run holds no case": not stored.cases,
    }
    return [gap for gap, applies in found.items() if applies]


def reliable_cases(stored: StoredRun) -> list[str]:
    """Of a baseline, these are the ones that were reliable when it was saved, however it was graded since."""
    if stored.run.reliable is not None:
        return stored.run.reliable
    return [case for case, counts in measured(stored.trials).items() if counts.share >= RELIABLE_SHARE]


def tally(results: Iterable[tuple[str, bool]]) -> dict[str, Tally]:
    by_case = defaultdict(list)
    for case, passed in results:
        by_case[case].append(passed)
    return {case: Tally(sum(passes), len(passes)) for case, passes in sorted(by_case.items())}


def measured(trials: Iterable[Trial]) -> dict[str, Tally]:
    """By case, without errors and retries."""
    return tally((t.case, t.outcome == "pass") for t in trials if t.outcome != "error" and not t.retry)


def cause_of(trial: Trial) -> str:
    return NOT_MEASURED if trial.outcome == "error" or not (fault := trial.root_fault) else fault.cause or fault.grader


def reason_of(trial: Trial) -> str:
    return trial.error or (fault.reason if (fault := trial.root_fault) else "no grader gave a verdict")


def _grader_rate(trials: Sequence[Trial], grader: str) -> Estimate:
    def passes(trial: Trial) -> bool:
        return {verdict.outcome for verdict in trial.verdicts if verdict.grader == grader} == {"pass"}

    return pass_rate([counts.share for counts in tally((trial.case, passes(trial)) for trial in trials).values()])


def _causes(trials: Sequence[Trial]) -> dict[str, list[str]]:
    cases = defaultdict(set)
    for trial in trials:
        if trial.outcome != "pass":
            cases[cause_of(trial)].add(trial.case)
    return {cause: sorted(cases[cause]) for cause in sorted(cases, key=lambda cause: (-len(cases[cause]), cause))}
