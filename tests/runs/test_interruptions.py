"""The lab itself is stopped at random moments, and resumed."""

import random
import signal
import time
from collections import Counter

import pytest

from tests.support.lab import Lab, expense_cases
from tests.support.scripted_model import right_agent, scripted_model

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finished(lab):
    file = lab.root / "out/trials.jsonl"
    return file.read_bytes().rpartition(b"\n")[0].splitlines() if file.exists() else []


@pytest.mark.parametrize("times", [pytest.param(3, marks=pytest.mark.slow), pytest.param(50, marks=pytest.mark.soak)])
def test_no_finished_trial_is_lost_or_counted_twice(tmp_path, times):
    cases, chance = expense_cases(8 * times + 10), random.Random(times)
    lab = Lab(tmp_path, cases)
    with scripted_model(right_agent, delay=0.1) as model:
        command = ["run", "--model", "gpt-5-mini", "--base-url", model.url, "--out", "out", "--jobs", 3]
        for number in range(times):
            before, stop = finished(lab), SIGNALS[number % 3]
            process = lab.start(*command)
            if number % 4 == 3:  # while it starts
                time.sleep(chance.uniform(0.3, 3))
            else:
                wait_until(lambda before=before: len(finished(lab)) > len(before))
                time.sleep(chance.uniform(0, 0.4))
            process.send_signal(stop)
            assert lab.finish(process).code == (-stop if stop == signal.SIGKILL else 130)
            wait_until(lambda: not lab.leftovers(), 15)
            assert finished(lab)[: len(before)] == before
            command = ["run", "--resume", "out"]
        assert len(finished(lab)) < len(cases)

        for file, old, new, words in [
            ("profile/SOUL.md", "Lukre", "Lucro", "the profile has changed"),
            ("cases/expenses/cases.yaml", "gastei", "paguei", "the cases have changed"),
        ]:
            lab.edit(file, old, new)
            assert words in lab(*command).err
            lab.edit(file, new, old)
        assert lab(*command).code == 0
    assert Counter((t["case"], t["outcome"]) for t in lab.trials()) == Counter((case["id"], "pass") for case in cases)


@pytest.mark.slow
def test_two_runs_at_once_share_a_cold_cache_that_an_interrupted_install_left(tmp_path):
    labs = [Lab(tmp_path / name, expense_cases(2)) for name in ("one", "other")]
    cache = tmp_path / "cache"
    with scripted_model(right_agent) as model:
        command = ["run", "--model", "gpt-5-mini", "--base-url", model.url, "--out", "out"]
        first = labs[0].start(*command, LUKRE_LAB_CACHE=str(cache))
        wait_until(lambda: any(cache.glob("environments/*/lib/*/site-packages/*.dist-info")))
        first.kill()  # its installer goes on by itself
        assert labs[0].finish(first).code == -signal.SIGKILL
        assert not any(cache.glob("environments/*/complete"))
        both = [lab.start(*command, LUKRE_LAB_CACHE=str(cache)) for lab in labs]
        results = [lab.finish(process) for lab, process in zip(labs, both, strict=True)]
    assert [done.code for done in results] == [0, 0], [done.err for done in results]
    assert sum("Installing the hermes environment" in done.err for done in results) == 1
    assert [trial["outcome"] for lab in labs for trial in lab.trials()] == ["pass"] * 4
