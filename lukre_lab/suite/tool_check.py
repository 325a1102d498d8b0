"""Refuses cases that name a tool which the agent lacks. A misspelt name under `forbidden` could never fail."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.suite.case import Case
from lukre_lab.suite.faults import Faults, unknown
from lukre_lab.suite.loading import places_of_cases
from lukre_lab.suite.workspace import Workspace


def check_tool_names(
    cases: Iterable[Case], tools: Mapping[str, Any], workspace: Workspace, paths: Sequence[Path]
) -> None:
    """`tools` are the agent's definitions by name, and `paths` are where the cases were read."""
    lacking = [(case.id, word, cause) for case in cases for word, cause in _unknown_names(case, tools)]
    if not lacking:
        return
    faults, places = Faults(), places_of_cases(workspace, paths)
    for case, word, cause in lacking:
        file, line = places[case].of_word(word) if case in places else (f"case {case}", None)
        faults.add(file, line, cause)
    faults.raise_if_any()


def _unknown_names(case: Case, tools: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    expected = [route.tools for turn in case.turns for route in turn.routes]
    calls = [call for expectation in expected for call in expectation.called]
    for name in (
        *(name for call in calls for name in call.names),
        *(name for expectation in expected for name in expectation.forbidden),
        *(call.name for turn in case.turns if turn.reference for call in turn.reference.calls),
    ):
        if plain_tool_name(name) not in tools:
            yield name, f"the agent has no such tool: {unknown('tool', name, tools)}"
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
