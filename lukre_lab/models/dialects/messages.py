"""This module handles Anthropic's Messages format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson

from lukre_lab.models.dialects import (
    Answer,
    BrokenAnswer,
    Dialect,
    Json,
    Prompt,
    ReportedError,
    StructuredQuestion,
    read_json,
    write_events,
)

VERSION = "2023-06-01"
TEXT_DELTAS = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


class Messages(Dialect):
    """This is the dialect of Anthropic's Messages API."""

    path = "/v1/messages"
    models_path = "v1/models"
    name = "messages"
    usage_format = ("anthropic", "default")

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": VERSION}

    def read_prompt(self, request: Json) -> Prompt:
        names: dict[str, str] = {}
        results = []
        for message in request["messages"]:
            for block in message["content"] if isinstance(message["content"], list) else ():
                if block["type"] == "tool_use":
                    names[block["id"]] = block["name"]
                elif block["type"] == "tool_result":
                    results.append((names.get(block["tool_use_id"], "unknown"), block.get("content")))
        tools = {tool["name"]: tool for tool in request.get("tools") or []}
        return Prompt(request.get("system"), tools, request["messages"], results)

    def structured_request(self, model: str, provider: str | None, question: StructuredQuestion) -> Json:
        return {
            "model": model,
            "max_tokens": question.max_output_tokens,
            "system": question.instructions,
            "messages": [{"role": "user", "content": question.text}],
        } | (
            {"output_config": {"format": {"type": "json_schema", "schema": question.schema}}} if question.schema else {}
        )

    def assemble(self, events: Iterable[Json]) -> Json:
        message: Json = {}
        blocks: dict[int, Json] = {}
        inputs: dict[int, str] = defaultdict(str)
        for event in events:
            match event["type"]:
                case "error":
                    raise ReportedError(event["error"])
                case "message_start":
                    message = event["message"]
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta" if event["delta"]["type"] == "input_json_delta":
                    inputs[event["index"]] += event["delta"]["partial_json"]
                case "content_block_delta" if field := TEXT_DELTAS.get(event["delta"]["type"]):
                    block = blocks[event["index"]]
                    block[field] = (block.get(field) or "") + event["delta"][field]
                case "message_delta":  # its counts are totals so far, not additions
                    message |= event["delta"]
                    message["usage"] = self.counts_so_far([message, event])
                case "message_stop":
                    break
        else:
            if not message.get("stop_reason"):
                raise BrokenAnswer
        for index, text in inputs.items():
            with suppress(ValueError):  # no arguments, or ones that `max_tokens` cut short
                blocks[index]["input"] = read_json(text.encode())
        return message | {"content": list(blocks.values())}

    def read_answer(self, response: Json) -> Answer:
        if response.get("type") == "error":
            raise ReportedError(response["error"])
        blocks = response["content"]
        return Answer(
            text="\n".join(block["text"] for block in blocks if block["type"] == "text"),
            calls=[(b["name"], orjson.dumps(b["input"]).decode()) for b in blocks if b["type"] == "tool_use"],
            truncated=response.get("stop_reason") in ("max_tokens", "model_context_window_exceeded"),
            refused=response.get("stop_reason") == "refusal",
        )

    def write_answer(self, answer: Answer, serial: int) -> Json:
        blocks: list[Json] = [{"type": "text", "text": answer.text}] if answer.text else []
        blocks += [
            {"type": "tool_use", "id": f"toolu_{serial}_{n}", "name": name, "input": orjson.loads(arguments)}
            for n, (name, arguments) in enumerate(answer.calls)
        ]
        return {
            "id": "relay",
            "type": "message",
            "role": "assistant",
            "model": "relay",
            "content": blocks,
            "stop_reason": "tool_use" if answer.calls else "end_turn",
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }

    def stream(self, response: Json) -> bytes:
        return write_events(_events(response))


def _events(response: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": {**response, "content": [], "stop_reason": None}}
    for index, block in enumerate(response["content"]):
        deltas = [{"type": kind, field: block[field]} for kind, field in TEXT_DELTAS.items() if field in block]
        opening = block | {field: "" for field in TEXT_DELTAS.values() if field in block}
        if "input" in block:
            deltas.append({"type": "input_json_delta", "partial_json": orjson.dumps(block["input"]).decode()})
            opening["input"] = {}
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": response["stop_reason"]}, "usage": response["usage"]}
    yield {"type": "message_stop"}
