"""`lab init`: an editable copy of the bundled workspace."""

import json
import re
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit, urlunsplit

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text_files import TextFileError, read_text
from lukre_lab.suite.bundled import WORKFLOWS, bundled_files, bundled_root

IGNORED = (
    ".env",
    "__pycache__/",
    "*.draft.yaml*",
    "reports/*",
    "!reports/baseline/",
    "reports/baseline/*",
    "!reports/baseline/run.json",
    "!reports/baseline/cases.jsonl",
    "!reports/baseline/trials.jsonl.xz",
)


@dataclass
class NewWorkspace:
    package: str | None  # what the workflows install
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    not_ignored: list[str] = field(default_factory=list)  # lines that the folder's own .gitignore lacks

    @property
    def workflows_to_edit(self) -> list[str]:
        """Those that name nothing which another machine could install."""
        reachable = self.package and not self.package.startswith("git+file:")
        return [] if reachable else [name for name in WORKFLOWS if name in self.written]


def init_workspace(folder: Path) -> NewWorkspace:
    source = bundled_root()
    new = NewWorkspace(pinned_source(distribution("lukre-lab").read_text("direct_url.json")))
    contents = {name: (source / name).read_bytes() for name in bundled_files(source)}
    for name in WORKFLOWS:
        contents[name] = _installing(contents[name], new.package)
    contents[".gitignore"] = "".join(f"{line}\n" for line in IGNORED).encode()
    for parent in sorted({parent for name in contents for parent in (folder / name).parents}):
        if parent.exists() and not parent.is_dir():
            raise SetupError(f"{parent} is a file, and the workspace needs a folder there. Nothing was written.")
    for name, content in contents.items():
        (new.written if _create(folder / name, content) else new.kept).append(name)
    new.not_ignored = _lacking(folder / ".gitignore")
    return new


def pinned_source(direct_url: str | None) -> str | None:
    """What pip installs to get this very commit, from the text of direct_url.json. None unless it came from git."""
    origin = json.loads(direct_url or "{}")
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    url = urlsplit(origin["url"].removeprefix("git+"))
    login = "git@" if url.scheme == "ssh" and url.username == "git" else ""  # everyone's name there, so no secret
    address = urlunsplit((url.scheme, login + url.netloc.rpartition("@")[2], url.path, "", ""))
    inside = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    return f"git+{address}@{origin['vcs_info']['commit_id']}{inside}"


def _installing(workflow: bytes, package: str | None) -> bytes:
    # Never the bare name: the project is not on PyPI, so whatever has that name there is someone else's.
    line = f"LAB_PACKAGE: {json.dumps(package or '')} # what pip installs: git+URL@COMMIT, or a wheel's path"
    return re.sub(rb"LAB_PACKAGE: .*", lambda _: line.encode(), workflow)


def _create(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def _lacking(gitignore: Path) -> list[str]:
    try:
        present = read_text(gitignore).split()
    except TextFileError:
        present = []
    return [line for line in IGNORED if line not in present]
