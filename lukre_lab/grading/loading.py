"""Loads a workspace's own graders, and names everything that decides a verdict with one hash."""

import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import cast

from lukre_lab.common.digest import digest
from lukre_lab.common.errors import SetupError
from lukre_lab.common.text_files import TextFileError, read_text
from lukre_lab.grading.evidence import Grader
from lukre_lab.grading.grade import BUILT_IN
from lukre_lab.suite.config import Config
from lukre_lab.suite.faults import unknown
from lukre_lab.suite.workspace import Workspace

FOLDER = "graders"

_PACKAGE = Path(__file__).parents[1]
# What the built-in graders lean on outside their folder.
_SHARED_SOURCES = ("common/amounts.py", "common/text.py", "common/tool_names.py", "results/changes.py")


@dataclass(frozen=True)
class Graders:
    extra: dict[str, Grader]  # the workspace's, by name
    hash: str  # equal where the same transcript gets the same verdicts


def load_graders(workspace: Workspace) -> Graders:
    folder = workspace.root / FOLDER
    visible = (path for path in folder.rglob("*.py") if not path.name.startswith("."))
    sources = {path: _source(path, workspace.root) for path in sorted(visible)}
    # A package of their own lets graders share code: `from ._words import ...`.
    own = {path.relative_to(folder).as_posix(): source for path, source in sources.items()}
    package = ModuleType(f"lab_graders_{digest([str(folder), own])}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    extra = {
        path.stem: _load(path, source, package.__name__)
        for path, source in sources.items()
        if path.parent == folder and not path.name.startswith("_")
    }
    for name in workspace.config.graders.off:
        if name not in (known := [*BUILT_IN, *extra]):
            raise SetupError(f"lab.toml: graders.off: {unknown('grader', name, known)}")
    if {*BUILT_IN, *extra} <= set(workspace.config.graders.off):
        raise SetupError("lab.toml: graders.off turns every grader off, so nothing could be measured.")
    return Graders(extra, digest([own, _built_in_sources(), _deciding_settings(workspace.config)]))


def _source(path: Path, root: Path) -> str:
    try:
        return read_text(path)
    except TextFileError as error:
        raise SetupError(f"{path.relative_to(root).as_posix()}: {error}") from error


def _load(path: Path, source: str, package: str) -> Grader:
    name = f"{FOLDER}/{path.name}"
    if path.stem in BUILT_IN:
        raise SetupError(f"{name}:1: {path.stem!r} is the name of a built-in grader; rename the file")
    module = ModuleType(f"{package}.{path.stem}")
    module.__file__, module.__package__ = str(path), package
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    try:
        # From the text that was hashed, never from stale bytecode.
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise SetupError(f"{_place(error, path)}: cannot be imported: {type(error).__name__}: {cause}") from error
    if not callable(function := vars(module).get("grade")):
        raise SetupError(f"{name}:1: has no function grade(evidence); if it is no grader, start its name with _")
    return cast(Grader, function)


def _place(error: BaseException, path: Path) -> str:
    """The last line in the graders' folder on the way to the error."""
    places = [(path, 1)]
    places += [(Path(frame.filename), frame.lineno or 1) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((Path(error.filename), error.lineno or 1))
    file, line = next(place for place in reversed(places) if place[0].is_relative_to(path.parent))
    return f"{FOLDER}/{file.relative_to(path.parent).as_posix()}:{line}"


def _built_in_sources() -> dict[str, str]:
    names = [
        path.relative_to(_PACKAGE).as_posix()
        for path in _PACKAGE.glob("grading/**/*")
        if path.suffix in (".py", ".toml")
    ]
    deciding = [
        name
        for name in names
        if not name.startswith(
            ("grading/judges", "grading/mutants", "grading/claim_mutants", "grading/languages/mutants")
        )
    ]
    return {name: (_PACKAGE / name).read_text("utf-8") for name in (*deciding, *_SHARED_SOURCES)}


def _deciding_settings(config: Config) -> dict[str, object]:
    return {
        "locale": config.locale,
        "tables": {name: [table.key, table.columns] for name, table in config.tables.items()},
        "choices": {name: sorted(options) for name, options in config.choices.items()},
        "bookkeeping": sorted(config.database.bookkeeping),
        "tenant_column": config.database.tenant_column,
        "off": sorted(config.graders.off),
        "claims": [config.claims.model_dump(), config.promote.model_dump(include={"member_column", "links"})],
    }
