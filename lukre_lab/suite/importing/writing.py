"""This module checks sketches, and writes them as case files that people can read."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lukre_lab.errors import InputError
from lukre_lab.suite.case import MAX_TURNS
from lukre_lab.suite.importing.sketches import Batch, LeftOver, Sketch, slug
from lukre_lab.suite.problems import Keys, Place, Problems
from lukre_lab.suite.written import WrittenCase

PART_BYTES = 2_000_000  # keeps a file within the loader's limits on both bytes and values
MAX_OUTPUT_BYTES = 200_000_000
_DRAFT = (
    "# An agent that does nothing would pass. Under `expect`, add tools, rows or reply.numbers, contains_any,\n"
    "# contains_all or matches, or tag the case `restraint`. Then remove `status: draft`.\n"
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PLAIN = re.compile(r"(?!(?:null|true|false|yes|no|on|off|y|n)\Z)[a-z][a-z0-9_-]*")


def case_files(batches: list[Batch], source: str) -> dict[str, str]:
    """The text of each file, by name. Ids begin with the file's name, so that two imports do not clash."""
    source = _UNSTORABLE.sub("?", source)
    problems, stems, ids, files, size = Problems(), _Names(), _Names(), {}, 0
    unplaced = [each for batch in batches if not batch.cases for each in batch.left_over]
    for batch in (batch for batch in batches if batch.cases):
        stem = stems.unique(slug(batch.name, 80) or "imported")
        blocks = [_comment(each) for each in (*unplaced, *batch.left_over)]
        for case in batch.cases:
            blocks.append(_block(case, case.written(ids.unique(f"{stem}-{case.label}"), source), problems))
            if (size := size + len(blocks[-1])) > MAX_OUTPUT_BYTES:
                raise InputError(f"{source}: gives more than the limit of {MAX_OUTPUT_BYTES // 1_000_000} MB of cases")
        for number, part in enumerate(_parts(blocks, source), 1):
            name = f"{stem}.yaml" if number == 1 else f"{stem}.{number}.yaml"
            files[name] = f"# Written by `lab import` from {_printable(source)}.\n{part}"
        unplaced = []
    problems.raise_if_any()
    return files


def write_new(texts: dict[Path, str], out: Path) -> list[Path]:
    """Writes all the files or none. Returns those that were there already with the same text."""
    there = [path for path in texts if path.exists() or path.is_symlink()]
    for path in there:
        if not path.is_file() or path.read_bytes().replace(b"\r\n", b"\n") != texts[path].encode():
            raise InputError(f"{path}: is there already, and differs. Move it away, or choose another --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with ExitStack() as undo:
            for path in (path for path in texts if path not in there):
                with path.open("xb") as file:
                    undo.callback(path.unlink)
                    file.write(texts[path].encode())
            undo.pop_all()
    except OSError as error:
        cause = "it is a file, not a folder" if out.is_file() else error.strerror
        raise InputError(f"{out}: cannot be written to: {cause}") from error
    return there


class _Names:
    def __init__(self) -> None:
        self.taken: set[str] = set()
        self.repeats: Counter[str] = Counter()

    def unique(self, wanted: str) -> str:
        name = wanted
        while name in self.taken:
            self.repeats[wanted] += 1
            name = f"{wanted}-{self.repeats[wanted] + 1}"
        self.taken.add(name)
        return name


def _parts(blocks: list[str], source: str) -> Iterator[str]:
    """Each part ends with a case, since a file of comments alone would not load."""
    part: list[str] = []
    size = 0
    for block in blocks:
        part.append(block)
        if (size := size + len(block.encode())) > 2 * PART_BYTES:
            raise InputError(f"{source}: one case, or the rows that are left out, hold more than the limit of 2 MB")
        if size > PART_BYTES and block.startswith("\n"):
            yield "".join(part)
            part, size = [], 0
    if part:
        yield "".join(part)


def _block(case: Sketch, data: dict[str, Any], problems: Problems) -> str:
    _check(case, data, problems)
    comments = "".join(map(_comment, dict.fromkeys(case.left_over))) + (_DRAFT if case.is_draft else "")
    return f"\n{comments}" + "".join(f"{line}\n" for line in _item(data))


def _check(case: Sketch, data: dict[str, Any], problems: Problems) -> None:
    def report(keys: Keys, cause: str) -> None:
        case.turns[int(keys[1]) if keys[:1] == ("turns",) and keys[1:] else 0].origin.report(problems, cause)

    if len(case.turns) > MAX_TURNS:
        return report(("turns", MAX_TURNS), f"more than the limit of {MAX_TURNS} rows share this id")
    if any(map(_UNSTORABLE.search, _texts(data))):
        return report((), "holds a null or broken character, which cannot be stored; remove it")
    try:
        WrittenCase.model_validate(data)
    except ValidationError as error:
        Place(report).invalid(WrittenCase, error)
    for earlier, later in pairwise(turn for turn in case.turns if turn.today):
        if later.today < earlier.today:
            later.origin.report(problems, f"the date cannot go back from {earlier.today} to {later.today}")
    for turn in case.turns:
        for tool in set(turn.tools) & set(turn.forbidden):
            turn.origin.report(problems, f"{tool} is both expected and forbidden")
    return None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    else:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _item(mapping: dict[str, Any]) -> Iterator[str]:
    for number, line in enumerate(_lines(mapping)):
        yield ("  " if number else "- ") + line


def _lines(mapping: dict[str, Any]) -> Iterator[str]:
    """PyYAML's own writer cannot place comments, and takes far longer over thousands of cases."""
    for key, value in mapping.items():
        if isinstance(value, str):
            yield f"{key}: {_scalar(value)}"
        elif isinstance(value, list) and isinstance(value[0], str):
            yield f"{key}: [{', '.join(map(_scalar, value))}]"
        else:
            yield f"{key}:"
            inner = _lines(value) if isinstance(value, dict) else (line for each in value for line in _item(each))
            yield from (f"  {line}" for line in inner)


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    return '"' + _printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def _printable(text: str) -> str:
    """Python's escapes are YAML's too. Every kind of line break is escaped, so no text can leave its line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _comment(left: LeftOver) -> str:
    lines = [f"{left.place}: {left.cause}", *(f"  {line}" for line in left.text.splitlines())]
    return "".join(f"# {_printable(line)}".rstrip() + "\n" for line in lines)
