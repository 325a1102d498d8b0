"""This module pairs two runs case by case, and says what differs between their agents."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import unified_diff
from typing import Literal

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import RunRecord
from lukre_lab.results.safe_settings import cleaned_profile
from lukre_lab.verdict.statistics import Estimate, Tally, agreeing_with, paired_difference, paired_test
from lukre_lab.verdict.summary import Summary, gaps, measured, reliable_cases, summarize

SYSTEM_PROMPT = "system prompt"
Answer = Literal["worse", "better", "no difference shown", "nothing to compare", "inconclusive", "incomplete"]

SIGNIFICANCE = 0.05
EDITED = "defined differently"
GRADERS_DIFFER = "graded by other graders (run `lab grade` on both)"


@dataclass(frozen=True)
class Change:
    """A change is one thing that differs between two runs' agents, with its diff."""

    what: str  # "model", "profile/SOUL.md", "system prompt", "tool summarize", "hermes-agent"
    diff: list[str]  # each line starts with +, -, a space or @@


def what_changed(before: RunRecord, after: RunRecord) -> list[Change]:
    old, new = _parts(before), _parts(after)
    if before.prompt and after.prompt:
        old[SYSTEM_PROMPT], new[SYSTEM_PROMPT] = before.prompt, after.prompt
    changes = list(_differences(old, new))
    if before.service_code and after.service_code and before.service_code != after.service_code:
        changes.append(Change("service code", list(_changed_files(before.service_code, after.service_code))))
    if not (before.prompt and after.prompt) and after.profile:
        hashes = (before.hashes.prompt, after.hashes.prompt)
        if all(hashes) and hashes[0] != hashes[1] and not changes:
            changes.append(Change(SYSTEM_PROMPT, [" Its hash differs. One of the runs did not store its text."]))
    elif before.hashes.profile != after.hashes.profile and before.profile == after.profile:
        unstored = " A setting that runs do not store, a plugin, hermes.env or service.caller differs."
        changes.append(Change("profile", [unstored]) if after.profile else Change("agent", [" Its code differs."]))
    return changes


def _changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    """A run stores only each file's hash, since code may hold keys."""
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            yield (
                f"+{name} is new"
                if name not in before
                else f"-{name} is gone"
                if name not in after
                else f" {name} differs"
            )


def _parts(run: RunRecord) -> dict[str, str]:
    return {
        "model": run.model,
        **{f"profile/{name}": text for name, text in cleaned_profile(run.profile, run.config).items()},
        **{f"tool {name}": json.dumps(tool, indent=1, ensure_ascii=False) for name, tool in run.tools.items()},
        "hermes-agent": run.versions.get("hermes-agent", ""),
    }


def _differences(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Change]:
    for name in {**before, **after}:
        old, new = before.get(name, "").splitlines(), after.get(name, "").splitlines()
        if old != new:
            lines = list(unified_diff(old, new, n=1, lineterm=""))[2:]
            yield Change(name, lines[1:])


@dataclass(frozen=True)
class Pair:
    """A pair is one case's results in two runs."""

    case: str
    before: Tally
    after: Tally

    @property
    def difference(self) -> float:
        return self.after.share - self.before.share


@dataclass(frozen=True)
class Comparison:
    """A comparison says whether the second of two runs is better or worse, and in which cases."""

    before_id: str
    after_id: str
    before: Summary
    after: Summary
    answer: Answer
    difference: Estimate  # in the pass rate of the paired cases
    p_value: float  # two-sided
    broken: list[Pair]  # cases that pass less often, the worst first
    fixed: list[Pair]
    set_aside: dict[str, list[str]]  # reason -> cases
    changes: list[Change]
    gaps: list[str]  # in the first run's evidence
    new_failing: list[str]
    deleted: list[str]
    edited_failing: list[str]  # reliable in the first run until they or the graders were edited, and never passing now
    renamed: list[str]  # by their new ids
    regraded: bool = False  # the second run's figures here are by today's graders, not by those that it stores


@dataclass(frozen=True)
class Pairing:
    """A pairing is two runs under the same graders and ids, ready to compare."""

    before: StoredRun
    after: StoredRun
    regraded: bool = False  # `after` is not as it is stored

    def compare(self) -> Comparison:
        return replace(compare(self.before, self.after), regraded=self.regraded)


def compare(before: StoredRun, after: StoredRun) -> Comparison:
    old, new = measured(before.trials), measured(after.trials)
    pairs: list[Pair] = []
    set_aside: dict[str, list[str]] = {}
    for case in sorted(before.cases.keys() | after.cases.keys()):
        reason = why_unpaired(case, before, after)
        if not reason and case in old and case in new:
            pairs.append(Pair(case, old[case], new[case]))
        else:
            unmeasured = f"not measured in the {'second' if case in old else 'first'} run"
            set_aside.setdefault(reason or unmeasured, []).append(case)
    test = paired_test((pair.before, pair.after) for pair in pairs)
    difference = paired_difference([pair.difference for pair in pairs])
    summaries = summarize(before), summarize(after)
    broken = sorted((pair for pair in pairs if pair.difference < 0), key=lambda pair: pair.difference)
    never_passing = {case for case, counts in new.items() if not counts.passes} - {pair.case for pair in broken}
    edited_failing = sorted(never_passing.intersection(reliable_cases(before)) & old.keys())
    shown = test.two_sided <= SIGNIFICANCE
    answer: Answer
    if gaps(before, summaries[0]) or gaps(after, summaries[1]):
        answer = "incomplete"
    elif not pairs:
        answer = "nothing to compare"
    elif shown and test.worse < test.better:
        answer = "worse"
    elif set(edited_failing).intersection(set_aside.get(EDITED, ())):
        answer = "inconclusive"
    else:
        answer = "better" if shown else "no difference shown"
    return Comparison(
        before_id=before.run.id,
        after_id=after.run.id,
        before=summaries[0],
        after=summaries[1],
        answer=answer,
        difference=difference if shown else agreeing_with(difference, test.two_sided),
        p_value=test.two_sided,
        broken=broken,
        fixed=sorted((pair for pair in pairs if pair.difference > 0), key=lambda pair: -pair.difference),
        set_aside=set_aside,
        changes=what_changed(before.run, after.run),
        gaps=gaps(before, summaries[0]),
        new_failing=new_failing(before, after),
        deleted=[] if after.run.options.narrowed else sorted(before.cases.keys() - after.cases.keys()),
        edited_failing=edited_failing,
        renamed=before.run.renamed,
    )


def new_failing(before: StoredRun, after: StoredRun) -> list[str]:
    return [case for case, now in measured(after.trials).items() if case not in before.cases and now.share < 1]


def why_unpaired(case: str, before: StoredRun, after: StoredRun) -> str | None:
    if case not in before.cases or case not in after.cases:
        return f"only in the {'first' if case in before.cases else 'second'} run"
    if before.cases[case].definition_hash != after.cases[case].definition_hash:
        return EDITED
    return GRADERS_DIFFER if before.run.hashes.graders != after.run.hashes.graders else None
