import os
import subprocess

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lukre_lab.report.ci_formats import code
from tests.support.lab import REPOSITORY

STEPS = yaml.safe_load((REPOSITORY / ".github/workflows/lab.yml").read_text())["jobs"]["lab"]["steps"]


@given(st.text("`*_[]()<>!@#|\\\n\r\x1b a", max_size=300))
@example("``` <img src=x> [a](b) @everyone")
def test_any_text_stays_one_code_span_in_markdown(text):
    (inline,) = [token for token in MarkdownIt().parse(f"- {code(text)}") if token.type == "inline"]
    assert [child.type for child in inline.children] == ["code_inline"]


def run_step(folder, name, commands, **env):
    """Runs a step's script with stand-ins for the commands that it calls, and returns their calls."""
    for command, script in commands.items():
        (folder / command).write_text(f'#!/bin/bash\necho "$@" >> calls\n{script}\n')
        (folder / command).chmod(0o755)
    (folder / "calls").touch()
    script = next(step["run"] for step in STEPS if step.get("name", "").startswith(name))
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "page", "BASELINE": "base", **env}
    status = subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=env).returncode
    return status, (folder / "calls").read_text()


FAILING_LAB = {"lab": "mkdir -p reports/ci; echo summary > reports/ci/summary.md; exit 1"}


def test_the_workflow_calls_no_model_without_a_key(tmp_path):
    assert run_step(tmp_path, "Run the cheap", FAILING_LAB) == (0, "")
    assert "only `lab check` ran" in (tmp_path / "page").read_text()


@pytest.mark.parametrize("has_baseline", [True, False])
def test_the_workflow_gates_or_says_how_to(tmp_path, has_baseline):
    if has_baseline:
        (tmp_path / "base").mkdir()
        (tmp_path / "base/run.json").touch()
    status, calls = run_step(tmp_path, "Run the cheap", FAILING_LAB, OPENAI_API_KEY="k")
    assert (status, "--baseline base" in calls, "blame --baseline" in calls) == (1, has_baseline, has_baseline)
    assert ("lab baseline RUN" in (tmp_path / "page").read_text()) != has_baseline


@pytest.mark.parametrize(("earlier", "call"), [("", "--silent issues/7/comments"), ("42", "PATCH issues/comments/42")])
def test_the_workflow_keeps_one_comment(tmp_path, earlier, call):
    (tmp_path / "reports/ci").mkdir(parents=True)
    (tmp_path / "reports/ci/summary.md").touch()
    _, calls = run_step(tmp_path, "Comment", {"gh": f"printf '{earlier}'"}, ISSUES="issues", NUMBER="7")
    assert call in calls.splitlines()[-1]
