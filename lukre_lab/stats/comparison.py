"""Two runs, paired case by case."""

from dataclasses import dataclass, replace
from typing import Literal

from lukre_lab.results.folder import StoredRun
from lukre_lab.stats.exact import Tally, paired_test
from lukre_lab.stats.intervals import Estimate, agreeing_with, paired_difference
from lukre_lab.stats.summary import Summary, gaps, measured, reliable_cases, summarize
from lukre_lab.stats.what_changed import Change, what_changed

Answer = Literal["worse", "better", "no difference shown", "nothing to compare", "inconclusive", "incomplete"]

SIGNIFICANCE = 0.05
EDITED = "defined differently"
GRADERS_DIFFER = "graded by other graders (run `lab grade` on both)"


@dataclass(frozen=True)
class Pair:
    case: str
    before: Tally
    after: Tally

    @property
    def difference(self) -> float:
        return self.after.share - self.before.share


@dataclass(frozen=True)
class Comparison:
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
    """Two runs under the same graders and ids, ready to compare."""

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
