"""This module reads a workspace's rubrics, `judges/<name>.md`, and the labelled examples beside them."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import Field, JsonValue, ValidationError

from lukre_lab.suite.config import Strict
from lukre_lab.suite.files import TextFileError, read_text
from lukre_lab.suite.problems import Problems, unknown
from lukre_lab.suite.yaml_files import read_yaml

FOLDER = "judges"
MAX_RUBRIC_CHARACTERS = 50_000
SEES_TOOLS, SEES_ROWS = "sees_tool_results", "sees_row_changes"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<settings>.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_EXAMPLES_FILE = re.compile(r"(?P<judge>.+?)\.examples.*\.ya?ml", re.IGNORECASE)


class Example(Strict):
    """An example is a message and its reply, written down to calibrate a judge."""

    said: Annotated[str, Field(min_length=1)]
    reply: Annotated[str, Field(min_length=1)]
    tools: list[dict[str, JsonValue]] = []  # each entry is {tool's name: its result}
    changes: list[dict[str, JsonValue]] = []  # the rows that the turn created, updated or deleted
    member: str = ""  # who speaks
    today: date | None = None


class ExamplesFile(Strict):
    """This is a file of good and bad examples for one judge."""

    labelled_by: str = ""
    good: list[Example] | None = None
    bad: list[Example] | None = None


@dataclass(frozen=True)
class Labelled:
    """This is an example with its label, good or bad, and its place in the file."""

    example: Example
    good: bool
    place: str  # file:line


@dataclass(frozen=True)
class Rubric:
    """A rubric is one judge's written criteria, with its labelled examples."""

    name: str
    text: str
    sees_tool_results: bool = False
    examples: tuple[Labelled, ...] = ()
    sees_row_changes: bool = False


def load_rubrics(root: Path) -> dict[str, Rubric]:
    """Raises one InputError that lists every problem."""
    problems, rubrics = Problems(), {}
    files = sorted((root / FOLDER).glob("[!.]*"))
    paths = {path.stem: path for path in files if path.suffix.lower() == ".md" and path.stem.lower() != "readme"}
    example_files: dict[str, list[Path]] = {name: [] for name in paths}
    for path in files:
        if match := _EXAMPLES_FILE.fullmatch(path.name):
            if match["judge"] in paths:
                example_files[match["judge"]].append(path)
            else:
                problems.add(_shown(path), None, unknown("judge", match["judge"], paths))
    for name, path in paths.items():
        try:
            text, sees = _read_rubric(path, problems)
        except TextFileError as error:
            problems.add(_shown(path), None, str(error))
        else:
            rubrics[name] = Rubric(
                name, text, SEES_TOOLS in sees, _read_examples(example_files[name], sees, problems), SEES_ROWS in sees
            )
    problems.raise_if_any()
    return rubrics


def _shown(path: Path) -> str:
    return f"{FOLDER}/{path.name}"


def _read_rubric(path: Path, problems: Problems) -> tuple[str, set[str]]:
    text, file, sees = read_text(path), _shown(path), set[str]()
    if len(text) > MAX_RUBRIC_CHARACTERS:
        raise TextFileError(f"is longer than the limit of {MAX_RUBRIC_CHARACTERS:,} characters")
    if front := _FRONT_MATTER.match(text):
        first_line = text.count("\n", 0, front.start("settings")) + 1
        for number, line in enumerate(front["settings"].split("\n"), first_line):
            key, _, value = (part.strip(" \t\"'") for part in line.partition("#")[0].lower().partition(":"))
            if key in (SEES_TOOLS, SEES_ROWS) and value in ("true", "yes", "false", "no"):
                sees = sees | {key} if value in ("true", "yes") else sees - {key}
            elif key in (SEES_TOOLS, SEES_ROWS):
                problems.add(file, number, f"{key} must be true or false")
            elif key:
                problems.add(file, number, unknown("key", key, [SEES_TOOLS, SEES_ROWS]))
        text = text[front.end() :]
    elif text.lstrip().startswith("---"):
        problems.add(file, 1, "the front matter never ends; close it with a line of ---")
    if not text.strip():
        problems.add(file, 1, "the rubric is empty; say what passes and what fails")
    return text.strip(), sees


def _read_examples(paths: list[Path], sees: set[str], problems: Problems) -> tuple[Labelled, ...]:
    unseen = {
        *(() if SEES_TOOLS in sees else ("tools", "today")),
        *(() if SEES_ROWS in sees else ("changes", "member")),
    }
    found: dict[str, Labelled] = {}
    for path in paths:
        document = read_yaml(path, _shown(path), problems)
        if document is None or document.data is None:
            continue
        try:
            file = ExamplesFile.model_validate(document.data)
        except ValidationError as error:
            document.top.invalid(ExamplesFile, error)
            continue
        for label, examples in (("good", file.good), ("bad", file.bad)):
            for index, example in enumerate(examples or ()):
                labelled = Labelled(example, label == "good", f"{document.name}:{document.line_of((label, index))}")
                # A repeat would count one answer twice towards the examples that trust needs.
                first = found.setdefault(example.model_dump_json(exclude=unseen), labelled)
                if first is not labelled:
                    (document.top / label / index).report(f"the same example is at {first.place}")
    return tuple(found.values())
