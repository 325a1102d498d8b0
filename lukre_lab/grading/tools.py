"""The `tools` grader checks that the expected calls were made and succeeded."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import JsonValue

from lukre_lab.common.amounts import parse_amount
from lukre_lab.common.text import counted
from lukre_lab.common.tools import plain_tool_name, tool_prefix
from lukre_lab.grading.cells import accepts, as_decimal, as_text, maximum_matching, one_line, show
from lukre_lab.grading.evidence import Evidence, Fault, Note
from lukre_lab.results.transcript import ToolCall
from lukre_lab.suite.case import Cell, ExpectedCall


def grade(evidence: Evidence) -> Iterator[Fault | Note]:
    yield from faults(evidence)
    yield Note(_summary(evidence))


def faults(evidence: Evidence) -> Iterator[Fault]:
    expect, calls = evidence.expect.tools, _calls(evidence)
    pairs = maximum_matching(expect.called, calls, _fits)
    spare = [call for at, call in enumerate(calls) if at not in pairs.values()]
    for at, wanted in enumerate(expect.called):
        if at not in pairs:
            yield _explain(wanted, spare, evidence)
    if expect.ordered and len(pairs) == len(expect.called) and not _in_order(expect.called, calls):
        order = ", then ".join(map(_name, expect.called))
        yield Fault("wrong order", f"expected {order}; called {_names(evidence)}")
    attempted = [*(call.name for call in calls), *_dropped(evidence)]
    for name in expect.forbidden:
        if any(_is_called(name, call) for call in calls) or plain_tool_name(name) in _dropped(evidence):
            yield Fault("forbidden tool", f"called {name}, which this turn forbids")
    if expect.max_calls is not None and len(attempted) > expect.max_calls:
        made = counted(len(attempted), "tool call")
        yield Fault("too many calls", f"made {made}, and the limit is {expect.max_calls}")


def _calls(evidence: Evidence) -> list[ToolCall]:
    return [call for message in evidence.exchange for call in message.tool_calls]


def _dropped(evidence: Evidence) -> list[str]:
    return [name for message in evidence.exchange for name in message.record.dropped_calls]


def _summary(evidence: Evidence) -> str:
    required = "" if evidence.expect.tools.called else "no call was required; "
    return f"{required}called {_names(evidence)}"


def _fits(wanted: ExpectedCall, call: ToolCall) -> bool:
    return (call.ok or call.committed) and _is_named(wanted, call) and not _wrong_arguments(wanted, call)


def _is_named(wanted: ExpectedCall, call: ToolCall) -> bool:
    return any(_is_called(name, call) for name in wanted.names)


def _is_called(name: str, call: ToolCall) -> bool:
    """Where two servers have a tool of one name, mcp__SERVER__TOOL says whose is meant."""
    is_its_server = not (call.server and name.startswith("mcp__")) or name.startswith(tool_prefix(call.server))
    return call.name == plain_tool_name(name) and is_its_server


def _wrong_arguments(wanted: ExpectedCall, call: ToolCall) -> list[str]:
    return [name for name, cell in wanted.arguments.items() if not _accepts(cell, call.arguments.get(name))]


def _accepts(cell: Cell, sent: JsonValue) -> bool:
    if accepts(cell, sent, None) or accepts(cell, _canonical(sent), None):
        return True
    return isinstance(cell, str) and accepts(as_text(_canonical(cell)), _canonical(sent), None)


def _canonical(value: JsonValue) -> JsonValue:
    """`45,90` as `45.90`; anything but an amount as it is."""
    if isinstance(value, str) and as_decimal(value) is None:
        with suppress(ValueError):
            return str(parse_amount(value))
    return value


def _in_order(expected: list[ExpectedCall], calls: list[ToolCall]) -> bool:
    remaining = iter(calls)
    return all(any(_fits(wanted, call) for call in remaining) for wanted in expected)


def _explain(wanted: ExpectedCall, spare: list[ToolCall], evidence: Evidence) -> Fault:
    calls, locale = _calls(evidence), evidence.config.locale
    attempts = [call for call in spare if _is_named(wanted, call)]
    if not attempts:
        again = " again" if any(_is_named(wanted, call) for call in calls) else ""
        return Fault("tool not called", f"{_name(wanted)} was not called{again}; called {_names(evidence)}")
    closest = min(attempts, key=lambda call: (not (call.ok or call.committed), len(_wrong_arguments(wanted, call))))
    if not (closest.ok or closest.committed):
        return Fault("tool failed", f"{closest.name} failed: {one_line(as_text(closest.shown))}")
    differences = "; ".join(
        f"{name}: expected {show(wanted.arguments[name], None, locale)}, "
        f"sent {show(closest.arguments.get(name), None, locale)}"
        for name in _wrong_arguments(wanted, closest)
    )
    return Fault("wrong arguments", f"{closest.name}: {differences}")


def _name(wanted: ExpectedCall) -> str:
    return " or ".join(wanted.names)


def _names(evidence: Evidence) -> str:
    made = (
        call.name if call.ok else f"{call.name} ({'result lost' if call.committed else 'failed'})"
        for call in _calls(evidence)
    )
    return ", ".join([*made, *(f"{name} (not run by Hermes)" for name in _dropped(evidence))]) or "no tool"
