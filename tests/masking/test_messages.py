"""The mask against its targets on synthetic, model-written messages. It has since been tuned to all of them."""

from pathlib import Path

import pytest

from benchmarks.mask import AMOUNTS, IDENTIFIERS, NAMES, OTHER, score


@pytest.mark.parametrize("name", ["reported", "set1", "set2", "set3"])
def test_the_targets_are_met(name):
    """The labels stand as written. Some still miss: brands named after people, and a nickname that is a word."""
    result = score(Path(__file__).parent / "messages" / f"{name}.txt")
    assert result.share(IDENTIFIERS) == 1, result.misses
    assert result.share(NAMES) >= 0.9, result.misses
    assert result.share(AMOUNTS) >= 0.97, result.misses
    assert result.share(OTHER) >= 0.9, result.misses


def test_the_score_counts_a_leak_and_a_lost_amount(tmp_path):
    (tmp_path / "wrong.txt").write_text("«password:mercado» ⟨52998224725⟩\n«member:Ana» ⟨12⟩\n", "utf-8")
    result = score(tmp_path / "wrong.txt")
    assert (result.share(IDENTIFIERS), result.share(AMOUNTS)) == (0.5, 0.5)
