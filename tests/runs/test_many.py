"""Several shards of a run, and several models in one command."""

import json

import pytest

from tests.support.lab import Lab, expense_cases
from tests.support.scripted_model import right_agent, scripted_model

CASES = expense_cases(7)


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("shards"), CASES).with_tool_loop()
    with scripted_model(right_agent) as model:
        for number in (1, 2):
            assert lab.run(model, "--shard", f"{number}/2", out=f"shard-{number}").code == 0
        yield lab, model


def test_merged_shards_are_one_whole_run_that_can_be_gated(sharded):
    lab, model = sharded
    done = lab("merge", "shard-2", "shard-1", "--out", "whole")
    assert (done.code, sorted(lab.by_case("whole"))) == (0, [case["id"] for case in CASES])
    assert lab.record("whole")["spend"]["calls"] == len(model.requests) == 14
    lab("baseline", "whole", "--any-baseline")
    gated = lab("run", "--resume", "whole", "--baseline", "baseline", "--any-baseline")
    assert (gated.code, "HELD" in gated.out, len(model.requests)) == (0, True, 14)


@pytest.mark.parametrize(
    ("shards", "words"), [(["shard-1"], "missing: 2/2"), (["shard-1", "shard-1", "shard-2"], "repeated: 1/2")]
)
def test_missing_and_repeated_shards_are_refused(sharded, shards, words):
    done = sharded[0]("merge", *shards)
    assert (done.code, words in done.err) == (2, True)


def test_mismatched_shards_are_refused(sharded, tmp_path):
    lab = Lab(tmp_path, source=sharded[0].root, parts=("shard-1", "shard-2"))
    lab.edit("shard-2/run.json", lab.record("shard-2")["hashes"]["profile"], "another")
    assert "differ in profile" in lab("merge", "shard-1", "shard-2").err


def test_models_are_compared_in_one_command_and_one_report(tmp_path):
    lab = Lab(tmp_path, CASES).with_tool_loop()
    with scripted_model(lambda asked: right_agent(asked) if asked.body["model"] == "gpt-5" else "Anotei!") as model:
        done = lab.run(model, "--model", "gpt-5")
    assert done.code == 0
    assert "better: +100.0 points" in done.out
    assert [json.loads(file.read_text())["model"] for file in sorted(lab.root.glob("out/*/run.json"))] == [
        "gpt-5-mini",
        "gpt-5",
    ]
    assert "Better than the baseline" in (lab.root / "out/report.html").read_text()
