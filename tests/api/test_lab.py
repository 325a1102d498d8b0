"""The Python API, with Python agents on the real service."""

import asyncio
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lukre_lab
from lukre_lab import InputError, Interrupted, Progress, RunFolderError
from lukre_lab.python_agent.function import load_function
from tests.support.lab import Lab, expense_cases
from tests.support.scripted_model import expense, right_agent, scripted_model

CASES = expense_cases(6)


@pytest.fixture
def files(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    return Lab(tmp_path / "evals", CASES).with_tool_loop()


def wrong_agent(asked):
    return "Anotado." if asked.results else expense("1.00")


def test_several_runs_in_one_process_and_inside_an_event_loop(files):
    lab, handler = lukre_lab.Lab("../evals"), signal.getsignal(signal.SIGINT)

    async def as_in_a_notebook(url):
        return lab.run("cases/expenses", model="m", base_url=url, out="after")

    with scripted_model(right_agent) as good, scripted_model(wrong_agent) as bad:
        before = lab.run(model="m", base_url=good.url)
        after = asyncio.run(as_in_a_notebook(bad.url))
    assert (before.exit_code, before.pass_rate, before.folder) == (0, 1, files.root / "reports" / before.id)
    assert [(trial.case, trial.outcome) for trial in after.trials] == [(case["id"], "fail") for case in CASES]
    assert after.folder == files.root / "after"
    assert lab.compare(before, after).answer == "worse"

    files.edit("cases/expenses/cases.yaml", "category: groceries", "category: dining")
    regraded = lab.grade(before)  # no lock is left from the run
    assert (regraded.pass_rate, len(regraded.changed), lab.open(before.id).pass_rate) == (0, 6, 0)
    assert files("grade", "after").code == 0
    assert (os.listdir(), signal.getsignal(signal.SIGINT)) == ([], handler)  # noqa: PTH208


def test_two_workspaces_run_at_once_and_keep_their_own_keys(files, tmp_path):
    other = Lab(tmp_path / "other", CASES[:1]).with_tool_loop()
    (files.root / ".env").write_text("LAB_API_KEY=first\n")
    (other.root / ".env").write_text("LAB_API_KEY=second\n")
    with scripted_model(right_agent) as one, scripted_model(right_agent) as two, ThreadPoolExecutor() as threads:
        pairs = ((files, one), (other, two))
        runs = [threads.submit(lukre_lab.Lab(at.root).run, model="m", base_url=model.url) for at, model in pairs]
        assert [run.result().pass_rate for run in runs] == [1, 1]
    assert [{asked.headers["authorization"] for asked in m.requests} for m in (one, two)] == [
        {"Bearer first"},
        {"Bearer second"},
    ]
    assert "LAB_API_KEY" not in os.environ


def test_threads_that_import_agents_of_one_name_each_get_their_own(tmp_path):
    for name in "abcd":
        (tmp_path / name).mkdir()
        (tmp_path / name / "slow_agent.py").write_text(f"import time\ntime.sleep(0.05)\nanswer = lambda: {name!r}\n")
    with ThreadPoolExecutor(4) as threads:
        loaded = threads.map(lambda name: load_function("slow_agent.py:answer", tmp_path / name), "abcd")
        assert [function() for function, _ in loaded] == list("abcd")


def test_a_stopped_run_raises_with_what_it_finished_and_can_be_resumed(files):
    class StopsAfterOne(Progress):
        def trial_finished(self, trial):
            self.stop_requested = True

    progress = StopsAfterOne()
    with scripted_model(right_agent, delay=0.2) as model:
        with pytest.raises(Interrupted) as caught:
            lukre_lab.Lab(files.root, progress=progress).run_models("mm", base_url=model.url, jobs=1)
        [stopped] = caught.value.result
        assert (stopped.model, progress.stop_requested) == ("mm", False)
        assert (stopped.exit_code, 1 <= len(stopped.trials) < 6) == (130, True)
        resumed = lukre_lab.Lab(files.root).run(resume=stopped, jobs=6)
    assert (resumed.id, resumed.exit_code, len(resumed.trials)) == (stopped.id, 0, 6)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"repeats": 3}, "did you mean 'repeat'"),
        ({"repeat": 0}, "from 1 to 1,000"),
        ({"fail_under": "lots"}, "takes a percentage"),
        ({"margin": 0.05}, "needs --baseline"),
        ({"max_cost": -1}, "above zero"),
        ({"ids": ["case-aaa"]}, "unknown case 'case-aaa'"),
        ({"ids": []}, "`ids` is empty"),
        ({"tag": 5}, "a list of names"),
        ({"model": ["a", "b"]}, "run_models"),
    ],
)
def test_a_wrong_option_is_an_input_error(files, options, words):
    with pytest.raises(InputError, match=words):
        lukre_lab.Lab(files.root).run(**{"model": "m", "base_url": "http://127.0.0.1:9"} | options)


def test_the_workspace_is_never_guessed(files):
    with pytest.raises(InputError, match=r"no lab\.toml in .*cases"):
        lukre_lab.Lab(files.root / "cases")
    with pytest.raises(RunFolderError, match="No run 'nope'"):
        lukre_lab.Lab(files.root).open("nope")


def test_every_public_name_resolves_and_the_import_is_light():
    assert all(getattr(lukre_lab, name).__doc__ for name in lukre_lab.__all__)
    code = "import sys, lukre_lab.cli.app, lukre_lab.pytest_plugin; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


HANGS = """
import asyncio, os, signal, time, lukre_lab
async def reply(message, connections):
    if message.chat != "greeting":
        os.kill(os.getpid(), signal.SIGINT) if "aaaa" in message.text else None
        await asyncio.to_thread(time.sleep, 999)
async def main():
    try:
        lukre_lab.Lab(".", agent=reply).run(model="m", base_url="http://127.0.0.1:9")
    except lukre_lab.Interrupted as stopped:
        print(stopped.result.exit_code)
signal.signal(signal.SIGINT, signal.default_int_handler)
asyncio.run(main())
"""


def test_one_ctrl_c_ends_a_run_inside_an_event_loop_though_the_agent_hangs_in_a_thread(files):
    done = subprocess.run([sys.executable, "-c", HANGS], cwd=files.root, env=files.env, capture_output=True, timeout=60)
    assert done.stdout == b"130\n"
