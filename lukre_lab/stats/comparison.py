"""Two runs, paired case by case."""

from dataclasses import dataclass
from typing import Literal

from lukre_lab.results.folder import StoredRun
from lukre_lab.stats.exact import Tally, paired_test
from lukre_lab.stats.intervals import Estimate, paired_difference
from lukre_lab.stats.summary import Summary, measured, summarize
from lukre_lab.stats.what_changed import Change, what_changed

SIGNIFICANCE = 0.05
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
    answer: Literal["worse", "better", "no difference shown", "nothing to compare"]
    difference: Estimate  # in the pass rate of the paired cases
    p_value: float  # two-sided
    broken: list[Pair]  # cases that pass less often, the worst first
    fixed: list[Pair]
    set_aside: dict[str, list[str]]  # reason -> cases
    changes: list[Change]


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
    shown: Literal["worse", "better"] = "worse" if test.worse < test.better else "better"
    return Comparison(
        before_id=before.run.id,
        after_id=after.run.id,
        before=summarize(before),
        after=summarize(after),
        answer=shown if test.two_sided <= SIGNIFICANCE else "no difference shown" if pairs else "nothing to compare",
        difference=paired_difference([pair.difference for pair in pairs]),
        p_value=test.two_sided,
        broken=sorted((pair for pair in pairs if pair.difference < 0), key=lambda pair: pair.difference),
        fixed=sorted((pair for pair in pairs if pair.difference > 0), key=lambda pair: -pair.difference),
        set_aside=set_aside,
        changes=what_changed(before.run, after.run),
    )


def why_unpaired(case: str, before: StoredRun, after: StoredRun) -> str | None:
    if case not in before.cases or case not in after.cases:
        return f"only in the {'first' if case in before.cases else 'second'} run"
    if before.cases[case].definition_hash != after.cases[case].definition_hash:
        return "defined differently"
    return GRADERS_DIFFER if before.run.hashes.graders != after.run.hashes.graders else None
