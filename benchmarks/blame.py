"""Simulate `lab blame` on the gate's usual suite of 200 cases, with 8 edits. Exits 1 on a missed target."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from random import Random
from statistics import fmean

from benchmarks.gate import STABLE, measure, usual
from lukre_lab.verdict.blame import find_causes
from lukre_lab.verdict.search import Edits
from lukre_lab.verdict.statistics import Tally

CASES, EDITS, BASELINE_REPEATS = 200, 8, 5
RIGHT, WRONG, TRIALS = 0.95, 0.02, CASES * EDITS / 10
# For each cause, its number of edits and of cases, and the pass rate that it leaves them.
Cause = tuple[int, int, float]
SCENARIOS: dict[str, list[Cause]] = {
    "One edit breaks three cases": [(1, 3, 0.02)],
    "One edit breaks one case": [(1, 1, 0.02)],
    "One edit breaks ten cases": [(1, 10, 0.02)],
    "Two edits break three cases, only together": [(2, 3, 0.02)],
    "Two edits break three cases each": [(1, 3, 0.02), (1, 3, 0.02)],
    "Three cases break whatever the edits": [(0, 3, 0.02)],
    "Nothing breaks": [],
}
HARDER: dict[str, list[Cause]] = {
    "One edit leaves three cases passing 30% of the time": [(1, 3, 0.3)],
    "One edit leaves ten cases passing 60% of the time": [(1, 10, 0.6)],
    "One edit breaks forty cases": [(1, 40, 0.02)],
}


def simulate(causes: Sequence[Cause], rng: Random) -> tuple[str, int]:
    """The run in which the cases failed is given, as it is in use, so its trials are not counted."""
    rates = {str(case): usual(rng) for case in range(CASES)}
    edits, stable = rng.sample(range(EDITS), EDITS), [case for case, rate in rates.items() if rate == STABLE]
    harm = {}
    for size, cases, rate in causes:
        guilty = frozenset(edits.pop() for _ in range(size))
        harm |= {stable.pop(): (guilty, rate) for _ in range(cases)}
    made = 0

    def probe(chosen: Edits, cases: Sequence[str], repeat: int) -> dict[str, Tally]:
        nonlocal made
        made += len(cases) * repeat
        return {c: measure(harm[c][1] if c in harm and harm[c][0] <= chosen else rates[c], repeat, rng) for c in cases}

    before = {case: measure(rate, BASELINE_REPEATS, rng) for case, rate in rates.items()}
    after, made = probe(frozenset(range(EDITS)), list(rates), 1), 0
    found = find_causes(probe, EDITS, before, after)
    named, true = {cause.edits for cause in found.causes}, {guilty for guilty, _ in harm.values()}
    if found.unexplained and not named:
        named.add(frozenset())  # "no edit explains it"
    return "right" if named == true else "wrong" if named - true else "open", made


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2027)
    options, missed = parser.parse_args(), False
    print("| What happened | Right | Wrong | Mean trials |\n|---|---|---|---|")
    for name, causes in (SCENARIOS | HARDER).items():
        rng = Random(f"{options.seed} {name}")
        results = [simulate(causes, rng) for _ in range(options.runs)]
        counts, trials = Counter(answer for answer, _ in results), fmean(made for _, made in results)
        right, wrong = counts["right"] / options.runs, counts["wrong"] / options.runs
        misses = name in SCENARIOS and (right < RIGHT or wrong > WRONG or trials > TRIALS)
        print(f"| {name} | {right:.1%} | {wrong:.1%} | {trials:.0f} |{' MISSED' * misses}", flush=True)
        missed |= misses
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
