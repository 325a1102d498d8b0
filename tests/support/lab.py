"""Drives the real `lab` command in a workspace of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil
import yaml

REPOSITORY = Path(__file__).parents[2]
LAB = Path(sys.executable).with_name("lab")
LOOP = "tool_loop.py"
OWN_VARIABLES = ("LANGFUSE_", "OPENAI_", "ANTHROPIC_", "OPENROUTER_", "OLLAMA_", "LAB_", "GITHUB_", "FORCE_COLOR")


def expense_case(case_id, amount="45,90", **more):
    expect = {
        "tools": ["create_transaction"],
        "created": {"transactions": [{"amount": amount, "type": "expense", "category": "groceries"}]},
        "reply": {"numbers": [amount]},
    }
    return {"id": case_id, "turns": [{"say": f"gastei {amount} no mercado ({case_id})", "expect": expect}], **more}


def expense_cases(count):
    """Each has its own amount, and an id without digits, which would count as something the member said."""
    names = (f"{number:04}".translate(str.maketrans("0123456789", "abcdefghij")) for number in range(count))
    return [expense_case(f"case-{name}", f"{100 + number},50") for number, name in enumerate(names)]


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


class Lab:
    def __init__(self, root, cases=(), source=REPOSITORY, parts=("lab.toml", "profile")):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        for part in parts:
            (shutil.copytree if (source / part).is_dir() else shutil.copy)(source / part, self.root / part)
        if cases:
            self.write_cases(cases)
        self._temporary = tempfile.TemporaryDirectory(prefix="lab-test-")
        self.temporary = Path(self._temporary.name)
        self.temporary.chmod(0o711)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OWN_VARIABLES)}
        self.env = {**inherited, "TMPDIR": str(self.temporary), "COLUMNS": "200"}

    def with_tool_loop(self):
        """Tests the example's Python agent in place of Hermes, which takes longer to start."""
        shutil.copytree(REPOSITORY / "examples", self.root / "examples", ignore=lambda _, names: set(names) - {LOOP})
        self.edit("lab.toml", "# callable =", "callable =")
        return self

    def write_cases(self, cases, name="expenses/cases.yaml"):
        file = self.root / "cases" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(yaml.safe_dump(list(cases), allow_unicode=True, sort_keys=False))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def start(self, *arguments, program=LAB, **env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([program, *map(str, arguments)], cwd=self.root, env=self.env | env, text=True, **pipes)

    def finish(self, process, stdin=None, seconds=150):
        try:
            out, err = process.communicate(stdin, timeout=seconds)
        finally:
            process.kill()
        assert "Traceback" not in err, err
        return Done(process.returncode, out, err)

    def __call__(self, *arguments, stdin=None, **env):
        return self.finish(self.start(*arguments, **env), stdin)

    def run(self, model, *arguments, name="gpt-5-mini", out="out", **env):
        return self("run", "--model", name, "--base-url", model.url, "--out", out, *arguments, **env)

    def record(self, out="out"):
        return json.loads((self.root / out / "run.json").read_text())

    def trials(self, out="out"):
        return [json.loads(line) for line in (self.root / out / "trials.jsonl").read_text().splitlines()]

    def by_case(self, out="out"):
        return {trial["case"]: trial for trial in self.trials(out)}

    def processes(self):
        """Those of this workspace's stacks: each names the temporary folder, or runs in it or here."""
        found = []
        for process in psutil.process_iter(["cmdline", "cwd", "status"]):
            places = " ".join([*(process.info["cmdline"] or []), process.info["cwd"] or ""])
            if process.info["status"] != "zombie" and (str(self.temporary) in places or str(self.root) in places):
                found.append(process)
        return found

    def leftovers(self):
        return [*self.temporary.iterdir(), *(process.info["cmdline"] for process in self.processes())]


def faults(trial):
    return {v["grader"]: v["reason"] for v in trial["verdicts"] if v["outcome"] != "pass"}
