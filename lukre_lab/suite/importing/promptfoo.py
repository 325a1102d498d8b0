"""This module turns a promptfoo configuration, or a bare list of its tests, into cases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from glob import glob
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from lukre_lab.errors import InputError
from lukre_lab.suite.files import TextFileError, read_text
from lukre_lab.suite.importing.assertions import add_assertion, as_text, assertion_in_cell
from lukre_lab.suite.importing.columns import role_of, roles_of
from lukre_lab.suite.importing.sketches import MAX_CASES, Batch, LeftOver, Origin, Sketch, TurnSketch
from lukre_lab.suite.importing.tables import TABLE_SUFFIXES, read_tables
from lukre_lab.suite.problems import Problems, quoted
from lukre_lab.suite.yaml_files import read_yaml

YAML_SUFFIXES = (".yaml", ".yml", ".json")
MAX_PARTS = 2_000_000  # the vars and assertions of all cases, once defaults and lists are multiplied out
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_FILE = "file://"


@dataclass
class _Test:
    origin: Origin
    description: str = ""
    variables: dict[str, Any] = field(default_factory=dict)
    assertions: list[tuple[Origin, Any]] = field(default_factory=list)
    left_over: list[LeftOver] = field(default_factory=list)

    def over(self, default: "_Test") -> "_Test":
        variables, assertions = default.variables | self.variables, default.assertions + self.assertions
        return _Test(self.origin, self.description, variables, assertions, default.left_over + self.left_over)


class _YamlProblems(Problems):
    """Comments and lists of numbers mean what YAML says in another program's file, so they are no slips here."""

    def add(self, file: str, line: int | None, cause: str) -> None:
        if not cause.startswith("' #' starts a comment") and "in a list is ambiguous" not in cause:
            super().add(file, line, cause)


def read_promptfoo(path: Path) -> list[Batch]:
    reader = _Reader(path)
    reader.read()
    reader.problems.raise_if_any()
    return [reader.batch]


def _at(origin: Origin, holder: Any, key: str | int) -> Origin:
    return Origin(origin.file, getattr(holder, "lines", {}).get(key, origin.line))


def _entries(value: Any, origin: Origin) -> list[tuple[Origin, Any]]:
    if not isinstance(value, list):
        return [] if value is None else [(origin, value)]
    return [(_at(origin, value, index), entry) for index, entry in enumerate(value)]


def _others(mapping: dict[str, Any], known: tuple[str, ...], origin: Origin, *, copied: bool) -> list[LeftOver]:
    """Settings of providers may hold keys, so those are named and not copied."""
    return [
        _at(origin, mapping, key).left(
            f"the key {quoted(key)} is not carried over",
            as_text(value) if copied and key not in ("provider", "providers", "options") else "",
        )
        for key, value in mapping.items()
        if key not in known and value
    ]


