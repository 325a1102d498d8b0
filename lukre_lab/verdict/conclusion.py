"""A run has one conclusion. The exit code, the terminal, JSON, Markdown, JUnit, the report and Langfuse all show it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from lukre_lab.common.text import counted, listed
from lukre_lab.errors import InputError
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import GateResult, PushResult
from lukre_lab.results.trial import Trial
from lukre_lab.suite.case import Case
from lukre_lab.verdict.comparison import Comparison, Pairing
from lukre_lab.verdict.summary import Summary, gaps, measured, summarize, tally
from lukre_lab.verdict.wording import percent, sentence

Status = Literal["ok", "gate broken", "incomplete", "interrupted"]

EXIT_CODES: dict[Status, int] = {"ok": 0, "gate broken": 1, "incomplete": 3, "interrupted": 130}
MEASURED = "measured"  # the answer of a complete run that is compared with nothing
TITLES = {
    "regressed": "Worse than the baseline",
    "worse": "Worse than the baseline",
    "improved": "Better than the baseline",
    "better": "Better than the baseline",
    "held": "No regression shown",
    "no difference shown": "No difference shown",
    "inconclusive": "Inconclusive",
    "nothing to compare": "Nothing to compare",
    "incomplete": "Incomplete",
}
REGRESSIONS = {
    "pass rate": TITLES["regressed"],
    "cost": "Worse than the baseline in cost",
    "wait": "Worse than the baseline in the members' wait",
    "judges": "Worse than the baseline in a judge's opinion",
}


@dataclass(frozen=True)
class Conclusion:
    """The conclusion is a run's overall result, which sets the headline and the exit code."""

    status: Status
    answer: str  # a key of TITLES, "gate broken" or MEASURED
    title: str  # in the lab's words alone
    named: dict[str, list[str]]  # what the headline says of some cases -> those cases
    reasons: list[str]  # why the status is not "ok"
    notes: list[str]  # what else a reader must know
    headline: str = field(init=False)
    exit_code: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "headline", self.title + self.naming())
        object.__setattr__(self, "exit_code", EXIT_CODES[self.status])

    @property
    def tone(self) -> Literal["pass", "fail", "error", ""]:
        """Only "pass" is green."""
        if self.status != "ok":
            return "fail" if self.status == "gate broken" else "error"
        return "fail" if self.answer == "worse" else "pass" if self.answer in ("improved", "better") else ""

    def naming(self, quote: Callable[[str], str] = str) -> str:
        return "".join(f"; {what}: {listed([quote(case) for case in cases], 3)}" for what, cases in self.named.items())

    def after_answer(self, quote: Callable[[str], str] = str) -> str:
        """The headline as it goes on after the answer's own word."""
        if self.title.lower().startswith(self.answer):
            return self.title[len(self.answer) :] + self.naming(quote)
        return f": {self.title[0].lower()}{self.title[1:]}{self.naming(quote)}"


class _Finding(NamedTuple):
    answer: str
    title: str
    reason: str


def conclude(
    stored: StoredRun, summary: Summary, comparison: Comparison | None = None, others: Mapping[str, Conclusion] = {}
) -> Conclusion:
    """`others` are the conclusions of other models' runs, where one report covers them all."""
    run, gate = stored.run, stored.run.gate
    beside = comparison if comparison and not (gate and gate.baseline == comparison.before_id) else None
    broken, lacking = list(_broken(stored, summary, beside)), list(_lacking(stored, summary, beside))
    for model, other in others.items():
        if other.status != "ok":
            answer, findings = ("gate broken", broken) if other.status == "gate broken" else ("incomplete", lacking)
            findings.append(_Finding(answer, f"{answer.capitalize()} on another model", f"{model}: {other.headline}"))
    status: Status = "gate broken" if broken else "incomplete" if lacking else "ok"
    if broken or lacking:
        answer, title, _ = (broken or lacking)[0]
    else:
        answer = beside.answer if beside else gate.answer if gate else MEASURED
        title = TITLES.get(answer) or _cases_passed(stored, summary)
    return Conclusion(
        status="interrupted" if run.status == "interrupted" else status,
        answer=answer,
        title=title,
        named=_named(beside or gate),
        reasons=[finding.reason for finding in (*broken, *lacking)],
        notes=list(_notes(stored, summary, comparison)),
    )


