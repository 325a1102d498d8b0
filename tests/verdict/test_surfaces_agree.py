"""Runs with random errors, gaps, edits and early stops go through every command that reads a run."""

import html
import json
import re
from random import Random
from xml.etree import ElementTree

import pytest

from tests.support.lab import expense_cases
from tests.support.langfuse_server import stand_in_langfuse
from tests.support.stackless import Goes, StacklessLab
from tests.support.stored_runs import USAGE

STATUSES = {0: "ok", 1: "gate broken", 3: "incomplete"}
GOOD_NEWS = ("held", "improved", "better", "no difference shown", "measured")


def edited(cases, rng):
    """The suite after a random change. Returns it with each surviving case's id in the baseline."""
    suite, origins = [], {}
    for case in json.loads(json.dumps(cases)):
        turn, origin, edits = case["turns"][0], case["id"], {edit for edit in "dremc" if rng.random() < 0.07}
        if "d" in edits and suite:
            continue
        case["id"] += "-renamed" * ("r" in edits)
        turn["say"] += "." * ("m" in edits)
        if "c" in edits:
            turn["expect"]["created"]["transactions"][0]["category"] = "dining"
        suite.append(case)
        origins[case["id"]] = origin
    return [*suite, *expense_cases(20)[-1:] * (rng.random() < 0.3)], origins


def random_agent(rng):
    errors, breaks, stops = rng.choice([0, 0, 0, 0.2, 0.7]), rng.choice([0, 0, 0.15, 1]), rng.choice([0, 0, 0, 0.1])
    usage, seed = USAGE.model_copy(update={"output": rng.choice([167] * 7 + [90_000])}), rng.random()

    def agent(case, repeat):
        if rng.random() < stops:
            return "stop"
        return (
            "error"
            if rng.random() < errors
            else Goes("fail" if Random(f"{seed}{case}").random() < breaks else "pass", usage)
        )

    return agent


def lose_a_case(lab, rng):
    file, lost = lab.root / "out/trials.jsonl", rng.choice(lab.trials())["case"]
    file.write_text("".join(line for line in file.read_text().splitlines(True) if json.loads(line)["case"] != lost))


def lacks_evidence(lab, repeats):
    """Read from the files, with none of the lab's code."""
    cases = [json.loads(line)["id"] for line in (lab.root / "out/cases.jsonl").read_text().splitlines()]
    measured = [trial["case"] for trial in lab.trials() if trial["outcome"] != "error"]
    return lab.record()["status"] != "finished" or any(measured.count(case) < repeats for case in cases)


def assert_files_show(lab, conclusion):
    folder = lab.root / "out"
    tone, status, heading = re.search(
        r'<h1 class="(\w*)" data-status="([a-z ]+)">(.*?)</h1>', (folder / "report.html").read_text(), re.S
    ).groups()
    assert (status, html.unescape(re.sub("<[^>]+>", "", heading))) == (conclusion["status"], conclusion["headline"])
    assert status == "ok" or tone in ("fail", "error")
    first_line = (folder / "summary.md").read_text().partition("\n")[0]
    assert first_line.replace("`", "").lower().endswith(conclusion["headline"].lower())
    whole = ElementTree.parse(folder / "junit.xml").find(".//testcase[@classname='lab']")
    marks = {"ok": [], "gate broken": ["failure"], "incomplete": ["error"]}[status]
    assert [part.tag for part in whole] == [*marks, "system-out"]
    assert whole.find("system-out").text.startswith(conclusion["headline"])


def assert_prints(done, conclusion):
    assert done.code == conclusion["exit_code"]
    assert conclusion["headline"].lower() in done.text.lower()


@pytest.mark.parametrize("seed", range(40))
def test_all_surfaces_agree_and_none_is_green_on_missing_evidence(tmp_path, monkeypatch, seed):
    rng = Random(seed)
    cases, repeats, gated = expense_cases(rng.randint(3, 7)), rng.choice([1, 1, 2]), rng.random() < 0.65
    lab = StacklessLab(tmp_path / "workspace", cases, monkeypatch)
    lab.edit("lab.toml", '# dataset = "lukre"', 'dataset = "lukre"')
    lab.edit("lab.toml", "max_cost = 5", "max_cost = 500")
    lab.run("--repeat", 5, out="five")
    assert lab("baseline", "five").code == 0
    suite, origins = edited(cases, rng)
    lab.write_cases(suite)
    options = ["--repeat", repeats, *["--baseline", "baseline"] * gated, *["cases/expenses"] * (rng.random() < 0.3)]
    done = lab.run(*options, *["--fail-under", "90%"] * (rng.random() < 0.2), "--json", agent=random_agent(rng))
    conclusion = json.loads(done.out)["conclusion"]
    assert (done.code, STATUSES[done.code]) == (conclusion["exit_code"], conclusion["status"])
    assert_files_show(lab, conclusion)

    if lab.trials() and rng.random() < 0.2:
        lose_a_case(lab, rng)
    else:
        assert_prints(lab("report", "out"), conclusion)
        assert_prints(lab("grade", "out"), conclusion)
        assert_files_show(lab, conclusion)
    if rng.random() < 0.3:
        (lab.root / "graders").mkdir()
        (lab.root / "graders/new.py").write_text("def grade(evidence):\n    return []\n")
        lab("grade", "out")

    conclusion = json.loads(lab("compare", "baseline", "out", "--json").out)["conclusion"]
    assert_prints(lab("compare", "baseline", "out"), conclusion)
    assert_prints(lab("report", "out", "--baseline", "baseline"), conclusion)
    assert_files_show(lab, conclusion)
    monkeypatch.chdir(tmp_path)
    assert_prints(lab("report", "workspace/out"), conclusion)
    monkeypatch.chdir(lab.root)
    assert_files_show(lab, conclusion)
    if any(not trial.get("retry") for trial in lab.trials()):
        with stand_in_langfuse() as langfuse:
            for name, value in langfuse.env.items():
                monkeypatch.setenv(name, value)
            assert conclusion["headline"].lower() in lab("push", "out").out.lower()
            scores = [score for score in langfuse.scores() if score["name"] == "conclusion"]
        assert {(s["value"], s["comment"].partition("\n")[0]) for s in scores} == {
            (conclusion["status"], conclusion["headline"])
        }

    if lacks_evidence(lab, repeats):
        assert conclusion["status"] != "ok"
        assert conclusion["answer"] not in GOOD_NEWS
        assert lab("baseline", "out", "--out", "saved").code == 2
        assert lab("compare", "out", "five").code == 3
    outcomes = {case: {t["outcome"] for t in lab.trials() if t["case"] == case} for case in origins}
    if gated and any(seen - {"error"} == {"fail"} for seen in outcomes.values()):
        assert conclusion["status"] != "ok"
