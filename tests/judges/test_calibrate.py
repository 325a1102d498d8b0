import json

import pytest
import yaml

from tests.judges.answers import data_in, ruling
from tests.support.lab import REPOSITORY, Lab
from tests.support.scripted_model import refusal, scripted_model


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path / "workspace", parts=("lab.toml", "judges"))
    (lab.root / "judges/calibration.json").unlink(missing_ok=True)
    lab.env["LUKRE_LAB_CACHE"] = str(tmp_path / "cache")
    return lab


def calibrate(lab, model, *arguments):
    return lab("judges", "calibrate", "--judge-model", "gpt-5-mini", "--base-url", model.url, *arguments)


def test_a_judge_that_approves_of_everything_is_exposed(lab):
    with scripted_model(lambda asked: ruling("pass", "\x1b[2Jfine")) as model:
        done = calibrate(lab, model)
    assert done.code == 0
    for name in ("faithful", "clear", "tone"):
        assert f"{name} is not trustworthy: passed 30 of 30 bad replies, failed 0 of 30 good ones" in done.out
    assert "kappa 0.00" in done.out
    assert "\x1b" not in done.out


def test_users_examples_count_and_answers_are_reused(lab):
    good = {entry["reply"] for entry in yaml.safe_load((REPOSITORY / "judges/tone.examples.yaml").read_text())["good"]}
    with scripted_model(lambda asked: ruling("pass" if data_in(asked)["reply"] in good else "fail")) as model:
        assert "tone is trustworthy" in calibrate(lab, model, "tone").out
        (lab.root / "judges/tone.examples.team.yaml").write_text("good:\n  - {said: oi, reply: Olá}\n", "utf-16")
        tone = json.loads(calibrate(lab, model, "tone", "--json").out)["judges"]["tone"]
    assert (tone["good"], tone["false_failures"], len(model.requests)) == (31, 1, 61)
    assert [miss["example"] for miss in tone["misses"]] == ["judges/tone.examples.team.yaml:2"]


def test_unreadable_answers_stay_in_the_count(lab):
    with scripted_model(lambda asked: "pass") as model:
        done = calibrate(lab, model, "clear")
    assert done.code == 3
    assert "not trustworthy" in done.out
    assert "60 errors, no kappa" in done.out


@pytest.mark.parametrize(
    ("answer", "arguments", "code", "message"),
    [
        (lambda: ruling("pass"), ["--max-cost", "0.003"], 3, "spend cap"),
        (lambda: refusal(401), [], 2, "refused the key"),
        (lambda: ruling("pass"), ["tones"], 2, "did you mean 'tone'"),
    ],
)
def test_an_unfinished_calibration_is_not_stored(lab, answer, arguments, code, message):
    with scripted_model(lambda asked: answer()) as model:
        done = calibrate(lab, model, *arguments)
    assert done.code == code
    assert message in done.text
    assert not (lab.root / "judges/calibration.json").exists()