def _broken(stored: StoredRun, summary: Summary, beside: Comparison | None) -> Iterator[_Finding]:
    run, gate = stored.run, stored.run.gate
    for write in run.foreign_writes:
        other = f"another {run.config.tenant_noun}"
        yield _Finding("gate broken", f"Wrote to {other}", f"Write to {other}: {write}")
    if gate and gate.answer == "regressed" and beside:
        title = f"Gate broken; beside this other run: {beside.answer}"
        yield _Finding("gate broken", title, f"It regressed against run {gate.baseline}. {gate.reason}")
    elif gate and gate.answer == "regressed":
        yield _Finding("regressed", REGRESSIONS[gate.regressed_in], gate.reason)
    if (least := run.options.fail_under) is not None and _best_possible_rate(stored) < least - 1e-9:
        floor = f"{least * 100:g}%"
        reason = f"The pass rate, {percent(summary.rate.value)}, is under {floor} (--fail-under)."
        yield _Finding("gate broken", f"The pass rate is under {floor}", reason)


def _lacking(stored: StoredRun, summary: Summary, beside: Comparison | None) -> Iterator[_Finding]:
    run, gate = stored.run, stored.run.gate
    if missing := gaps(stored, summary):
        unmeasured, planned = summary.errors + summary.missing, summary.trials + summary.missing
        how = f"{unmeasured:,} of {counted(planned, 'trial')} not measured" if unmeasured else "the run did not finish"
        if gate and gate.stopped_early:
            missing.insert(0, "stopped early, once the regression was certain, so the figures overstate the drop")
        yield from (_Finding("incomplete", f"Incomplete: {how}", sentence(gap)) for gap in missing)
    if run.options.baseline and not gate:
        yield _Finding("incomplete", "Incomplete: the gate gave no answer", "The run was to be gated, and was not.")
    if gate and gate.answer == "inconclusive":
        against = f"Against run {gate.baseline}, the gate was inconclusive. " if beside else ""
        yield _Finding("inconclusive", TITLES["inconclusive"], against + gate.reason)
    if not beside:
        return
    for gap in beside.gaps:
        yield _Finding(
            "incomplete", "Incomplete: the baseline was not fully measured", f"In run {beside.before_id}, {gap}."
        )
    if beside.answer == "incomplete" and not beside.gaps and not missing:
        yield _Finding("incomplete", TITLES["incomplete"], f"Today's graders could not grade all of run {run.id}.")
    elif beside.answer == "nothing to compare":
        yield _Finding(beside.answer, TITLES[beside.answer], "No case could be paired.")
    elif beside.answer == "inconclusive":
        reason = "Cases that passed were edited and now fail, and the edit keeps them from being paired."
        yield _Finding(beside.answer, TITLES[beside.answer], reason)


def _named(judged: Comparison | GateResult | None) -> dict[str, list[str]]:
    if judged is None:
        return {}
    edited = judged.edited_failing if isinstance(judged, Comparison) else []
    named = {"failing since an edit": edited, "new and failing": judged.new_failing, "deleted": judged.deleted}
    return {what: cases for what, cases in named.items() if cases}


def _notes(stored: StoredRun, summary: Summary, comparison: Comparison | None) -> Iterator[str]:
    run = stored.run
    if run.options.shard:
        yield "This is only shard {} of {}.".format(*run.options.shard)
    played = [trial.transcript for trial in stored.trials if not trial.error]
    if "hermes-agent" not in run.versions and played and not any(any(each.model_calls) for each in played):
        yield f"The agent made no model call through the relay, so this run says nothing about {run.model}."
    if run.ungraded_writes:
        yield (
            f"The service also wrote to {listed(run.ungraded_writes)}, which no grader read. "
            "In lab.toml, list each under [tables] to grade it, or in database.ignore."
        )
    for alteration in run.alterations:
        yield f"The model did not get the whole profile, which lab.toml accepts. {alteration}"
    if comparison and comparison.regraded:
        yield "The runs had different graders, so both were graded again, in memory, for the comparison."
    if comparison and comparison.renamed:
        yield f"Taken for cases of the baseline under a new id: {listed(comparison.renamed)}."
    outcomes = [score.outcomes for score in summary.judges.values()]
    if unjudged := sum(counts.get("error", 0) + counts.get("missing", 0) for counts in outcomes):
        causes = Counter(o.reason for trial in stored.trials for o in trial.opinions if o.outcome == "error")
        why = "".join(f" The commonest cause: {cause.rstrip('.')}." for cause, _ in causes.most_common(1))
        yield f"The judges did not give {counted(unjudged, 'opinion')}.{why} `lab run --resume` asks again."
    if lost := run.spend.unanswered_calls:
        yield f"The spend includes {counted(lost, 'attempt')} that broke off and may have been billed."


