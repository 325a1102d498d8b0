"""This module writes draft cases, which stay out of git and are never overwritten."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

DRAFT_ENDING = ".draft.yaml"
_IGNORED = f"*{DRAFT_ENDING}*"  # with editors' backups
_PLAIN = re.compile(r"\w(?:[\w ./$()+-]*[\w.)])?")
_NOT_TEXT = frozenset(("null", "true", "false", "yes", "no", "on", "off"))
_WIDTH = 100
_JSON_IN = ("calls", "holds")  # under these keys, text that looks like a number must stay text


def yaml_lines(mapping: Mapping[str, object], *, is_json: bool = False) -> Iterator[str]:
    """What is short stays on one line. PyYAML's own writer cannot do that, nor place comments."""
    for key, value in mapping.items():
        inner = is_json or key in _JSON_IN
        line = f"{scalar(key)}: {_in_one_line(value, is_json=inner)}"
        if isinstance(value, list) and (len(line) > _WIDTH or key == "turns"):
            yield f"{scalar(key)}:"
            for item in value:
                first, *rest = _item(item, is_json=inner, in_block=key == "turns")
                yield from (f"  - {first}", *(f"    {line}" for line in rest))
        elif isinstance(value, dict) and len(line) > _WIDTH:
            yield from (f"{scalar(key)}:", *(f"  {line}" for line in yaml_lines(value, is_json=inner)))
        else:
            yield line


def _item(item: object, *, is_json: bool, in_block: bool) -> list[str]:
    line = _in_one_line(item, is_json=is_json)
    return (
        list(yaml_lines(item, is_json=is_json))
        if isinstance(item, dict) and (in_block or len(line) > 2 * _WIDTH)
        else [line]
    )


def _in_one_line(value: object, *, is_json: bool) -> str:
    if isinstance(value, dict):
        cells = (f"{scalar(k)}: {_in_one_line(v, is_json=is_json or k in _JSON_IN)}" for k, v in value.items())
        return f"{{{', '.join(cells)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_in_one_line(each, is_json=is_json) for each in value)}]"
    if isinstance(value, str):
        return quoted(value) if is_json and not value[:1].isalpha() else scalar(value)
    return json.dumps(value)


def comment(text: str) -> list[str]:
    """`splitlines` breaks wherever YAML would, so no line escapes its comment."""
    return [f"# {'    ' if n else ''}{_visible(line)}".rstrip() for n, line in enumerate(text.splitlines())]


def scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) and text.lower() not in _NOT_TEXT else quoted(text)


def quoted(text: str) -> str:
    storable = re.sub("[\0\ud800-\udfff]", "\ufffd", text)
    return _visible(json.dumps(storable, ensure_ascii=False))


def _visible(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def ignore_drafts(folder: Path) -> None:
    """In this folder and below, whatever the workspace's own .gitignore says."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".gitignore").open("a+b") as ignore:
        ignore.seek(0)
        if _IGNORED.encode() not in (rules := ignore.read()).splitlines():
            ignore.write((b"\n" if rules else b"") + f"{_IGNORED}\n".encode())


def save_draft(folder: Path, case_id: str, text: str) -> Path:
    """The file appears whole or not at all, and only its owner can read it."""
    ignore_drafts(folder)
    file = folder / f"{case_id}{DRAFT_ENDING}"
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".", suffix=DRAFT_ENDING) as whole:
        whole.write(text.encode())
        whole.flush()
        os.link(whole.name, file)  # unlike a rename, it refuses to replace a file
    return file
