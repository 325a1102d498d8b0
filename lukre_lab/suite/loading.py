"""This module finds case files, loads them and selects among them. One error lists the problems of all files."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lukre_lab.common.text import counted, fold
from lukre_lab.common.tools import plain_tool_name
from lukre_lab.errors import InputError
from lukre_lab.suite.attachments import NONE_AT_HAND, Finder, beside
from lukre_lab.suite.case import ANY_TOOL, Case, ExpectedCall
from lukre_lab.suite.config import Config
from lukre_lab.suite.problems import Keys, Place, Problems, unknown
from lukre_lab.suite.resolving import Given, given_rows, resolve_case
from lukre_lab.suite.scalars import with_text_scalars
from lukre_lab.suite.workspace import Workspace
from lukre_lab.suite.written import WrittenFixtures
from lukre_lab.suite.yaml_files import Document, read_yaml

_SUFFIXES = (".yaml", ".yml")
_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_IMPORT_IT = "a spreadsheet is not run. Turn it into cases with `lab import`, then move it, or begin its name with _"
_FIXTURE_FILES = tuple(f"_fixtures{suffix}" for suffix in _SUFFIXES)


def load_cases(workspace: Workspace, paths: Sequence[Path] = ()) -> list[Case]:
    """The cases of these files and folders, drafts included: in the order given, a folder's by name."""
    loader = _Loader(workspace)
    cases = loader.load(paths)
    loader.problems.raise_if_any()
    return cases


@dataclass(frozen=True)
class WrittenAt:
    """This says where a case is written."""

    document: Document
    keys: Keys
    data: object
    is_draft: bool
    fixtures: Sequence[tuple[Document, str]] = ()  # those that it uses, by file and name

    def of_given_row(self, table: str, index: int) -> tuple[str, int | None]:
        """`index` counts the rows of its fixtures too."""
        for document, name in self.fixtures:
            if index < (count := len(document.data[name].get(table, ()))):
                return document.name, document.line_of((name, table, index))
            index -= count
        return self.document.name, self.document.line_of((*self.keys, "given", table, index))

    def of_word(self, word: str) -> tuple[str, int | None]:
        """The file and the line at which a key or a whole value of the case is this word."""
        return self.document.name, self.document.line_of(next(_ways_to(word, self.data, self.keys), self.keys))


def places_of_cases(workspace: Workspace, paths: Sequence[Path] = ()) -> dict[str, WrittenAt]:
    """By id, passing over whatever cannot be read."""
    loader = _Loader(workspace)
    loader.load(paths)
    return loader.places


def _ways_to(word: str, data: object, keys: Keys) -> Iterator[Keys]:
    if word == data or word in keys[-1:]:
        yield keys
    elif isinstance(data, dict | list):
        for key, part in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _ways_to(word, part, (*keys, key))


def case_from_data(
    data: object, config: Config, *, where: str, journey: str, attachments: Finder = NONE_AT_HAND
) -> Case:
    """Reads one written case that has no file, such as a dataset's item. `where` names it in problems."""
    problems = Problems()

    def report(keys: Keys, cause: str) -> None:
        problems.add(where, None, f"{'.'.join(map(str, keys))}: {cause}" if keys else cause)

    written = with_text_scalars(data)
    case = resolve_case(
        written, config, Place(report), journey=journey, default_id=None, fixtures={}, attachments=attachments
    )
    problems.raise_if_any()
    assert case is not None
    return case


