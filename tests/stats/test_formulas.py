from itertools import combinations, product
from math import prod, sqrt
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lukre_lab.verdict.gate_evidence import score
from lukre_lab.verdict.statistics import (
    Tally,
    count_passes,
    paired_difference,
    paired_test,
    pass_hat_k,
    pass_rate,
    percentile,
)


def tallies(most):
    return st.integers(1, most).flatmap(lambda trials: st.builds(Tally, st.integers(0, trials), st.just(trials)))


@given(tallies(200))
def test_wilson_matches_scipy(tally):
    rate = pass_rate([1.0] * tally.passes + [0.0] * (tally.trials - tally.passes))
    assert (rate.low, rate.high) == pytest.approx(stats.binomtest(*tally).proportion_ci(method="wilson"), abs=1e-9)


def test_five_out_of_five():
    rate = pass_rate([1.0] * 5)
    assert (round(rate.low, 2), rate.high) == (0.57, 1)


@given(tallies(30), tallies(30))
def test_one_case_is_fishers_test(before, after):
    table = [[tally.passes, tally.trials - tally.passes] for tally in (after, before)]
    test = paired_test([(before, after)])
    assert test.worse == pytest.approx(stats.fisher_exact(table, alternative="less").pvalue)
    assert test.better == pytest.approx(stats.fisher_exact(table, alternative="greater").pvalue)


@given(st.integers(1, 40), st.integers(0, 40), st.integers(0, 20))
def test_one_trial_a_side_is_mcnemars_test(broken, fixed, same):
    good, bad = Tally(1, 1), Tally(0, 1)
    test = paired_test([(good, bad)] * broken + [(bad, good)] * fixed + [(good, good)] * same)
    assert test.two_sided == pytest.approx(stats.binomtest(fixed, broken + fixed).pvalue)


@given(st.lists(st.tuples(tallies(3), tallies(3)), min_size=1, max_size=3), st.sampled_from([count_passes, score]))
def test_several_cases_match_every_relabelling_counted_out(pairs, points):
    def relabelled(before, after):
        passes = before.passes + after.passes
        draws = combinations(range(before.trials + after.trials), after.trials)
        counts = [sum(trial < passes for trial in draw) for draw in draws]
        return [points(Tally(passes - count, before.trials), Tally(count, after.trials)) for count in counts]

    ways, observed = [relabelled(*pair) for pair in pairs], sum(points(*pair) for pair in pairs)
    expected = sum(sum(way) <= observed for way in product(*ways)) / prod(map(len, ways))
    assert paired_test(pairs, points).worse == pytest.approx(expected)


@given(tallies(20), st.integers(1, 20))
def test_pass_hat_k_is_hypergeometric(tally, k):
    k = min(k, tally.trials)
    assert pass_hat_k(*tally, k) == pytest.approx(stats.hypergeom.pmf(k, tally.trials, tally.passes, k))


@given(st.lists(st.floats(0, 1000), min_size=1, max_size=30), st.floats(0, 1))
def test_percentile_matches_numpy(values, share):
    assert percentile(values, share) == pytest.approx(np.quantile(values, share), abs=1e-9)


def test_the_difference_is_bonett_and_prices_formula():
    wins, losses = (3 + 1) / 52, (9 + 1) / 52
    spread = stats.norm.ppf(0.975) * sqrt((wins + losses - (wins - losses) ** 2) / 52)
    difference = paired_difference([1.0] * 3 + [-1.0] * 9 + [0.0] * 38)
    assert (difference.low, difference.high) == pytest.approx((wins - losses - spread, wins - losses + spread))


@given(st.lists(st.floats(-1, 1), max_size=30))
def test_the_difference_lies_in_its_interval(differences):
    difference = paired_difference(differences)
    assert -1 <= difference.low <= difference.value <= difference.high <= 1


@pytest.mark.parametrize(("cases", "repeat", "kept"), list(product([5, 20, 100], [1, 5], [1, 0.8])))
def test_intervals_cover_the_truth(cases, repeat, kept):
    rng, kinds, runs = Random(1), [0.99, 0.99, 0.99, 0.7, 0.1], 400
    truth, rates_covered, differences_covered = sum(kinds) / len(kinds), 0, 0
    for _ in range(runs):
        rates = rng.choices(kinds, k=cases)
        before = [sum(rng.random() < rate for _ in range(5)) / 5 for rate in rates]
        after = [sum(rng.random() < rate * kept for _ in range(repeat)) / repeat for rate in rates]
        rate, difference = pass_rate(after), paired_difference([a - b for a, b in zip(after, before, strict=True)])
        rates_covered += rate.low <= truth * kept <= rate.high
        differences_covered += difference.low <= truth * (kept - 1) <= difference.high
    assert min(rates_covered, differences_covered) / runs >= 0.92
