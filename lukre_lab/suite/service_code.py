"""This module finds the services' own code, so that a run can record which version of it was tested."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from lukre_lab.errors import InputError
from lukre_lab.suite.config import Service
from lukre_lab.suite.workspace import Workspace

MAX_FILES = 5000
SOURCES = frozenset((
    ".py", ".sql", ".js", ".mjs", ".cjs", ".ts", ".go", ".rs", ".rb", ".java", ".kt", ".cs", ".php", ".ex", ".exs",
    ".sh", ".prisma",
))  # fmt: skip
_NOT_ITS_OWN = frozenset(("node_modules", "__pycache__", "site-packages", "venv", "target", "tests", "test"))
_THE_LABS = ("cases", "graders", "judges", "profile", "reports", "docs", "docker", "examples")


def code_hashes(workspace: Workspace) -> dict[str, str]:
    """Returns a short hash of each file, by a name that is the same on every machine."""
    hashes = {}
    for server in workspace.config.servers.values():
        for place in code_places(workspace, server):
            for file in islice(_files(place, workspace, is_named=server.code is not None), MAX_FILES):
                base = (
                    workspace.root if file.is_relative_to(workspace.root) and "-m" not in server.start else place.parent
                )
                with suppress(OSError):
                    content = file.read_bytes().replace(b"\r\n", b"\n")
                    hashes[file.relative_to(base).as_posix()] = hashlib.sha256(content).hexdigest()[:12]
    return dict(sorted(hashes.items()))


def code_places(workspace: Workspace, server: Service) -> list[Path]:
    """These are the files that its commands name, with their folders, and the packages that they run."""
    root, places = workspace.root, []
    if server.code is not None:
        if lacking := [name for name in server.code if not (root / name).exists()]:
            raise InputError(f"lab.toml: code: there is no {lacking[0]} in {root}.")
        return [(root / name).resolve() for name in server.code]
    for command in (server.migrate, server.start, server.command):
        for before, word in zip(["", *command], command, strict=False):
            module = word.partition(":")[0]
            if before == "-m" or (
                ":" in word and module.replace(".", "_").isidentifier()
            ):  # as in uvicorn app.main:app
                places += _package(module, root)
            elif len(word) < 256 and (file := root / word).is_file():
                if file.suffix in SOURCES:
                    places += [file.resolve(), file.resolve().parent]
                elif file.resolve().is_relative_to(root):  # a program that was built here, and not an interpreter
                    places.append(file.resolve())
    return list(dict.fromkeys(places))


def _package(module: str, root: Path) -> list[Path]:
    """Finds a module without importing it."""
    top, *inner = module.split(".")
    with suppress(ImportError, ValueError):
        if spec := PathFinder.find_spec(top, [str(root)]) or find_spec(top):
            if not spec.submodule_search_locations:
                return [Path(spec.origin)] if spec.origin and spec.has_location else []
            folder = Path(next(iter(spec.submodule_search_locations)))
            return [folder.joinpath(*inner) if folder.joinpath(*inner).is_dir() else folder]
    return []


def _files(place: Path, workspace: Workspace, *, is_named: bool) -> Iterator[Path]:
    """In a folder that lab.toml names, every file counts, and elsewhere only source files do."""
    if place.is_file():
        yield place
    for folder, folders, files in os.walk(place):
        others = _NOT_ITS_OWN | set(_THE_LABS if Path(folder) == workspace.root else ())
        folders[:] = sorted(name for name in folders if name not in others and not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if is_named or path.suffix in SOURCES)
