"""Whole sets of true and false replies, with their calls played on the real stack.

All are model-labelled. `ledgers-*` were model-written without sight of the graders, and `smollm3-3b` is that
model's own. Their misses have been read, so they guard against regressions and give no error rate.
"""

from pathlib import Path

import pytest

from benchmarks.replies import play, read_situations, score

pytestmark = pytest.mark.slow
FILES = sorted(Path(__file__).with_name("replies").glob("*.jsonl"))
CAUGHT = 0.8


@pytest.fixture(scope="module")
def played():
    sets = {file: list(read_situations(file)) for file in FILES}
    play([situation for situations in sets.values() for situation in situations])
    return sets


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_no_true_reply_fails_and_most_false_ones_are_caught(played, file):
    scored = score(played[file])
    assert [(one.reply, one.faults) for one in scored if one.label == "true" and one.faults] == []
    false = [one for one in scored if one.label == "false"]
    assert sum(one.is_right for one in false) >= CAUGHT * len(false)
