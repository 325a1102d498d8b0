"""This module handles OpenAI's Responses format."""

from collections.abc import Iterable, Iterator

from lukre_lab.models.dialects import (
    Answer,
    BrokenAnswer,
    Dialect,
    Json,
    Prompt,
    ReportedError,
    StructuredQuestion,
    write_events,
)

KEPT_FIELDS = ("id", "object", "model", "error", "incomplete_details", "usage")  # the rest repeats the request


class Responses(Dialect):
    """This is the dialect of OpenAI's Responses API."""

    path = "/responses"
    name = "responses"
    usage_format = ("openai", "responses")

    def read_prompt(self, request: Json) -> Prompt:
        names: dict[str, str] = {}
        results = []
        items = request["input"] if isinstance(request["input"], list) else [{"content": request["input"]}]
        for item in items:
            if item.get("type") == "function_call":
                names[item["call_id"]] = item["name"]
            elif item.get("type") == "function_call_output":
                results.append((names.get(item["call_id"], "unknown"), item["output"]))
        tools = {tool.get("name", tool["type"]): tool for tool in request.get("tools") or []}
        return Prompt(request.get("instructions"), tools, items, results)

    def structured_request(self, model: str, provider: str | None, question: StructuredQuestion) -> Json:
        fitting = {"type": "json_schema", "name": "answer", "strict": True, "schema": question.schema}
        return {
            "model": model,
            "instructions": question.instructions,
            "input": [{"role": "user", "content": question.text}],
            "max_output_tokens": question.max_output_tokens,
            **({"text": {"format": fitting}} if question.schema else {}),
            "store": False,
        }

    def assemble(self, events: Iterable[Json]) -> Json:
        """As Hermes does: from the finished items or else the text, whatever the last event repeats of them."""
        items, texts, calling = [], [], False
        ending: Json = {}
        for event in events:
            calling = calling or "function_call" in f"{event['type']} {(event.get('item') or {}).get('type')}"
            match event["type"]:
                case "error":
                    raise ReportedError(event.get("error") or event)
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.output_text.delta":
                    texts.append(event["delta"])
                case "response.completed" | "response.incomplete" | "response.failed":
                    ending = event.get("response") or {}
                    ending["status"] = ending.get("status") or event["type"].removeprefix("response.")
                    break
        if not items and texts and not calling:
            items = [_message("".join(texts))]
        if not (ending or items):
            raise BrokenAnswer
        kept = {name: ending.get(name) for name in KEPT_FIELDS}
        return kept | {"status": ending.get("status", "completed"), "output": items}

    def read_answer(self, response: Json) -> Answer:
        if response.get("error") or response["status"] not in ("completed", "incomplete"):
            raise ReportedError(response.get("error") or response["status"])
        items = response["output"]
        parts = [part for item in items if item["type"] == "message" for part in item.get("content") or []]
        filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        return Answer(
            text="".join(part.get("text") or part.get("refusal") or "" for part in parts),
            calls=[(item["name"], item.get("arguments", "")) for item in items if item["type"] == "function_call"],
            truncated=response["status"] == "incomplete" and not filtered,
            refused=filtered or any(part.get("refusal") for part in parts),
        )

    def write_answer(self, answer: Answer, serial: int) -> Json:
        items: list[Json] = [
            {"type": "function_call", "id": f"fc_{serial}_{n}", "call_id": f"call_{serial}_{n}"}
            | {"name": name, "arguments": arguments, "status": "completed"}
            for n, (name, arguments) in enumerate(answer.calls)
        ]
        if answer.text:
            items.insert(0, _message(answer.text) | {"id": f"msg_{serial}"})
        return {"id": "relay", "object": "response", "model": "relay", "status": "completed", "output": items}

    def stream(self, response: Json) -> bytes:
        return write_events(event | {"sequence_number": n} for n, event in enumerate(_events(response)))


def _message(text: str) -> Json:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "role": "assistant", "status": "completed", "content": content}


def _events(response: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    for index, item in enumerate(response["output"]):
        for stage in ("added", "done"):
            yield {"type": f"response.output_item.{stage}", "output_index": index, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
