"""This module works out which edits broke which cases. docs/blame.md has the method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lukre_lab.verdict.search import MOST_TRIALS, NO_EDITS, NO_TRIALS, STRICT_ODDS, Edits, Probe, Search, total
from lukre_lab.verdict.statistics import Tally, paired_test

LEAST_SHARE = 0.5  # of passes in the baseline, for a case that can be said to have broken
CONFIRMATION_LEVEL = 0.005
WITNESSES = 3  # the cases on which a cause is confirmed


@dataclass
class Cause:
    """A cause is one edit, or several that break cases only together."""

    edits: Edits
    cases: list[str]
    alone: Tally = NO_TRIALS  # fresh trials, with these edits and no other
    taken_out: Tally = NO_TRIALS  # and with all edits except the causes'


@dataclass
class Findings:
    """These are the causes, and the failing cases that have none."""

    causes: list[Cause] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)  # they fail with none of the edits too
    flaky: list[str] = field(default_factory=list)  # they failed, but not more often than before
    unclear: list[str] = field(default_factory=list)


def suspects(before: Mapping[str, Tally], after: Mapping[str, Tally]) -> list[str]:
    return [
        case
        for case, now in after.items()
        if case in before and before[case].share >= LEAST_SHARE and now.share < before[case].share
    ]


def find_causes(probe: Probe, edits: int, before: Mapping[str, Tally], after: Mapping[str, Tally]) -> Findings:
    """`before` holds the trials with none of the edits, and `after` those with all."""
    search, everything, found = Search(probe, before), frozenset(range(edits)), Findings()
    search.record(everything, after)
    failing = suspects(before, after)
    waiting = search.broken(everything, failing, STRICT_ODDS, doubting=True)
    found.flaky = [case for case in failing if case not in waiting]
    while waiting:
        waiting.sort(key=lambda case: (-before[case].share, -search.odds(everything, case), case))
        if search.broken(NO_EDITS, waiting[:1]) and search.broken(NO_EDITS, waiting[:1], STRICT_ODDS):
            regardless = search.broken(NO_EDITS, waiting, STRICT_ODDS)
            for case in regardless:
                now = total(search.seen(each, case) for each in {NO_EDITS, everything})
                (found.unexplained if _has_fallen(before[case], now) else found.flaky).append(case)
            waiting = [case for case in waiting if case not in regardless]
        elif explained := _explain(search, everything, waiting, found):
            waiting = [case for case in waiting if case not in explained]
        else:
            found.unclear.append(waiting.pop(0))
    return found


def _has_fallen(before: Tally, now: Tally) -> bool:
    """A case that now fails whatever the edits may only have been lucky in the baseline."""
    return (before.share == 1 and not now.passes) or paired_test([(before, now)]).worse <= CONFIRMATION_LEVEL


def _explain(search: Search, everything: Edits, waiting: Sequence[str], found: Findings) -> list[str]:
    """Finds all that breaks the first case. Returns the waiting cases that pass once that is taken out."""
    witness, rest, causes = waiting[0], everything, list[Cause]()
    while rest and (not causes or search.broken(rest, [witness])):
        if not (edits := search.smallest(sorted(rest), witness)):
            return []
        causes.append(Cause(edits, [witness]))
        rest -= edits
    for cause in causes:
        cause.cases += search.broken(cause.edits, waiting[1:])
    blamed = list(dict.fromkeys(case for cause in causes for case in cause.cases))
    still_broken = search.broken(rest, blamed[1:])
    for cause in causes:  # a case that something else breaks too gets a search of its own
        cause.cases = [case for case in cause.cases if case not in still_broken]
    if not causes or not all(_is_confirmed(search.probe, cause, rest) for cause in causes):
        return []
    for cause in causes:
        if same := next((other for other in found.causes if other.edits == cause.edits), None):
            same.cases += cause.cases
        else:
            found.causes.append(cause)
    return [case for case in blamed if case not in still_broken]


def _is_confirmed(probe: Probe, cause: Cause, rest: Edits) -> bool:
    """Its cases must pass with it taken out, and with any one of its edits left out."""
    lesser = [cause.edits - {edit} for edit in sorted(cause.edits) if len(cause.edits) > 1]
    return all(_passes_more(probe, cause, other) for other in (*lesser, rest))


def _passes_more(probe: Probe, cause: Cause, other: Edits) -> bool:
    """The trials that found the cause would flatter it, so these are fresh."""
    cases = cause.cases[:WITNESSES]
    pairs, repeat = dict.fromkeys(cases, (NO_TRIALS, NO_TRIALS)), {1: 5, 2: 3}.get(len(cases), 2)
    while pairs[cases[0]][0].trials < MOST_TRIALS:
        without, alone = probe(other, cases, repeat), probe(cause.edits, cases, repeat)
        pairs = {case: (total([a, without[case]]), total([b, alone[case]])) for case, (a, b) in pairs.items()}
        cause.taken_out, cause.alone = map(total, zip(*pairs.values(), strict=True))
        if paired_test(pairs.values()).worse <= CONFIRMATION_LEVEL:
            return True
        if cause.alone.passes >= cause.taken_out.passes:
            break
    return False
