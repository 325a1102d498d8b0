"""This module finds the bundled example workspace. The build reads this file too, so it imports nothing of ours."""

import os
import shutil
import subprocess
from pathlib import Path

IN_WHEEL = "lukre_lab/example_workspace"
WORKFLOWS = (".github/workflows/lab.yml", ".github/workflows/lab-sharded.yml")
FOLDERS = ("profile", "cases", "graders", "judges", "docker")
FILES = ("lab.toml", "compose.lab.yml", ".env.example", "docs/case.schema.json", "examples/tool_loop.py", *WORKFLOWS)
PRIVATE = ("*.draft.yaml*", ".env", "*.pyc")  # left out even where there is no git to ask


def bundled_root() -> Path:
    """Inside the package, or the checkout itself for an editable install."""
    top = Path(__file__).resolve().parents[2]
    return top / IN_WHEEL if (top / IN_WHEEL).is_dir() else top


def bundled_files(root: Path) -> list[str]:
    """Relative to `root`."""
    paths = [*(root / name for name in FILES), *(path for name in FOLDERS for path in (root / name).rglob("*"))]
    names = {
        path.relative_to(root).as_posix() for path in paths if path.is_file() and not any(map(path.match, PRIVATE))
    }
    return sorted(names - _ignored_by_git(root))


def _ignored_by_git(root: Path) -> set[str]:
    if not ((root / ".git").exists() and shutil.which("git")):
        return set()
    command = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *FOLDERS]
    return set(os.fsdecode(subprocess.check_output(command, cwd=root)).split("\0"))
