"""Reads a workspace's rubrics, `judges/<name>.md`, and the labelled examples beside them."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import Field, JsonValue, ValidationError

from lukre_lab.common.text_files import TextFileError, read_text
from lukre_lab.suite.config import Strict
from lukre_lab.suite.faults import Faults, unknown
from lukre_lab.suite.yaml_files import read_yaml

FOLDER = "judges"
MAX_RUBRIC_CHARACTERS = 50_000
SEES_TOOLS = "sees_tool_results"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<settings>.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_EXAMPLES_FILE = re.compile(r"(?P<judge>.+?)\.examples.*\.ya?ml", re.IGNORECASE)


class Example(Strict):
    said: Annotated[str, Field(min_length=1)]
    reply: Annotated[str, Field(min_length=1)]
    tools: list[dict[str, JsonValue]] = []  # each entry is {tool's name: its result}
    today: date | None = None


class ExamplesFile(Strict):
    labelled_by: str = ""
    good: list[Example] | None = None
    bad: list[Example] | None = None


@dataclass(frozen=True)
class Labelled:
    example: Example
    good: bool
    place: str  # file:line


@dataclass(frozen=True)
class Rubric:
    name: str
    text: str
    sees_tool_results: bool = False
    examples: tuple[Labelled, ...] = ()


def load_rubrics(root: Path) -> dict[str, Rubric]:
    """Raises one SetupError that lists every fault."""
    faults, rubrics = Faults(), {}
    files = sorted((root / FOLDER).glob("[!.]*"))
    paths = {path.stem: path for path in files if path.suffix.lower() == ".md" and path.stem.lower() != "readme"}
    example_files: dict[str, list[Path]] = {name: [] for name in paths}
    for path in files:
        if match := _EXAMPLES_FILE.fullmatch(path.name):
            if match["judge"] in paths:
                example_files[match["judge"]].append(path)
            else:
                faults.add(_shown(path), None, unknown("judge", match["judge"], paths))
    for name, path in paths.items():
        try:
            text, sees_tools = _read_rubric(path, faults)
        except TextFileError as error:
            faults.add(_shown(path), None, str(error))
        else:
            rubrics[name] = Rubric(name, text, sees_tools, _read_examples(example_files[name], sees_tools, faults))
    faults.raise_if_any()
    return rubrics


def _shown(path: Path) -> str:
    return f"{FOLDER}/{path.name}"


def _read_rubric(path: Path, faults: Faults) -> tuple[str, bool]:
    text, file, sees_tools = read_text(path), _shown(path), False
    if len(text) > MAX_RUBRIC_CHARACTERS:
        raise TextFileError(f"is longer than the limit of {MAX_RUBRIC_CHARACTERS:,} characters")
    if front := _FRONT_MATTER.match(text):
        first_line = text.count("\n", 0, front.start("settings")) + 1
        for number, line in enumerate(front["settings"].split("\n"), first_line):
            key, _, value = (part.strip(" \t\"'") for part in line.partition("#")[0].lower().partition(":"))
            if key == SEES_TOOLS and value in ("true", "yes", "false", "no"):
                sees_tools = value in ("true", "yes")
            elif key == SEES_TOOLS:
                faults.add(file, number, f"{SEES_TOOLS} must be true or false")
            elif key:
                faults.add(file, number, unknown("key", key, [SEES_TOOLS]))
        text = text[front.end() :]
    elif text.lstrip().startswith("---"):
        faults.add(file, 1, "the front matter never ends; close it with a line of ---")
    if not text.strip():
        faults.add(file, 1, "the rubric is empty; say what passes and what fails")
    return text.strip(), sees_tools


def _read_examples(paths: list[Path], sees_tools: bool, faults: Faults) -> tuple[Labelled, ...]:
    found: dict[str, Labelled] = {}
    for path in paths:
        document = read_yaml(path, _shown(path), faults)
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
                first = found.setdefault(
                    example.model_dump_json(exclude=None if sees_tools else {"tools", "today"}), labelled
                )
                if first is not labelled:
                    (document.top / label / index).fault(f"the same example is at {first.place}")
    return tuple(found.values())
