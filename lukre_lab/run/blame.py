"""`lab blame` tries some of the edits since the baseline at a time, until it has those that break cases."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from math import ceil, log2
from typing import Protocol

from lukre_lab.common.text import counted, listed
from lukre_lab.errors import InputError, RunFolderError
from lukre_lab.models.catalog import LOCAL
from lukre_lab.report.files import remember_pairing, write_reports
from lukre_lab.results.blame import Blame, BlameAnswer, Culprit, Edit
from lukre_lab.results.blobs import replace_file
from lukre_lab.results.folder import BLAME_FILE, PROBES, StoredRun, keep_out_of_git
from lukre_lab.results.record import new_run_id
from lukre_lab.run.options import taking_the_model_of
from lukre_lab.run.probes import Bench, Probes, Unfinished, described
from lukre_lab.verdict.baseline import aligned, regraded
from lukre_lab.verdict.blame import LEAST_SHARE, Findings, find_causes, suspects
from lukre_lab.verdict.comparison import what_changed
from lukre_lab.verdict.search import Edits
from lukre_lab.verdict.statistics import Tally
from lukre_lab.verdict.stored_runs import RUNS_LOOKED_AT, StoredRuns
from lukre_lab.verdict.summary import measured, tally

TRIALS_A_SUSPECT, TRIALS_A_HALVING, TRIALS_TO_CONFIRM = 7, 4, 14
DONE = "done"  # marks a search that gave its answer, so that the next one uses fresh trials


class ProfileEdits(Protocol):
    """These are the edits to the agent's profile."""

    edits: list[Edit]

    def profile(self, chosen: Collection[int]) -> object: ...


