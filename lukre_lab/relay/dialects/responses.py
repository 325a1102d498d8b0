"""OpenAI's Responses."""

from collections.abc import Iterable, Iterator

from lukre_lab.common.pricing import Usage
from lukre_lab.relay.dialects.base import (
    Answer,
    BrokenAnswer,
    Dialect,
    Json,
    Prompt,
    StructuredQuestion,
    write_events,
)
from lukre_lab.relay.dialects.chat import openai_usage


class Responses(Dialect):
    path = "/responses"
    hermes_mode = "codex_responses"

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
        return {
            "model": model,
            "instructions": question.instructions,
            "input": [{"role": "user", "content": question.text}],
            "max_output_tokens": question.max_output_tokens,
            "text": {"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": question.schema}},
            "store": False,
        }

    def assemble(self, events: Iterable[Json]) -> Json:
        items = []
        for event in events:
            match event["type"]:
                case "error":
                    raise BrokenAnswer(f"the stream reported {event.get('message') or event.get('error')}")
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.completed" | "response.incomplete" | "response.failed":
                    # The rest of it repeats the request, instructions and all.
                    response = event["response"]
                    kept = ("id", "object", "model", "status", "error", "incomplete_details", "usage")
                    return {name: response.get(name) for name in kept} | {"output": response.get("output") or items}
        raise BrokenAnswer("the stream ended before the answer did")

    def usage_so_far(self, events: Iterable[Json]) -> Usage | None:
        counts = [usage for event in events if (usage := event.get("response", event).get("usage"))]
        return openai_usage(counts[-1], "input_tokens", "output_tokens") if counts else None

    def read_answer(self, response: Json) -> Answer:
        if response["status"] not in ("completed", "incomplete"):
            raise BrokenAnswer(f"the answer reported {response.get('error') or response['status']}")
        items, usage = response["output"], response.get("usage")
        parts = [part for item in items if item["type"] == "message" for part in item["content"]]
        filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        return Answer(
            text="".join(part.get("text") or part.get("refusal") or "" for part in parts),
            calls=[(item["name"], item["arguments"]) for item in items if item["type"] == "function_call"],
            usage=openai_usage(usage, "input_tokens", "output_tokens") if usage else None,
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
            content = [{"type": "output_text", "text": answer.text, "annotations": []}]
            message = {"type": "message", "id": f"msg_{serial}", "role": "assistant", "status": "completed"}
            items.insert(0, message | {"content": content})
        return {"id": "relay", "object": "response", "model": "relay", "status": "completed", "output": items}

    def stream(self, response: Json) -> bytes:
        return write_events(event | {"sequence_number": n} for n, event in enumerate(_events(response)))


def _events(response: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    for index, item in enumerate(response["output"]):
        for stage in ("added", "done"):
            yield {"type": f"response.output_item.{stage}", "output_index": index, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
