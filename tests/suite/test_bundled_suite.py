import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.written import case_file_schema

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs/case.schema.json").read_text(encoding="utf-8"))
FILES = sorted(path for path in (ROOT / "cases").rglob("*.y*ml") if not path.name.startswith(("_", ".")))


class EditorLoader(yaml.SafeLoader):
    """Types numbers and booleans but not dates, as the YAML 1.2 parser of an editor does."""


EditorLoader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_scalar)


def schema_faults(text):
    return [fault.message for fault in Draft202012Validator(SCHEMA).iter_errors(yaml.load(text, EditorLoader))]


def stores_nothing(case):
    return not any(route.created or route.updated or route.deleted for turn in case.turns for route in turn.routes)


@pytest.fixture(scope="module")
def cases(example):
    return [case for case in load_cases(example) if case.status == "ready"]


def test_the_published_schema_is_current():
    assert case_file_schema() == SCHEMA, "run: python docs/write_case_schema.py"


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_schema_accepts_a_bundled_file(path):
    assert schema_faults(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize("text", ["turns: []", "turns: [{say: oi, expects: {}}]", "- {id: no-turns}"])
def test_the_schema_refuses_a_mistake(text):
    assert schema_faults(text)


def test_the_suite_is_broad(cases):
    assert len(cases) >= 150
    assert sum(len(case.turns) > 1 for case in cases) >= 30
    assert sum(map(stores_nothing, cases)) >= 25


def test_every_turn_has_a_reference(cases):
    assert [case.id for case in cases if any(turn.reference is None for turn in case.turns)] == []


def test_no_two_cases_differ_only_by_digits(cases):
    by_wording = defaultdict(list)
    for case in cases:
        said = " ".join(turn.say for turn in case.turns).casefold()
        by_wording[tuple(re.sub(r"[\d.,]", "", said).split())].append(case.id)
    assert [ids for ids in by_wording.values() if len(ids) > 1] == []
