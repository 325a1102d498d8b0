"""Each limit refuses in a process whose memory and CPU time are capped."""

import shutil
import subprocess
import sys

import pytest

from lukre_lab.errors import LabError
from lukre_lab.hermes.profile import load_profile
from lukre_lab.suite.files import load_env_file
from lukre_lab.suite.workspace import load_workspace

LOAD = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from pathlib import Path
from lukre_lab.errors import LabError
from lukre_lab.judges.rubrics import load_rubrics
from lukre_lab.results.safe_settings import safe_profile
from lukre_lab.hermes.profile import load_profile
from lukre_lab.suite.files import load_env_file
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import load_workspace
root = Path(sys.argv[1])
try:
    load_env_file(root)
    workspace = load_workspace(root)
    profile = load_profile(root / "profile")
    safe_profile(profile.settings, profile.files, workspace.config)
    load_rubrics(root)
    load_cases(workspace)
except LabError as error:
    print(error)
"""
CASE, PROFILE = "cases/x.yaml", "profile/config.yaml"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
DEEP = "limit of 30 levels"
PAST_A_LIMIT = {
    "case size": (CASE, None, "limit of 10 MB"),
    "case nesting": (CASE, "[" * 500_000, DEEP),
    "case aliases": (CASE, ALIASES, "limit of 500,000 values"),
    "case values": (CASE, "[" + "a," * 4_000_000 + "]", "limit of 1,000,000 values"),
    "case faults": (CASE, "- a\n" * 20_000, "limit of 1,000 problems"),
    "case keys": (CASE, "".join(f"k{n}: a\n" for n in range(20_000)), "too many to list"),
    "turns": (CASE, "turns:\n" + "- say: oi\n" * 20_000, "at most 50"),
    "message": (CASE, "turns:\n- say: " + "a" * 9_000_000, "limit of 65,536 characters"),
    "profile size": (PROFILE, None, "limit of 1 MB"),
    "profile nesting": (PROFILE, "a: " + "[" * 900 + "]" * 900, DEEP),
    "profile aliases": (PROFILE, ALIASES, "limit of 500,000 values"),
    "profile cycle": (PROFILE, "a: &a [*a]", "names no anchor that ends above it"),
    "toml size": ("lab.toml", None, "limit of 1 MB"),
    "toml arrays": ("lab.toml", "a = " + "[" * 500_000, DEEP),
    "toml nesting": ("lab.toml", "a = " + "[" * 30 + "]" * 30, DEEP),
    "toml dotted key": ("lab.toml", "a" + ".a" * 400_000 + " = 1", DEEP),
    "env size": (".env", None, "limit of 1 MB"),
    "rubric": ("judges/x.md", "a" * 50_001, "limit of 50,000 characters"),
}


@pytest.fixture
def root(workspace, example):
    shutil.copytree(example.root / "profile", workspace.root / "profile")
    return workspace.root


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_limit_refuses_under_a_memory_cap(root, limit):
    name, text, cause = PAST_A_LIMIT[limit]
    (root / name).parent.mkdir(exist_ok=True)
    with (root / name).open("w") as file:
        file.write(text) if text else file.truncate(2 << 30)
    done = subprocess.run([sys.executable, "-c", LOAD, root], capture_output=True, text=True, check=True)
    assert name in done.stdout
    assert cause in done.stdout


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("lab.toml", '```toml\nlocale = "es"\n```\n', ":1: .*remove the ```"),
        ("lab.toml", '\nlocale =\xa0"es"\n', ":2: .*no-break space"),
        ("lab.toml", "locale = “es”\n", ":1: .*straight quotes"),
        ("lab.toml", "a = 1e99999999999999999999\n", ": .*exponent"),
        (PROFILE, "```yaml\na: 1\n```\n", ":1: .*remove the ```"),
        (PROFILE, "model:\n\tdefault: x\n", ":2: .*not tabs"),
        (PROFILE, "model:\n  default:\xa0x\n  max_tokens: 1\n", ":2: .*no-break space"),
        (PROFILE, "model:\n\xa0\xa0default: x\n", ":2: .*no-break space"),
        (PROFILE, "since: 2026-02-30\n", ": .*day"),
        (PROFILE, "a: 1\nprefill_messages_file: [a.json]\n", ":2: .*a file's name"),
        (PROFILE, "platform_toolsets: [finance]\n", ":1: .*a mapping"),
        (".env", "\nSOME_KEY=“abc”\n", ":2: curly quotes"),
    ],
)
def test_a_slip_in_settings_names_its_cause(root, name, text, message):
    (root / name).write_text(text, "utf-8")
    load = {"lab.toml": load_workspace, ".env": load_env_file, PROFILE: lambda root: load_profile(root / "profile")}
    with pytest.raises(LabError, match=name + message):
        load[name](root)


def test_a_profile_is_not_held_to_the_rules_for_cases(root):
    (root / PROFILE).write_text("a: 1 #note\nb: [1,2]\nc: !!int '3'\n")
    assert load_profile(root / "profile").settings == {"a": 1, "b": [1, 2], "c": 3}
