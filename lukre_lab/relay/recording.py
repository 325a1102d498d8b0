"""Turns a request into its record, storing each part once."""

from collections import Counter

import orjson

from lukre_lab.common.digest import digest
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.relay.dialects.base import Json, Prompt
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.transcript import ModelRequest

PROMPT_FIELDS = ("messages", "input", "system", "instructions", "tools")
RANDOM_FIELDS = ("session_id",)  # OpenRouter's, which is new in every trial


def record_request(request: Json, prompt: Prompt, blobs: Blobs, examples: Prompt | None = None) -> ModelRequest:
    """`examples` holds the profile's example turns, with which the messages begin."""
    instructions, tools = blobs.put(prompt.instructions), blobs.put(prompt.tools)
    messages = blobs.put_list(prompt.messages)
    settings = {name: value for name, value in request.items() if name not in PROMPT_FIELDS + RANDOM_FIELDS}
    results: Counter[str] = Counter()
    example_size, example_results = (_size(examples.messages), len(examples.results)) if examples else (0, 0)
    for tool, content in prompt.results[example_results:]:
        results[f"result: {plain_tool_name(tool)}"] += _size(content)
    return ModelRequest(
        key=digest([instructions, tools, messages, settings]),
        instructions=instructions,
        tools=tools,
        messages=messages,
        sizes={
            "instructions": _size(prompt.instructions),
            "tool definitions": _size(prompt.tools),
            **({"example turns": example_size} if example_size else {}),
            "history": max(_size(prompt.messages) - example_size - results.total(), 0),
            **results,
        },
    )


def _size(value: object) -> int:
    return len(orjson.dumps(value))
