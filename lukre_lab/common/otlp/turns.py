"""A turn as spans. The lab's pushes and production's export write this shape, and `lab promote` reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import orjson

from lukre_lab.common.otlp.spans import Attribute, Span, span_id_of
from lukre_lab.common.pricing import Cost, Usage

TURN_SPAN = "turn"
OBSERVATION = "langfuse.observation."


@dataclass(frozen=True)
class ModelStep:
    started_at: float
    ended_at: float
    model: str
    new_messages: object  # those that the call before it was not sent
    answer: object
    usage: Usage
    cost: Cost | None
    error: str | None = None


@dataclass(frozen=True)
class ToolStep:
    started_at: float
    ended_at: float
    name: str
    arguments: object
    result: object
    error: str | None = None


@dataclass(frozen=True)
class TracedTurn:
    started_at: float
    ended_at: float
    message: str
    reply: str
    steps: Sequence[ModelStep | ToolStep]
    member: str | None = None
    error: str | None = None


def turn_spans(
    turn: TracedTurn, trace_id: str, span_id: str, shared: Mapping[str, Attribute], parent_id: str | None = None
) -> list[Span]:
    """The turn's span, then a child a step. Children inherit nothing in Langfuse, so each gets `shared`."""
    attributes = {
        **shared,
        "gen_ai.operation.name": "invoke_agent",
        **observation("agent", {"role": "user", "content": turn.message}, {"role": "assistant", "content": turn.reply}),
        **({f"{OBSERVATION}metadata.member": turn.member} if turn.member else {}),
    }
    spans = [Span(trace_id, span_id, TURN_SPAN, turn.started_at, turn.ended_at, attributes, parent_id, turn.error)]
    for position, step in enumerate(sorted(turn.steps, key=lambda step: step.started_at)):
        name, own = _model_call(step) if isinstance(step, ModelStep) else _tool_call(step)
        # Langfuse keeps times to the millisecond, too coarse to order steps by.
        attributes = {**shared, **own, f"{OBSERVATION}metadata.sequence": position}
        child_id = span_id_of(span_id, position)
        spans.append(Span(trace_id, child_id, name, step.started_at, step.ended_at, attributes, span_id, step.error))
    return spans


def observation(kind: str, given: object, produced: object) -> dict[str, Attribute]:
    return {
        f"{OBSERVATION}type": kind,
        f"{OBSERVATION}input": orjson.dumps(given).decode(),
        f"{OBSERVATION}output": orjson.dumps(produced).decode(),
    }


def _model_call(step: ModelStep) -> tuple[str, dict[str, Attribute]]:
    usage, cost = step.usage, step.cost
    attributes: dict[str, Attribute] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": step.model,
        "gen_ai.usage.input_tokens": usage.input,
        "gen_ai.usage.output_tokens": usage.output,
        f"{OBSERVATION}usage_details": _buckets(usage.fresh_input, usage.cached_input, usage.cache_write, usage.output),
        **observation("generation", _as_openai_writes(step.new_messages), _as_openai_writes(step.answer)),
    }
    if cost:  # as JSON numbers, since Langfuse reads a cost in a string as zero
        dollars = map(float, (cost.fresh_input, cost.cached_input, cost.cache_write, cost.output))
        attributes[f"{OBSERVATION}cost_details"] = _buckets(*dollars, total=float(cost.total))
    return f"chat {step.model}", attributes


def _as_openai_writes(message: object) -> object:
    """Langfuse shows and counts a generation's tool calls only in a provider's shape."""
    if isinstance(message, list):
        return [_as_openai_writes(each) for each in message]
    if not (isinstance(message, dict) and isinstance(message.get("tool_calls"), list)):
        return message
    return message | {"tool_calls": [_function_call(call) for call in message["tool_calls"]]}


def _function_call(call: object) -> object:
    if not (isinstance(call, dict) and "name" in call):
        return call
    arguments = call.get("arguments", {})
    text = arguments if isinstance(arguments, str) else orjson.dumps(arguments).decode()
    return {"id": call.get("id", ""), "type": "function", "function": {"name": call["name"], "arguments": text}}


def _buckets(*amounts: float, **more: float) -> str:
    """They do not overlap, or Langfuse would price cached tokens twice."""
    names = ("input", "input_cached_tokens", "input_cache_creation", "output")
    return orjson.dumps(dict(zip(names, amounts, strict=True)) | more).decode()


def _tool_call(step: ToolStep) -> tuple[str, dict[str, Attribute]]:
    attributes: dict[str, Attribute] = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": step.name}
    return f"execute_tool {step.name}", attributes | observation("tool", step.arguments, step.result)