class Blaming:
    """This is one use of `lab blame`."""

    def __init__(self, bench: Bench, baseline: StoredRun, changes: ProfileEdits | None, runs: StoredRuns) -> None:
        self._bench, self._changes, self._runs, self._probes = bench, changes, runs, Probes(bench, may_lack_tools=True)
        self._stored_baseline, self._baseline = baseline, aligned(baseline, bench.cases, bench.graders, baseline.cases)
        self._before, old_cases = measured(self._baseline.trials), self._baseline.cases
        self._paired = [
            case.id
            for case in bench.cases
            if case.id in self._before and case.definition_hash == old_cases[case.id].definition_hash
        ]
        if not self._paired:
            raise InputError(f"None of these cases was measured in run {baseline.run.id} as it is written today.")
        if all(self._before[case].share < LEAST_SHARE for case in self._paired):
            raise InputError(f"These cases mostly failed in run {baseline.run.id} too, so none can have broken since.")
        self._edits = list(changes.edits) if changes else []
        self._old_model: dict[str, str | None] = {}
        if baseline.run.model != bench.endpoint.label:
            self._edits.append(Edit(file="model", diff=f"-{baseline.run.model}\n+{bench.endpoint.label}"))
            old = taking_the_model_of(bench.options, baseline.run)
            address = (
                None if baseline.run.model.startswith(f"{LOCAL}:") else baseline.run.options.base_url or old.base_url
            )
            self._old_model = {"model": old.model or LOCAL, "base_url": address}
            bench.models.prepare(old.model or LOCAL, address)  # a missing key is named before anything is spent

    def answer(self, shown: StoredRun | None, *, only_estimate: bool = False) -> Blame:
        """`shown` is the run in which cases failed. By default it is the latest that fits, or a new one."""
        if shown and not self._bench.ran(shown.run):
            raise RunFolderError(
                f"Run {shown.run.id} was not made with today's profile, model and service. Leave out --run."
            )
        shown = shown or next(self._runs_that_fit(), None)
        after, unseen = self._seen_in(shown)
        failing = len(suspects(self._before, after)) + len(unseen) // 30 + bool(unseen)
        search = TRIALS_TO_CONFIRM + TRIALS_A_HALVING * ceil(log2(len(self._edits) or 1))
        trials = len(unseen if shown else self._paired) + failing * TRIALS_A_SUSPECT + search * min(failing, 2)
        forecast = self._bench.forecast(trials, (shown or self._baseline).trials)
        blame = Blame(
            answer="estimate",
            headline=f"With {counted(len(self._edits), 'edit')}, it would take {described(forecast)}",
            edits=len(self._edits),
            baseline=self._baseline.run.id,
            estimate=forecast,
        )
        if not only_estimate:
            self._search(blame, shown)
        blame.trials, blame.spend = self._probes.trials, self._probes.spend
        if blame.run:
            self._publish(blame)
        return blame

    def _runs_that_fit(self) -> Iterator[StoredRun]:
        """One in which nothing broke is passed over, since a provider may have drifted after it."""
        for folder in reversed(self._runs.all()[-RUNS_LOOKED_AT:]):
            with suppress(RunFolderError):
                run = folder.read_run()
                is_comparable = run.id != self._baseline.run.id and not (run.options.shard or run.options.replay)
                if is_comparable and run.started_at > self._baseline.run.started_at and self._bench.ran(run):
                    after, unseen = self._seen_in(stored := folder.load())
                    if suspects(self._before, after) or (unseen and run.status != "finished"):
                        yield stored

    def _seen_in(self, shown: StoredRun | None) -> tuple[dict[str, Tally], list[str]]:
        """Returns how the cases did in it, and those that could have broken and that it did not reach."""
        after: dict[str, Tally] = {}
        wanted = self._paired
        if shown:
            today = {case.id: case.definition_hash for case in self._bench.cases}
            shown = regraded(shown, self._bench.cases, self._bench.graders)
            same = {name for name, case in shown.cases.items() if case.definition_hash == today.get(name)}
            trials = (t for t in shown.trials if t.outcome != "error" and t.case in same and t.case in self._before)
            after = tally((trial.case, trial.outcome == "pass") for trial in trials)
            wanted = [name for name in wanted if name in shown.cases or self._bench.options.narrowed]
        after = {name: after[name] for name in wanted if name in after}
        return after, [name for name in wanted if name not in after and self._before[name].share >= LEAST_SHARE]

    def _search(self, blame: Blame, shown: StoredRun | None) -> None:
        bench, probes, everything = self._bench, self._probes, frozenset(range(len(self._edits)))
        try:
            if not shown:
                folder = bench.workspace.reports / new_run_id(datetime.now(UTC))
                doing = f"Running {counted(len(self._paired), 'case')} once, to see which fail"
                shown = probes.run(folder, doing, None, self._paired, repeat=1)
            blame.run = shown.folder.path
            self._folder = shown.folder.path / PROBES / bench.identity(self._baseline.run.id)
            keep_out_of_git(shown.folder.path, [BLAME_FILE, PROBES])
            if (self._folder / DONE).exists():
                shutil.rmtree(self._folder)
            after, unseen = self._seen_in(shown)
            after |= self._probe(everything, unseen, 1) if unseen else {}
            self._describe(blame, find_causes(self._probe, len(self._edits), self._before, after), shown)
            if self._folder.exists():
                (self._folder / DONE).touch()
        except Unfinished as reason:
            blame.answer, blame.headline = "incomplete", f"Incomplete: {reason}"
        except KeyboardInterrupt:
            blame.answer, blame.headline, bench.progress.stop_requested = "interrupted", "Interrupted", False

    def _probe(self, edits: Edits, cases: Sequence[str], repeat: int) -> dict[str, Tally]:
        doing = f"Trying {len(edits)} of {counted(len(self._edits), 'edit')} on {counted(len(cases), 'case')}"
        profile = self._changes.profile(edits) if self._changes else None
        model = {} if len(self._edits) - 1 in edits else self._old_model
        return measured(
            self._probes.trials_of(self._folder, doing, sorted(edits), profile, cases, repeat=repeat, **model)
        )

    def _describe(self, blame: Blame, found: Findings, shown: StoredRun) -> None:
        blame.culprits = [
            Culprit(
                **vars(self._edits[edit]), cases=sorted(c.cases), cause=number, alone=c.alone, taken_out=c.taken_out
            )
            for number, c in enumerate(found.causes, 1)
            for edit in sorted(c.edits)
        ]
        blame.unexplained, blame.flaky, blame.unclear = map(sorted, (found.unexplained, found.flaky, found.unclear))
        blame.answer, blame.headline = _conclusion(found, len(self._edits))
        if found.unexplained:
            others = [
                change.what
                for change in what_changed(self._baseline.run, shown.run)
                if not change.what.startswith("profile/") and change.what != "model"
            ]
            why = f"What else changed: {listed(others)}." if others else "The lab sees no other change."
            blame.notes.append(
                f"Failing today with the baseline's profile and model too: {listed(blame.unexplained)}. {why} "
                "A changed service or plugin, a setting that runs do not store, a drifting provider or a lucky "
                "baseline can do this."
            )
        if found.unclear:
            blame.notes.append(f"Too erratic for any edit to be confirmed: {listed(blame.unclear)}.")
        if found.flaky:
            blame.notes.append(f"Failed, but not shown to fail more often than before: {listed(blame.flaky)}.")
        if edited := [case.id for case in self._bench.cases if case.id not in self._paired]:
            blame.notes.append(f"Left out, since the baseline did not measure them as they are now: {listed(edited)}.")

    def _publish(self, blame: Blame) -> None:
        """Puts the answer in the run's report and in its summary for a pull request."""
        stored = self._runs.open(blame.run)
        replace_file(stored.folder.path / BLAME_FILE, [blame.model_dump_json(indent=2, exclude={"run"}).encode()])
        remember_pairing(stored, self._runs.pair(self._stored_baseline, stored))
        write_reports(stored, self._runs.remembered_pairing(stored), self._runs)


def _conclusion(found: Findings, edits: int) -> tuple[BlameAnswer, str]:
    if found.causes:
        guilty, cases = {e for c in found.causes for e in c.edits}, {n for c in found.causes for n in c.cases}
        return "found", f"{len(guilty)} of {counted(edits, 'edit')} broke {counted(len(cases), 'case')}"
    if found.unexplained:
        return "no edit explains it", f"No edit explains why {counted(len(found.unexplained), 'case')} broke"
    if found.unclear:
        return "unclear", f"Unclear: {counted(len(found.unclear), 'case')} got worse, but no edit could be confirmed"
    return "nothing broke", "No case is shown to have broken since the baseline"