class _Loader:
    def __init__(self, workspace: Workspace) -> None:
        self.config = workspace.config
        self.root = workspace.root.resolve()
        self.cases_folder = (self.root / "cases").resolve()
        self.problems = Problems()
        self.places: dict[str, WrittenAt] = {}  # by id
        self.fixtures: dict[Path, Mapping[str, Given] | None] = {}  # by folder
        self.fixture_files: dict[Path, list[Document]] = {}

    def load(self, paths: Sequence[Path]) -> list[Case]:
        files = {file.resolve(): file for path in paths or [self.cases_folder] for file in self.files_at(path)}
        return [case for file in files.values() for case in self.cases_in(file)]

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def files_at(self, path: Path) -> list[Path]:
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        if path.is_dir():
            files, problem = list(self.walk(path, set())), "holds no case files (.yaml or .yml)"
        elif not path.exists():
            files, problem = [], "no such file or folder"
        else:
            files = [path] if is_case_file(path) else []
            problem = "not a case file: its name must end in .yaml or .yml, and not start with _"
            problem = _IMPORT_IT if _is_a_spreadsheet(path) else problem
        if not files:
            self.problems.add(self.name_of(path), None, problem)
        return files

    def walk(self, folder: Path, seen: set[Path]) -> Iterator[Path]:
        """Follows linked folders, which `rglob` would pass over in silence."""
        seen.add(folder.resolve())
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            self.problems.add(self.name_of(folder), None, f"cannot be read: {error.strerror}")
            return
        for entry in entries:
            if not entry.is_dir():
                if is_case_file(entry):
                    yield entry
                elif _is_a_spreadsheet(entry):
                    self.problems.add(self.name_of(entry), None, _IMPORT_IT)
            elif not entry.name.startswith(".") and entry.resolve() not in seen:
                yield from self.walk(entry, seen)

    def cases_in(self, file: Path) -> Iterator[Case]:
        fixtures = self.fixtures_for(file.parent)
        document = read_yaml(file, self.name_of(file), self.problems)
        if document is None:
            return
        if not document.data:
            document.top.report("holds no case")
            return
        listed = isinstance(document.data, list)
        entries = document.data if listed else [document.data]
        journey, attachments = self.journey_of(file.parent), beside(file.parent)
        default_id = file.stem if len(entries) == 1 else None
        for index, data in enumerate(entries):
            place = document.top / index if listed else document.top
            case = resolve_case(
                data,
                self.config,
                place,
                journey=journey,
                default_id=default_id,
                fixtures=fixtures,
                attachments=attachments,
            )
            if case and (first := self.places.get(case.id)):
                file_name, line = first.of_word("id")
                (place / "id").report(f"duplicate id {case.id!r}; the first is at {file_name}:{line}")
            elif case and case.id:
                used = [self.fixture_named(name, file.parent) for name in data.get("fixtures") or ()]
                keys, is_draft = (index,) if listed else (), case.status == "draft"
                self.places[case.id] = WrittenAt(document, keys, data, is_draft, list(filter(None, used)))
                yield case

    def fixture_named(self, name: object, folder: Path) -> tuple[Document, str] | None:
        documents = (document for place in (folder, *folder.parents) for document in self.fixture_files.get(place, ()))
        return next(((document, str(name)) for document in documents if str(name) in (document.data or ())), None)

    def journey_of(self, folder: Path) -> str:
        inside = self.cases_folder in folder.parents
        return folder.relative_to(self.cases_folder).parts[0] if inside else folder.name

    def fixtures_for(self, folder: Path) -> Mapping[str, Given] | None:
        """The nearest of a name wins. None when one of the files is unreadable."""
        if folder not in self.fixtures:
            files = sorted(file for file in folder.glob("_*") if file.name.lower() in _FIXTURE_FILES)
            layers = [self.read_fixtures(file) for file in files]
            if self.cases_folder in folder.parents:
                layers.append(self.fixtures_for(folder.parent))
            read = [dict(layer) for layer in layers if layer is not None]
            self.fixtures[folder] = ChainMap(*read) if len(read) == len(layers) else None
        return self.fixtures[folder]

    def read_fixtures(self, file: Path) -> Mapping[str, Given] | None:
        document = read_yaml(file, self.name_of(file), self.problems)
        if document is None:
            return None
        try:
            written = WrittenFixtures.model_validate(document.data or {}).root
        except ValidationError as error:
            document.top.invalid(WrittenFixtures, error)
            return None
        self.fixture_files.setdefault(file.parent, []).append(document)
        return {name: given_rows(tables, self.config, document.top / name) for name, tables in written.items()}