def _cases_passed(stored: StoredRun, summary: Summary) -> str:
    passed = sum(counts.share == 1 for counts in measured(stored.trials).values())
    every = " every trial" if summary.trials > summary.rate.cases else ""
    return f"{passed:,} of {counted(len(stored.cases), 'case')} passed{every}"


def _best_possible_rate(stored: StoredRun) -> float:
    """The pass rate if every error and every missing trial had passed."""
    failures = tally((trial.case, trial.outcome == "fail") for trial in stored.trials if not trial.retry)
    repeat = stored.run.options.repeat
    return 1 - fmean([failures[case].passes / repeat if case in failures else 0 for case in stored.cases] or [0])


@dataclass
class Run:
    """A run is a set of trials of one agent and one model, with all that was worked out from them."""

    stored: StoredRun = field(repr=False)
    summary: Summary = field(repr=False)
    conclusion: Conclusion = field(repr=False)
    comparison: Comparison | None = field(repr=False)  # with the baseline, if there is one
    baseline: StoredRun | None = field(repr=False)
    push: PushResult | None = None
    joint_report: Path | None = None  # where several models were run together

    def __repr__(self) -> str:
        return f"<Run {self.id} on {self.model}: {self.conclusion.headline}>"

    @property
    def id(self) -> str:
        return self.stored.run.id

    @property
    def model(self) -> str:
        return self.stored.run.model

    @property
    def folder(self) -> Path:
        return self.stored.folder.path

    @property
    def report(self) -> Path:
        return self.stored.folder.report_file

    @property
    def cases(self) -> dict[str, Case]:
        return self.stored.cases

    @property
    def trials(self) -> list[Trial]:
        """These are the trials that count, in the order of the cases. The gate's retries are left out."""
        order = {name: at for at, name in enumerate(self.cases)}
        return sorted((t for t in self.stored.trials if not t.retry), key=lambda t: (order[t.case], t.repeat))

    @property
    def pass_rate(self) -> float:
        """This is from 0 to 1. An error counts as not passing."""
        return self.summary.rate.value

    @property
    def answer(self) -> str:
        """This is the conclusion in a word or three, such as "worse", "held" or "incomplete"."""
        return self.conclusion.answer

    @property
    def exit_code(self) -> int:
        code = self.conclusion.exit_code
        return EXIT_CODES["incomplete"] if not code and self.push and self.push.status != "pushed" else code

    def trial(self, case: str, repeat: int | None = None) -> Trial:
        """With no repeat named, it returns the case's first trial that did not pass, or else its first."""
        trials = sorted((trial for trial in self.stored.trials if trial.case == case), key=lambda trial: trial.repeat)
        if not trials:
            near = get_close_matches(case, {trial.case for trial in self.stored.trials})
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise InputError(f"Run {self.id} has no trial of {case!r}.{hint}")
        if repeat is None:
            return next((trial for trial in trials if trial.outcome != "pass"), trials[0])
        for trial in trials:
            if trial.repeat == repeat:
                return trial
        raise InputError(f"{case} has no repeat {repeat}. It has {', '.join(str(trial.repeat) for trial in trials)}.")


def assess(stored: StoredRun, pairing: Pairing | None = None) -> Run:
    comparison = pairing.compare() if pairing else None
    summary = comparison.after if comparison and not comparison.regraded else summarize(stored)
    conclusion = conclude(stored, summary, comparison)
    return Run(stored, summary, conclusion, comparison, pairing.before if pairing else None)
