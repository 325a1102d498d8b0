"""Fits the bundled GitHub workflows to a workspace. GitHub reads them only at the repository's root."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from lukre_lab.suite.bundled import WORKFLOWS, bundled_root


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