def is_case_file(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(("_", "."))


def _is_a_spreadsheet(path: Path) -> bool:
    return path.suffix.lower() in _SPREADSHEETS and not path.name.startswith(("_", ".", "~$"))


def select_cases(
    cases: Sequence[Case], tags: Sequence[str] = (), keywords: Sequence[str] = (), ids: Sequence[str] = ()
) -> list[Case]:
    """Cases with any of the tags (a journey counts as one) and any of the keywords in their id. Drafts are kept."""
    known = {label for case in cases for label in (case.journey, *case.tags)}
    if lacking := [tag for tag in tags if tag not in known]:
        raise InputError(f"No case has the tag {lacking[0]!r}. The tags are: {', '.join(sorted(known))}.")
    chosen = [case for case in cases if is_selected(case.id, [case.journey, *case.tags], tags, keywords)]
    if wanted := set(ids):
        for name in sorted(wanted - {case.id for case in cases}):
            raise InputError(unknown("case", name, [case.id for case in cases]))
        chosen = [case for case in chosen if case.id in wanted]
    if unmatched := [word for word in keywords if not any(fold(word) in fold(case.id) for case in cases)]:
        raise InputError(f"None of the {counted(len(cases), 'case')} matches -k {unmatched[0]!r}.")
    if not chosen:
        raise InputError(f"None of the {counted(len(cases), 'case')} matches that selection.")
    if all(case.status == "draft" for case in chosen):
        raise InputError("Only drafts are selected. Write what each should do, then remove `status: draft`.")
    return chosen


def select_case(cases: Sequence[Case], name: str) -> Case:
    for case in cases:
        if case.id == name:
            return case
    raise InputError(unknown("case", name, [case.id for case in cases]))


def is_selected(case_id: str, labels: Sequence[str], tags: Sequence[str], keywords: Sequence[str]) -> bool:
    tagged = not tags or not set(labels).isdisjoint(tags)
    return tagged and (not keywords or any(fold(word) in fold(case_id) for word in keywords))


def check_tool_names(
    cases: Iterable[Case], tools: Mapping[str, Any], workspace: Workspace, paths: Sequence[Path]
) -> None:
    """`tools` are the agent's definitions by name, and `paths` are where the cases were read."""
    lacking = [(case.id, word, cause) for case in cases for word, cause in _unknown_names(case, tools)]
    if not lacking:
        return
    problems, places = Problems(), places_of_cases(workspace, paths)
    for case, word, cause in lacking:
        file, line = places[case].of_word(word) if case in places else (f"case {case}", None)
        problems.add(file, line, cause)
    problems.raise_if_any()


def tools_named_in(case: Case) -> Iterator[str]:
    for turn in case.turns:
        for route in turn.routes:
            yield from (name for call in route.tools.called for name in call.names)
            yield from route.tools.forbidden
        for agent in filter(None, (turn.reference, *turn.wrong.values())):
            yield from (call.name for step in agent.steps for call in step.calls)
        yield from (fault.tool for fault in turn.faults if fault.tool != ANY_TOOL)


def _unknown_names(case: Case, tools: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    calls = [call for turn in case.turns for route in turn.routes for call in route.tools.called]
    for name in tools_named_in(case):
        if plain_tool_name(name) not in tools:
            yield name, f"the agent has no such tool: {unknown('tool', name, tools)}"
    # A wrong agent that failed by a misspelt argument would prove nothing.
    wrong = (
        call for turn in case.turns for agent in turn.wrong.values() for step in agent.steps for call in step.calls
    )
    calls += [ExpectedCall(names=[call.name], arguments=dict.fromkeys(call.arguments)) for call in wrong]
    for call in calls:
        declared = [_arguments_of(tools.get(plain_tool_name(name)) or {}) for name in call.names]
        known = [argument for arguments in declared for argument in arguments]
        for argument in call.arguments if all(declared) else ():
            if argument not in known:
                yield argument, f"{call.names[0]}: {unknown('argument', argument, known)}"


def _arguments_of(tool: Mapping[str, Any]) -> list[str]:
    """Empty for a tool that may take others than it declares."""
    schema = tool.get("parameters") or tool.get("input_schema") or {}
    return [] if schema.get("additionalProperties") else list(schema.get("properties") or ())