def _filled(value: Any, variables: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_filled(each, variables) for each in value]
    if not isinstance(value, str):
        return value
    return _VARIABLE.sub(lambda name: text if isinstance(text := variables.get(name[1]), str) else name[0], value)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path, self.problems, self.batch = path, _YamlProblems(), Batch(path.stem)
        self.seen: set[Path] = {path.resolve()}
        self.template: str | None = None
        self.parts = 0

    def load(self, path: Path) -> Any:
        document = read_yaml(path, path.name, self.problems)
        self.problems.raise_if_any()
        return document.data if document else None

    def read(self) -> None:
        data, top = self.load(self.path), Origin(self.path.name, 1)
        is_config = isinstance(data, dict) and not data.keys() & {"vars", "assert", "turns"}
        config = data if is_config else {"tests": data}
        known = ("tests", "defaultTest", "scenarios", "prompts", "description")
        self.batch.left_over += _others(config, known, top, copied=False)
        self.template = self.prompt(config.get("prompts"), _at(top, config, "prompts"))
        default = next(self.tests(config.get("defaultTest"), _at(top, config, "defaultTest")), _Test(top))
        for test in self.tests(config.get("tests"), _at(top, config, "tests")):
            self.add(test.over(default))
        for origin, scenario in _entries(config.get("scenarios"), _at(top, config, "scenarios")):
            if not isinstance(scenario, dict):
                self.batch.left_over.append(origin.left("a scenario in a file is not imported", as_text(scenario)))
                continue
            tests = list(self.tests(scenario.get("tests") or {}, origin))
            for setting in self.tests(scenario.get("config") or {}, origin):
                for test in tests:
                    self.add(test.over(setting.over(default)))
        if not self.batch.cases:
            for each in self.batch.left_over:
                self.problems.add(each.file, each.line, f"nothing can be imported: {each.cause}")

    def prompt(self, prompts: Any, origin: Origin) -> str | None:
        entries = [entry for _, entry in _entries(prompts, origin)]
        text = entries[0] if len(entries) == 1 else None
        text = text.get("raw") if isinstance(text, dict) else text
        plain = isinstance(text, str) and not re.search(r"\{[{%#]|^\s*\[\s*\{", _VARIABLE.sub("", text))
        if plain and _VARIABLE.search(str(text)) and not str(text).startswith(_FILE):
            return text
        if entries:
            cause = "the prompts are not carried over, since they are not one template of plain vars"
            self.batch.left_over.append(origin.left(cause, as_text(prompts)))
        return None

    def tests(self, value: Any, origin: Origin, folder: Path | None = None) -> Iterator[_Test]:
        for at, entry in _entries(value, origin):
            if isinstance(entry, str):
                yield from self.linked(entry, at, folder or self.path.parent)
            elif isinstance(entry, dict) and "turns" in entry:
                raise InputError(f"{at}: this is a case of the lab already; copy the file into cases/")
            elif isinstance(entry, dict):
                yield self.test(entry, at)
            else:
                at.report(self.problems, "a test must be a mapping with `vars` and `assert`")

    def test(self, entry: dict[str, Any], origin: Origin) -> _Test:
        test = _Test(origin, as_text(entry.get("description") or ""))
        test.assertions = _entries(entry.get("assert"), _at(origin, entry, "assert"))
        if isinstance(variables := entry.get("vars"), dict):
            test.variables = variables
        known = ("description", "assert", "vars" if test.variables else "")
        test.left_over = _others(entry, known, origin, copied=True)
        return test

    def linked(self, link: str, origin: Origin, folder: Path) -> Iterator[_Test]:
        name, _, sheet = link.removeprefix(_FILE).partition("#")
        if "://" in name or Path(name).suffix.lower() not in (*YAML_SUFFIXES, *TABLE_SUFFIXES):
            self.batch.left_over.append(origin.left("tests that are not in a local data file are not imported", link))
            return
        found = [name] if "*" not in name else sorted(glob(name, root_dir=folder))  # noqa: PTH207 (it may be absolute)
        for path in [(folder / each).resolve() for each in found or [name]]:
            if not path.is_file():
                origin.report(self.problems, f"{quoted(link)}: no such file beside {origin.file}")
            elif path.suffix.lower() in TABLE_SUFFIXES:
                yield from _rows_as_tests(path, sheet)
            elif path in self.seen or len(self.seen) > 10:
                raise InputError(f"{origin}: {quoted(link)} includes itself, or is nested more than 10 files deep")
            else:
                self.seen.add(path)
                yield from self.tests(self.load(path), Origin(path.name, 1), path.parent)
                self.seen.remove(path)

    def add(self, test: _Test) -> None:
        """A var that is a list of texts gives a case for each entry, as in promptfoo."""
        options = [
            value if isinstance(value, list) and value and all(isinstance(each, str) for each in value) else [value]
            for value in test.variables.values()
        ]
        count = prod(map(len, options))
        self.parts += count * (1 + len(options) + len(test.assertions) + len(test.left_over))
        if len(self.batch.cases) + count > MAX_CASES or self.parts > MAX_PARTS:
            raise InputError(f"{test.origin}: passes the limit of {MAX_CASES:,} cases or {MAX_PARTS:,} assertions")
        for values in product(*options):
            self.add_case(test, dict(zip(test.variables, values, strict=True)))

    def add_case(self, test: _Test, variables: dict[str, Any]) -> None:
        say, used = self.message(variables, test.origin)
        if not say:
            cause = "a test is not imported, since its message is not clear; put it in a var named `message`"
            held = {"vars": variables, "assert": [assertion for _, assertion in test.assertions]}
            self.batch.left_over += [test.origin.left(cause, as_text(held)), *test.left_over]
            return
        case = Sketch(test.description, [TurnSketch(test.origin, say)], left_over=list(test.left_over))
        case.notes = [test.description] if test.description else []
        for origin, assertion in _flattened(test.assertions):
            if isinstance(assertion, dict) and "value" in assertion:
                used.update(_VARIABLE.findall(as_text(assertion["value"])))
                assertion = {**assertion, "value": _filled(assertion["value"], variables)}
            add_assertion(assertion, origin, case)
        for name, value in variables.items():
            if name not in used and value:
                case.left_over.append(test.origin.left(f"the var {quoted(name)} is not carried over", as_text(value)))
        self.batch.cases.append(case)

    def message(self, variables: dict[str, Any], origin: Origin) -> tuple[str, set[str]]:
        """The message, which is empty if there is none, and the vars that went into it."""
        template = self.template or ""
        if not (names := set(_VARIABLE.findall(template))) or not names <= variables.keys():
            usual = list(variables) if len(variables) == 1 else [n for n in variables if role_of(n) == "say"]
            try:
                names = {usual[roles_of(usual).index("say") if len(usual) > 1 else 0]}
            except (ValueError, IndexError):
                return "", set()
            template = ""
        texts = {name: self.text_of(variables[name], origin) for name in names}
        if None in texts.values():
            return "", names
        return str(_filled(template, texts) if template else texts.popitem()[1]).strip(), names

    def text_of(self, value: Any, origin: Origin) -> str | None:
        if not isinstance(value, str) or not value.startswith(_FILE):
            return value if isinstance(value, str) else None
        path = (self.path.parent / value.removeprefix(_FILE)).resolve()
        # A file from elsewhere must not pull this machine's own files into a case.
        if path.suffix.lower() not in (".txt", ".md") or not path.is_relative_to(self.path.parent.resolve()):
            return None
        try:
            return read_text(path)
        except TextFileError as error:
            raise InputError(f"{origin}: {quoted(value)} {error}") from None


