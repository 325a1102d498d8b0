"""`lab trim` takes every part out of the prompt, puts back those that cases need, and has the gate confirm the rest."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Protocol

import orjson

from lukre_lab.common.text import counted, fold, listed
from lukre_lab.common.tools import plain_tool_name
from lukre_lab.errors import InputError, RunFolderError
from lukre_lab.report.files import write_reports
from lukre_lab.results.blobs import replace_file
from lukre_lab.results.folder import PROBES, StoredRun, keep_out_of_git, reserve
from lukre_lab.results.record import RunRecord
from lukre_lab.results.trial import Trial
from lukre_lab.results.trimming import Fate, Part, Trimming
from lukre_lab.run.options import MAX_REPEATS, count
from lukre_lab.run.probes import Bench, Probes, Unfinished, described
from lukre_lab.suite.loading import tools_named_in
from lukre_lab.verdict.baseline import BASELINE_REPEATS, aligned
from lukre_lab.verdict.blame import LEAST_SHARE
from lukre_lab.verdict.search import Edits, Search
from lukre_lab.verdict.statistics import Tally
from lukre_lab.verdict.stored_runs import StoredRuns
from lukre_lab.verdict.summary import measured, tally
from lukre_lab.verdict.trim import Needed, parts_to_put_back
from lukre_lab.verdict.turn_costs import TurnCosts, difference

PROFILE, DIFF, RESULT = "profile", "profile.diff", "trim.json"
MOST_GATES = 4
SUITE_PASSES, TRIALS_A_PART = 4, 8  # for the forecast


class ProfileParts(Protocol):
    """These are the parts of the agent's prompt."""

    folder: Path
    parts: list[Part]
    tools: dict[int, tuple[str, ...]]

    def read(self, run: RunRecord) -> None: ...

    def may_list(self, words: str) -> bool: ...

    @property
    def never_empty(self) -> list[tuple[list[int], str]]: ...

    def profile(self, removed: Collection[int]) -> object: ...

    def write(self, removed: Collection[int], folder: Path) -> str: ...


