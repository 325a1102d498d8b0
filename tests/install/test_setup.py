"""`lab init`, `lab doctor`, `.env`, and the command's manners."""

import json
import os
import re
import subprocess
import sys

import pytest
import yaml

from lukre_lab.errors import LabError
from lukre_lab.suite.bundled import WORKFLOWS, bundled_files
from lukre_lab.suite.files import load_env_file
from lukre_lab.suite.init import init_workspace, pinned_source
from tests.support.lab import LAB, Lab, expense_cases
from tests.support.scripted_model import scripted_model


def test_drafts_and_what_git_ignores_are_not_bundled(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "cases").mkdir()
    for name in ("a.yaml", "b.draft.yaml", "só meu.yaml", ".env"):
        (tmp_path / "cases" / name).touch()
    (tmp_path / "cases/.gitignore").write_text("só*\n")
    assert bundled_files(tmp_path) == ["cases/.gitignore", "cases/a.yaml"]


def test_init_writes_a_whole_workspace(tmp_path):
    assert init_workspace(tmp_path).not_ignored == []
    case = next((tmp_path / "cases/expenses").glob("*.yaml"))
    assert (case.parent / re.search(r"\$schema=(.*)", case.read_text())[1]).is_file()
    assert [yaml.safe_load((tmp_path / name).read_text())["env"]["LAB_PACKAGE"] for name in WORKFLOWS] == ["", ""]
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    asked = [".env", "reports/1/run.json", "reports/baseline/run.json", ".env.example"]
    assert subprocess.check_output(["git", "check-ignore", *asked], cwd=tmp_path, text=True).split() == asked[:2]


def test_init_overwrites_nothing(tmp_path):
    for name in ("lab.toml", ".gitignore"):
        (tmp_path / name).write_text("mine")
    new = init_workspace(tmp_path)
    assert {name: (tmp_path / name).read_text() for name in new.kept} == {"lab.toml": "mine", ".gitignore": "mine"}
    assert ".env" in new.not_ignored


def test_init_writes_nothing_when_a_file_is_in_the_way(tmp_path):
    (tmp_path / "profile").touch()
    with pytest.raises(LabError, match="profile is a file"):
        init_workspace(tmp_path)
    assert os.listdir(tmp_path) == ["profile"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("url", "pinned"),
    [
        ("https://ana:s3cret@example.com:8443/lab.git?token=s3cret", "git+https://example.com:8443/lab.git@abc"),
        ("https://s3cret@example.com/lab", "git+https://example.com/lab@abc"),
        ("ssh://git@example.com/lab.git", "git+ssh://git@example.com/lab.git@abc"),
        ("file:///srv/lab", "git+file:///srv/lab@abc"),
    ],
)
def test_the_source_is_pinned_without_credentials(url, pinned):
    assert pinned_source(json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}})) == pinned


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_workspaces_env_file_is_read_and_the_environment_wins(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(os, "environ", {"B": "real"})
    (tmp_path / "lab.toml").touch()
    (tmp_path / ".env").write_text('export A="ação" # why\r\n\r\nB=file\r\n', encoding)
    load_env_file(tmp_path / "cases")
    assert (os.environ["A"], os.environ["B"]) == ("ação", "real")


@pytest.mark.parametrize("line", ['KEY="s3cret', "KEY: s3cret", "s3cret"])
def test_a_bad_line_is_named_but_not_shown(tmp_path, line):
    (tmp_path / ".env").write_text(f"# keys\n\n\n{line}\n")
    with pytest.raises(LabError, match=r"\.env:4: ") as raised:
        load_env_file(tmp_path)
    assert "s3cret" not in str(raised.value)


def test_doctor_fails_only_for_what_a_run_needs(tmp_path):
    lab = Lab(tmp_path, expense_cases(1))
    lab.env["DOCKER_HOST"] = f"unix://{lab.temporary}/no-engine"
    done = lab("doctor", "--model", "cheap", "--json")
    states = {finding["subject"]: finding["state"] for finding in json.loads(done.out)["findings"]}
    assert (done.code, states.pop("Model"), states.pop("Docker")) == (2, "broken", "optional")
    assert states == dict.fromkeys(["Python", "Workspace", "Hermes", "PostgreSQL", "Langfuse"], "ok")
    (tmp_path / ".env").write_text("OPENAI_API_KEY=s3cret\n")
    (tmp_path / "lab.toml").write_text(
        re.sub("\ncheap = .*", '\ncheap = "openai/m"', (tmp_path / "lab.toml").read_text())
    )
    with scripted_model(None, models=[{"id": "m"}]) as model:
        done = lab("doctor", "--model", "cheap", OPENAI_BASE_URL=model.url)
    assert "OPENAI_API_KEY is accepted" in done.out
    assert (done.code, "s3cret" in done.text, "\x1b" in done.text, lab.leftovers()) == (0, False, False, [])


def test_commands_that_write_to_a_workspace_refuse_the_bundled_one(tmp_path):
    done = Lab(tmp_path, parts=())("promote", "a" * 32)
    assert (done.code, "lab init" in done.err) == (2, True)


def test_version_completion_and_a_narrow_encoding(tmp_path):
    lab = Lab(tmp_path, parts=())
    assert re.fullmatch(r"lukre-lab \d\S+\n", lab("--version").out)
    assert lab(_LAB_COMPLETE="complete_bash", COMP_WORDS="lab doc", COMP_CWORD="1").out.split() == ["doctor"]
    assert "a\\xe7\\xe3o" in lab("init", "ação", PYTHONIOENCODING="ascii").out


@pytest.mark.parametrize("argument", ["-h", "--version", "init"])
def test_a_closed_pipe_is_quiet_and_is_no_broken_gate(tmp_path, argument):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([LAB, argument], cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", LAB, "-h"], capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "typer" in imported
    assert not imported & {"pydantic", "pydantic_core", "aiohttp", "httpx", "psycopg", "yaml", "jinja2"}


def workflow_at(root, name="lab.yml"):
    return yaml.safe_load((root / ".github/workflows" / name).read_text())


def test_init_inside_a_repository_puts_workflows_at_its_root(tmp_path):
    (tmp_path / ".git").mkdir()
    init_workspace(tmp_path / "tools/evals")
    assert not (tmp_path / "tools/evals/.github").exists()
    watched = workflow_at(tmp_path)[True]["pull_request"]["paths"]
    assert {"tools/evals/profile/**", "tools/evals/lab.toml", ".github/workflows/lab.yml", "**.py"} <= set(watched)
    for name in ("lab.yml", "lab-sharded.yml"):
        workflow = workflow_at(tmp_path, name)
        assert workflow["defaults"]["run"]["working-directory"] == "tools/evals"
        steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
        from_the_root = " ".join(f"{step.get('if')} {step.get('with')}" for step in steps)
        assert set(re.findall(r"[\w/]*reports/", from_the_root)) == {"tools/evals/reports/"}


def test_each_workspace_of_a_repository_has_its_own_workflows(tmp_path):
    (tmp_path / ".git").mkdir()
    assert [bool(init_workspace(tmp_path / name).written) for name in "abab"] == [True, True, False, False]
    second = workflow_at(tmp_path, "lab-b.yml")
    assert (second["name"], second["defaults"]["run"]["working-directory"]) == ("lab-b", "b")
    assert len(list((tmp_path / ".github/workflows").iterdir())) == 4
