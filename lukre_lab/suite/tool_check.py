"""Refuses cases that name a tool which the agent lacks. A misspelt name under `forbidden` could never fail."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.suite.case import Case
from lukre_lab.suite.faults import Faults, unknown
from lukre_lab.suite.loading import places_of_cases
from lukre_lab.suite.workspace import Workspace


def check_tool_names(
    cases: Iterable[Case], tools: Collection[str], workspace: Workspace, paths: Sequence[Path]
) -> None:
    """`tools` are the agent's, and `paths` are where the cases were read."""
    lacking = [(case.id, name) for case in cases for name in _named(case) if plain_tool_name(name) not in tools]
    if not lacking:
        return
    faults, places = Faults(), places_of_cases(workspace, paths)
    for case, name in lacking:
        file, line = places[case].of_word(name) if case in places else (f"case {case}", None)
        faults.add(file, line, f"the agent lacks this tool: {unknown('tool', name, tools)}")
    faults.raise_if_any()


def _named(case: Case) -> Iterator[str]:
    for turn in case.turns:
        for route in turn.routes:
            yield from (name for call in route.tools.called for name in call.names)
            yield from route.tools.forbidden
        yield from (call.name for call in (turn.reference.calls if turn.reference else ()))