def _flattened(assertions: list[tuple[Origin, Any]]) -> Iterator[tuple[Origin, Any]]:
    """A set with no threshold needs all of its assertions to pass, as a case does."""
    for origin, each in assertions:
        if isinstance(each, dict) and each.get("type") == "assert-set" and not each.keys() & {"threshold", "weight"}:
            yield from _flattened(_entries(each.get("assert"), origin))
        else:
            yield origin, each


def _rows_as_tests(path: Path, sheet: str) -> Iterator[_Test]:
    tables = read_tables(path)
    chosen = [table for number, table in enumerate(tables, 1) if sheet in ("", table.sheet, str(number))]
    if not chosen or not chosen[0].rows:
        raise InputError(f"{path.name}: has no rows" + (f" in a sheet named {quoted(sheet)}" if sheet else ""))
    header = chosen[0].header_index() or 0
    for origin, cells in chosen[0].body(header):
        test = _Test(origin)
        for name, text in zip(chosen[0].rows[header][1], cells, strict=False):
            if role_of(name) == "assert":
                test.assertions += [(origin, assertion_in_cell(text))] if text else []
            elif name == "__description":
                test.description = text
            elif name and not name.startswith("__") and name not in test.variables:
                test.variables[name] = text
            elif text:
                test.left_over.append(origin.left(f"the column {quoted(name)} is not carried over", text))
        yield test