class Trimmer:
    """This is one use of `lab trim`."""

    def __init__(self, bench: Bench, prompt: ProfileParts, out: Path, keep: Sequence[str], runs: StoredRuns) -> None:
        if out.resolve().is_relative_to(prompt.folder.resolve()):
            raise InputError(f"{out} is inside the profile, which `lab trim` never changes. Name another folder.")
        reserve(out, [PROFILE, DIFF])
        self._bench, self._prompt, self._parts, self._out = bench, prompt, prompt.parts, out
        self._keep, self._runs, self._probes = keep, runs, Probes(bench)
        for mark in keep:  # tools and skills are known only after a run, but most slips show now
            if not (any(_is_marked(part, mark) for part in self._parts) or prompt.may_list(mark)):
                raise _unknown_mark(mark)

    def answer(self, baseline: StoredRun | None, repeat: int | None, *, only_estimate: bool = False) -> Trimming:
        """`baseline` is a run of today's profile. Without one, a run of `repeat` trials a case is made."""
        bench, repeat = self._bench, count("--repeat", repeat, MAX_REPEATS) or BASELINE_REPEATS
        if baseline and not bench.ran(baseline.run):
            raise RunFolderError(
                f"Run {baseline.run.id} was not made with today's profile, model and service. Leave out --baseline."
            )
        trials = len(bench.cases) * (SUITE_PASSES + (0 if baseline else repeat)) + TRIALS_A_PART * len(self._parts)
        like = baseline or self._runs.latest_on(bench.endpoint.label)
        forecast = bench.forecast(trials, like.trials if like else ())
        result = Trimming(answer="estimate", headline=f"It would take {described(forecast)}", estimate=forecast)
        if only_estimate:
            return result
        self._folder = self._out / PROBES / bench.identity(baseline.run.id if baseline else repeat)
        self._out.mkdir(parents=True, exist_ok=True)
        keep_out_of_git(self._out, [PROBES, RESULT])
        try:
            names, doing = [case.id for case in bench.cases], "Running the cases on the whole profile"
            self._trim(result, baseline or self._probes.run(self._folder / "whole", doing, None, names, repeat=repeat))
        except Unfinished as reason:
            result.answer, result.headline = "incomplete", f"Incomplete: {reason}"
        except KeyboardInterrupt:
            result.answer, result.headline, bench.progress.stop_requested = "interrupted", "Interrupted", False
        result.trials, result.spend = self._probes.trials, self._probes.spend
        replace_file(self._out / RESULT, [result.model_dump_json(indent=2).encode()])
        return result

    def _trim(self, result: Trimming, whole: StoredRun) -> None:
        bench = self._bench
        self._whole = whole = aligned(whole, bench.cases, bench.graders, whole.cases)
        trials = [trial for trial in whole.trials if trial.case in {case.id for case in bench.cases}]
        self._before = measured(trials)
        passing = [case for case, tally in self._before.items() if tally.share >= LEAST_SHARE]
        if not passing:
            raise InputError("No case passes with the whole profile, so none could show that a part is needed.")
        if failing := sorted(self._before.keys() - set(passing)):
            result.notes.append(f"Left out, since they mostly fail with the whole profile: {listed(failing)}.")
        if unmeasured := [case.id for case in bench.cases if case.id not in self._before]:
            raise InputError(f"Run {whole.run.id} did not measure {listed(unmeasured)}. Leave out --baseline.")
        self._calls = _calls_by_case(trial for trial in trials if trial.outcome == "pass")
        # A failing case may simply give up sooner, which is no saving.
        self._costs = costs = TurnCosts((trial for trial in trials if trial.case in passing), bench.endpoint)
        self._passing = set(passing)
        self._price_and_mark(whole.run, trials)
        result.before, result.calls_before = costs.whole, costs.calls
        result.results, result.round_trips = costs.results(), costs.round_trips()
        self._by_outcome = Search(partial(self._probe, counts_calls=False), self._before)
        self._by_calls = Search(partial(self._probe, counts_calls=True), self._before)
        if self._removed:
            self._put_back(self._by_outcome, self._by_outcome.failing(self._removed, sorted(passing)), "needed")
        self._release_placeholders()
        self._confirm(result)
        result.parts = sorted(self._parts, key=lambda part: -part.tokens)

    @property
    def _removed(self) -> Edits:
        return frozenset(number for number, part in enumerate(self._parts) if part.fate == "removed")

    def _price_and_mark(self, run: RunRecord, trials: Sequence[Trial]) -> None:
        self._prompt.read(run)
        rest = len(run.prompt.encode()) + len(orjson.dumps(run.tools))
        rate = self._costs.tokens_a_byte(rest + sum(p.size for p in self._parts if p.kind not in ("tool", "skill")))
        for part in self._parts:
            part.tokens, part.price = part.size * rate, self._costs.of_fixed_part(part.size * rate)
        users = defaultdict(set)
        for case in self._bench.cases:
            for tool in tools_named_in(case):
                users[plain_tool_name(tool)].add(case.id)
        for trial in (trial for trial in trials if trial.outcome == "pass"):
            for call in (call for turn in trial.transcript.turns for call in turn.tool_calls):
                users[call.name].add(trial.case)
        for number, tools in self._prompt.tools.items():
            if cases := sorted({case for tool in tools for case in users[tool]}):
                self._parts[number].fate, self._parts[number].cases = "needed", cases
        for mark in self._keep:
            if not (marked := [part for part in self._parts if _is_marked(part, mark)]):
                raise _unknown_mark(mark)
            for part in marked:
                part.fate = "marked to keep"
        for numbers, reason in self._prompt.never_empty:
            if numbers and self._removed.issuperset(numbers):
                part = min((self._parts[number] for number in numbers), key=lambda part: part.size)
                part.fate, part.reason = "kept", reason

    def _release_placeholders(self) -> None:
        """A part that stayed only so that its group would not be empty can go once another is back."""
        for numbers, reason in self._prompt.never_empty:
            staying = [self._parts[number] for number in numbers if number not in self._removed]
            for part in (part for part in staying if part.reason == reason and len(staying) > 1):
                part.fate, part.reason = "removed", ""

    def _probe(self, removed: Edits, cases: Sequence[str], repeat: int, *, counts_calls: bool) -> dict[str, Tally]:
        doing = f"Trying {counted(len(cases), 'case')} without {len(removed)} of {counted(len(self._parts), 'part')}"
        profile = self._prompt.profile(removed)
        trials = self._probes.trials_of(self._folder, doing, sorted(removed), profile, cases, repeat=repeat)
        return tally((t.case, t.outcome == "pass" and not (counts_calls and self._extra_calls(t))) for t in trials)

    def _extra_calls(self, trial: Trial) -> int:
        """These are beyond the most that the case ever took with the whole profile."""
        calls = len(list(trial.transcript.model_calls))
        return max(calls - max(self._calls.get(trial.case, [calls])), 0)

    def _put_back(
        self, search: Search, failing: Sequence[str], fate: Fate, extra: dict[str, int] | None = None
    ) -> bool:
        """With `extra` calls by case, a part goes back only if it costs less than those that it saves."""
        tokens = {number: part.tokens for number, part in enumerate(self._parts)}
        all_calls = sum(map(fmean, self._calls.values()))
        lean_call = self._costs.whole.tokens / self._costs.calls - sum(tokens[number] for number in self._removed)

        def is_worth_it(needed: Needed) -> bool:
            saved = sum(extra[case] for case in next(iter(needed.values()))) * lean_call if extra else 0
            return not extra or saved > all_calls * sum(tokens[number] for number in needed)

        ordered = sorted(failing, key=lambda case: (-self._before[case].share, case))
        needed = parts_to_put_back(search, self._removed, ordered, tokens, is_worth_it)
        for number, cases in needed.items():
            self._parts[number].fate, self._parts[number].cases = fate, sorted(cases)
        return bool(needed)

    def _confirm(self, result: Trimming) -> None:
        for attempt in range(1, MOST_GATES + 1):
            if not self._removed:
                break
            gated = self._gate(result, attempt)
            assert result.gate
            if attempt < MOST_GATES and self._mend(gated, is_blocked=result.gate.answer == "regressed"):
                continue
            if result.gate.answer not in ("held", "improved"):
                result.answer, result.headline = (
                    "not confirmed",
                    f"No smaller profile was confirmed. {result.gate.reason}",
                )
                return
            if result.saving and result.saving.tokens < 0:
                result.answer, result.headline = "not confirmed", "The smaller profile costs more, in extra round trips"
                return
            self._write(result)
            return
        result.answer, result.headline = "nothing to remove", "No part can be removed"
        result.gate = result.saving = result.calls_after = result.report = None

    def _gate(self, result: Trimming, attempt: int) -> StoredRun:
        names, removed = [case.id for case in self._bench.cases], sorted(self._removed)
        folder = self._folder / f"gate-{attempt}-{self._bench.identity(removed)}"
        doing = f"Asking the gate about the profile without {counted(len(removed), 'part')}"
        options = {"baseline": self._whole.folder.path.absolute(), "any_baseline": True, "repeat": 1}
        gated = self._probes.run(folder, doing, self._prompt.profile(removed), names, **options)
        reached = measured(gated.trials).keys() & self._passing
        after = TurnCosts((trial for trial in gated.trials if trial.case in reached), self._bench.endpoint)
        before = TurnCosts((trial for trial in self._whole.trials if trial.case in reached), self._bench.endpoint)
        result.gate, result.saving, result.calls_after = (
            gated.run.gate,
            difference(before.whole, after.whole),
            after.calls,
        )
        result.report = write_reports(gated, self._runs.remembered_pairing(gated), self._runs).report
        return gated

    def _mend(self, gated: StoredRun, *, is_blocked: bool) -> bool:
        """Puts back what the gate's trials show to be missed. Returns whether anything changed."""
        trials = [t for t in gated.trials if t.outcome != "error" and self._before[t.case].share >= LEAST_SHARE]
        self._by_outcome.record(self._removed, now := tally((t.case, t.outcome == "pass") for t in trials))
        if self._put_back(self._by_outcome, [c for c, n in now.items() if n.share < self._before[c].share], "needed"):
            return True
        extra = {t.case: calls for t in trials if t.outcome == "pass" and (calls := self._extra_calls(t))}
        if self._put_back(self._by_calls, list(extra), "saves round trips", extra):
            return True
        if is_blocked:  # the harm is spread thinly, so the half that saves least goes back
            cheapest = sorted(self._removed, key=lambda number: (self._parts[number].tokens, number))
            for part in (self._parts[number] for number in cheapest[: (len(cheapest) + 1) // 2]):
                part.fate, part.reason = "kept", "the gate blocked a larger cut, though no one case showed why"
        return is_blocked

    def _write(self, result: Trimming) -> None:
        draft = self._out / PROBES / PROFILE  # so that a profile is never left half written
        shutil.rmtree(draft, ignore_errors=True)
        result.profile, result.diff = self._out / PROFILE, self._out / DIFF
        replace_file(result.diff, [self._prompt.write(self._removed, draft).encode()])
        draft.rename(result.profile)
        result.answer, result.model = "trimmed", self._bench.options.model
        result.base_url = self._bench.options.base_url
        result.headline = f"The gate holds without {len(self._removed)} of {counted(len(self._parts), 'part')}"


def _unknown_mark(mark: str) -> InputError:
    return InputError(f"No part's name or text holds {mark!r}, which is marked to keep.")


def _is_marked(part: Part, mark: str) -> bool:
    """SOUL.md:1 does not mark SOUL.md:12."""
    is_named = fold(mark) in fold(part.name) and not (mark[-1:].isdigit() and not part.name.endswith(mark))
    return is_named or fold(" ".join(mark.split())) in fold(" ".join(part.text.split()))


def _calls_by_case(trials: Iterable[Trial]) -> dict[str, list[int]]:
    calls = defaultdict(list)
    for trial in trials:
        calls[trial.case].append(len(list(trial.transcript.model_calls)))
    return dict(calls)
