"""Grades stored transcripts again, in memory, with no stack and no call to the agent."""

from collections.abc import Iterable
from dataclasses import replace

from lukre_lab.grading.grade import grade
from lukre_lab.grading.loading import Graders
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.run import Run
from lukre_lab.results.safe_settings import safe_config
from lukre_lab.results.trial import Trial, mark_retries, outcome_of
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config
from lukre_lab.workflows.provenance import cases_hash


def regraded(stored: StoredRun, current: Iterable[Case], config: Config, graders: Graders) -> StoredRun:
    """A case's new expectations apply only while its conversation is the one that was played."""
    cases = dict(stored.cases)
    for case in current:
        if case.id in cases and case.status != "draft" and case.conversation_hash == cases[case.id].conversation_hash:
            cases[case.id] = case
    run = stored.run.model_copy(deep=True)
    run.config = safe_config(config)
    run.hashes.cases, run.hashes.graders = cases_hash(list(cases.values())), graders.hash
    trials = [graded(trial, cases[trial.case], config, graders, run) for trial in stored.trials]
    mark_retries(trials, run.options.repeat)
    return replace(stored, run=run, cases=cases, trials=trials)


def graded(trial: Trial, case: Case, config: Config, graders: Graders, run: Run) -> Trial:
    instructions = run.profile.get("SOUL.md", "")
    verdicts = [] if trial.error else grade(case, trial.transcript, config, graders.extra, instructions)
    return trial.model_copy(update={"verdicts": verdicts, "outcome": outcome_of(verdicts)})
