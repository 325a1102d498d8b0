"""Turns a Case back into its written form."""

from datetime import date
from decimal import Decimal
from typing import Any

from lukre_lab.suite.case import Case, Expectation, ExpectedCall, Turn


def case_to_data(case: Case) -> dict[str, Any]:
    """Plain JSON values with text scalars. It stands alone: fixtures, `today` and `members` are spelt out."""
    data = case.model_dump(exclude={"journey", "turns", "declared_synthetic"}, exclude_defaults=True)
    data |= {"source": case.source} if case.declared_synthetic else {}
    written: dict[str, Any] = with_text_scalars(data | {"turns": [_turn(turn, case) for turn in case.turns]})
    return written


def with_text_scalars(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): with_text_scalars(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [with_text_scalars(inner) for inner in value]
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, int | float | Decimal | date) else value


def _turn(turn: Turn, case: Case) -> dict[str, Any]:
    data: dict[str, Any] = {"say": turn.say}
    if turn.member != case.members[0]:
        data["from"] = turn.member
    routes = [_route(route) for route in turn.routes]
    if routes != [{}]:
        data["expect"] = routes[0] if len(routes) == 1 else {"either": routes}
    if turn.reference:
        calls = [{call.name: call.arguments} if call.arguments else call.name for call in turn.reference.calls]
        data["reference"] = ({"calls": calls} if calls else {}) | {"reply": turn.reference.reply}
    return data


def _route(route: Expectation) -> dict[str, Any]:
    data = route.model_dump(exclude_defaults=True)
    if route.tools.called:
        called = [_call(call) for call in route.tools.called]
        data["tools"] = called if data["tools"].keys() == {"called"} else data["tools"] | {"called": called}
    return data


def _call(call: ExpectedCall) -> str | dict[str, Any]:
    data = call.model_dump(exclude={"names"}, exclude_defaults=True)
    if len(call.names) > 1:
        return {"one_of": call.names, **data}
    return {call.names[0]: data["arguments"]} if call.arguments else call.names[0]
