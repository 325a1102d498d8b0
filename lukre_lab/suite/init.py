"""`lab init` writes an editable copy of the bundled workspace, with GitHub workflows that fit its place."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit, urlunsplit

from lukre_lab.errors import InputError
from lukre_lab.suite.bundled import WORKFLOWS, bundled_files, bundled_root
from lukre_lab.suite.files import TextFileError, read_text

FOR_ANY_AGENT = (".env.example", "docs/case.schema.json")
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
    """This says which files `lab init` wrote, and which it left as they were."""

    package: str | None  # what the workflows install
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    workflows: list[str] = field(default_factory=list)  # like the other names, relative to the workspace
    not_ignored: list[str] = field(default_factory=list)  # lines that the folder's own .gitignore lacks

    @property
    def workflows_to_edit(self) -> list[str]:
        """Those that name nothing which another machine could install."""
        reachable = self.package and not self.package.startswith("git+file:")
        return [] if reachable else [name for name in self.workflows if name in self.written]


def init_workspace(folder: Path, own: Mapping[str, bytes] | None = None) -> NewWorkspace:
    """`own` holds the files of another agent, which take the place of Lukre's."""
    source = bundled_root()
    new = NewWorkspace(pinned_source(distribution("lukre-lab").read_text("direct_url.json")))
    names = [name for name in bundled_files(source) if name not in WORKFLOWS] if own is None else FOR_ANY_AGENT
    contents = {name: (source / name).read_bytes() for name in names} | dict(own or {})
    for path, text in workflows_for(folder, new.package):
        new.workflows.append(os.path.relpath(path, folder.resolve()))
        contents[new.workflows[-1]] = text.encode()
    contents[".gitignore"] = "".join(f"{line}\n" for line in IGNORED).encode()
    places = {name: Path(os.path.normpath(folder.resolve() / name)) for name in contents}
    for parent in sorted({parent for place in places.values() for parent in place.parents}):
        if parent.exists() and not parent.is_dir():
            raise InputError(f"{parent} is a file, and the workspace needs a folder there. Nothing was written.")
    for name, content in contents.items():
        (new.written if _create(places[name], content) else new.kept).append(name)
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


def repository_around(folder: Path) -> Path | None:
    return next((place for place in (folder.resolve(), *folder.resolve().parents) if (place / ".git").exists()), None)


def workflows_for(folder: Path, package: str | None) -> Iterator[tuple[Path, str]]:
    """Each one's place and text. Where another workspace has the usual name, the folder's is added to it."""
    root = repository_around(folder) or folder.resolve()
    inside = folder.resolve().relative_to(root).as_posix()
    first = root / WORKFLOWS[0]
    taken = inside != "." and first.is_file() and _working_directory(inside).encode() not in first.read_bytes()
    suffix = "-" + re.sub(r"\W+", "-", inside) if taken else ""
    for name in WORKFLOWS:
        text = _installing((bundled_root() / name).read_text("utf-8"), package)
        text = text if inside == "." else _moved(text, inside)
        text = re.sub(r"(?m)^name: lab|workflows/lab(?=\.yml)|<!-- lukre-lab", rf"\g<0>{suffix}", text)
        yield (root / name).with_stem(Path(name).stem + suffix), text


def _installing(workflow: str, package: str | None) -> str:
    # Never the bare name: the project is not on PyPI, so whatever has that name there is someone else's.
    line = f"LAB_PACKAGE: {json.dumps(package or '')} # what pip installs: git+URL@COMMIT, or a wheel's path"
    return re.sub(r"LAB_PACKAGE: .*", lambda _: line, workflow)


def _working_directory(inside: str) -> str:
    return f"working-directory: {_quoted(inside)}"


def _moved(workflow: str, inside: str) -> str:
    """Shell steps follow the working directory. Path filters and actions start from the root."""
    pattern = re.sub(r"[*?+\[\]!]", r"\\\g<0>", inside)
    glob = re.sub(r"[*?\[]", r"[\g<0>]", inside)  # the actions escape another way
    in_quotes = glob.replace("'", "''")
    workflow = workflow.replace(_working_directory("."), _working_directory(inside))
    workflow = re.sub(r'- "(\w+/\*\*|lab\.toml)"', lambda path: f"- {_quoted(f'{pattern}/{path[1]}')}", workflow)
    workflow = re.sub(r"path: (reports/\w+)", lambda path: f"path: {_quoted(f'{glob}/{path[1]}')}", workflow)
    return workflow.replace("hashFiles('reports/", f"hashFiles('{in_quotes}/reports/")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
