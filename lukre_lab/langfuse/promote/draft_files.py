"""Where drafts are kept: out of git, and never written over."""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lukre_lab.common.text_files import TextFileError, read_text
from lukre_lab.langfuse.promote.arguments import TRACE_ID

DRAFT_ENDING = ".draft.yaml"
_IGNORED = f"*{DRAFT_ENDING}*"  # with editors' backups
_MENTION = re.compile(rf"(?:/traces/|\btrace-)({TRACE_ID})")


def case_id_of(trace_id: str) -> str:
    return f"trace-{trace_id}"


def promoted_traces(*folders: Path) -> dict[str, Path]:
    """By the trace that a file's name, id or source gives. It is read as text, since an edit may be half done."""
    found: dict[str, Path] = {}
    for file in (file for folder in folders for file in _yaml_files(folder)):
        try:
            text = re.sub(r"(?m)^ *#.*", "", read_text(file))
        except TextFileError:
            text = ""
        for trace_id in _MENTION.findall(f"{file.name}\n{text}"):
            found.setdefault(trace_id, file)
    return found


def ignore_drafts(folder: Path) -> None:
    """In this folder and below, whatever the workspace's own .gitignore says."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".gitignore").open("a+b") as ignore:
        ignore.seek(0)
        if _IGNORED.encode() not in (rules := ignore.read()).splitlines():
            ignore.write((b"\n" if rules else b"") + f"{_IGNORED}\n".encode())


def save_draft(folder: Path, trace_id: str, text: str) -> Path:
    """The file appears whole or not at all, and only its owner can read it."""
    ignore_drafts(folder)
    file = folder / f"{case_id_of(trace_id)}{DRAFT_ENDING}"
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".", suffix=DRAFT_ENDING) as whole:
        whole.write(text.encode())
        whole.flush()
        os.link(whole.name, file)  # unlike a rename, it refuses to replace a file
    return file


def _yaml_files(folder: Path) -> Iterator[Path]:
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(f for f in folders if f[0] != "." and os.path.realpath(Path(parent, f)) not in seen)
        yield from (Path(parent, n) for n in sorted(names) if n[0] != "." and n.lower().endswith((".yaml", ".yml")))
