"""The lab as people get it: built, and installed far from the checkout."""

import json
import os
import subprocess
import sys
import zipfile

from uv import find_uv_bin

from tests.support import lab as support
from tests.support.lab import REPOSITORY, Lab
from tests.support.scripted_model import right_agent, scripted_model


def uv(*arguments):
    subprocess.run([find_uv_bin(), "-q", *arguments], check=True, timeout=300)


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_a_wheel_runs_at_once_and_writes_a_workspace(tmp_path, monkeypatch):
    home = tmp_path / "Área de trabalho"
    uv("build", REPOSITORY, "--out-dir", home)  # by way of the source archive
    (wheel,) = home.glob("*.whl")
    package = {path.relative_to(REPOSITORY).as_posix() for path in files_in(REPOSITORY / "lukre_lab")}
    assert {name for name in package if not name.endswith(".py")} <= set(zipfile.ZipFile(wheel).namelist())

    environment = home / "instalação"
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, "--constraints", REPOSITORY / "requirements.lock", wheel)
    monkeypatch.setattr(support, "LAB", environment / "bin/lab")
    monkeypatch.delitem(os.environ, "PYTHONDONTWRITEBYTECODE", raising=False)
    installed = files_in(environment)

    lab = Lab(home / "finanças da família", parts=())
    lab.write_cases(support.expense_cases(1), "../mine.yaml")
    with scripted_model(right_agent) as model:
        done = lab("run", "mine.yaml", "--model", "gpt-5-mini", "--base-url", model.url)
    assert (done.code, "bundled example" in done.err) == (0, True), done.text
    (run,) = (lab.root / "reports").glob("*/run.json")
    assert [trial["outcome"] for trial in lab.trials(run.parent)] == ["pass"]
    assert "100,50" in lab("show", run.parent.name, "case-aaaa").out
    assert files_in(environment) == installed

    assert "set LAB_PACKAGE" in lab("init").out
    checked = lab("check", "--tag", "smoke", "--json")
    assert (checked.code, "bundled" in checked.err) == (0, False), checked.text
    assert json.loads(checked.out)["cases"] > 0
