"""This module handles OpenAI's Chat Completions format, which most other servers also speak."""

from collections.abc import Iterable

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

INSTRUCTION_ROLES = ("system", "developer")
# A stream repeats these, where it sends any other text in parts.
WHOLE_FIELDS = ("role", "id", "type", "format")


class ChatCompletions(Dialect):
    """This is the dialect of OpenAI's Chat Completions API."""

    path = "/chat/completions"
    name = "chat_completions"
    usage_format = ("openai", "chat")

    def read_prompt(self, request: Json) -> Prompt:
        messages = [m for m in request["messages"] if m["role"] not in INSTRUCTION_ROLES]
        names: dict[str, str] = {}
        results = []
        for message in messages:
            names |= {call["id"]: call["function"]["name"] for call in message.get("tool_calls") or []}
            if message["role"] == "tool":
                results.append((names.get(message.get("tool_call_id"), "unknown"), message["content"]))
        return Prompt(
            instructions=[m for m in request["messages"] if m["role"] in INSTRUCTION_ROLES],
            tools={tool["function"]["name"]: tool["function"] for tool in request.get("tools") or []},
            messages=messages,
            results=results,
        )

    def structured_request(self, model: str, provider: str | None, question: StructuredQuestion) -> Json:
        # Reasoning models refuse `temperature` and `max_tokens`; Ollama documents only the latter.
        limit = "max_tokens" if provider == "ollama" else "max_completion_tokens"
        messages = [{"role": "system", "content": question.instructions}, {"role": "user", "content": question.text}]
        request = {"model": model, "messages": messages, limit: question.max_output_tokens}
        schema = {"name": "answer", "strict": True, "schema": question.schema}
        return (
            request | {"response_format": {"type": "json_schema", "json_schema": schema}}
            if question.schema
            else request
        )

    def assemble(self, events: Iterable[Json]) -> Json:
        message: Json = {}
        calls = _StreamedCalls()
        finish = usage = None
        for event in events:
            if event.get("error"):
                raise ReportedError(event["error"])
            usage = event.get("usage") or usage
            for choice in (event.get("choices") or [])[:1]:
                finish = choice.get("finish_reason") or finish
                if finish == "error":
                    raise ReportedError(choice.get("error", "an error"))
                delta = choice.get("delta") or {}
                for fragment in delta.pop("tool_calls", None) or []:
                    calls.add(fragment)
                _add_delta(message, delta)
        if calls.whole:
            message["tool_calls"] = calls.whole
        if finish is None and not _is_complete(message):
            raise BrokenAnswer
        return _response(message, finish or "stop", usage)

    def read_answer(self, response: Json) -> Answer:
        if response.get("error"):
            raise ReportedError(response["error"])
        choice = response["choices"][0]
        if choice.get("finish_reason") == "error":
            raise ReportedError(choice.get("error", "an error"))
        functions = [call["function"] for call in choice["message"].get("tool_calls") or []]
        content = choice["message"].get("content") or choice["message"].get("refusal") or ""
        return Answer(
            text=content if isinstance(content, str) else "".join(part.get("text", "") for part in content),
            calls=[(function["name"], function.get("arguments", "")) for function in functions],
            truncated=choice.get("finish_reason") == "length",
            refused=choice.get("finish_reason") == "content_filter" or bool(choice["message"].get("refusal")),
        )

    def write_answer(self, answer: Answer, serial: int) -> Json:
        message: Json = {"role": "assistant", "content": answer.text}
        if answer.calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{serial}_{n}",
                    "type": "function",
                    "function": {"name": name, "arguments": text},
                }
                for n, (name, text) in enumerate(answer.calls)
            ]
        return _response(message, "tool_calls" if answer.calls else "stop", None)

    def stream(self, response: Json) -> bytes:
        choice = response["choices"][0]
        delta = dict(choice["message"])
        if calls := delta.get("tool_calls"):
            delta["tool_calls"] = [{**call, "index": n} for n, call in enumerate(calls)]
        choices = [{"index": 0, "delta": delta, "finish_reason": choice.get("finish_reason") or "stop"}]
        chunk = {**response, "object": "chat.completion.chunk", "choices": choices}
        return write_events([chunk]) + b"data: [DONE]\n\n"


def _response(message: Json, finish: str, usage: Json | None) -> Json:
    choices = [{"index": 0, "message": message, "finish_reason": finish}]
    return {"id": "relay", "object": "chat.completion", "created": 0, "choices": choices, "usage": usage}


def _add_delta(whole: Json, delta: Json) -> None:
    for key, part in delta.items():
        if isinstance(part, dict):
            _add_delta(whole.setdefault(key, {}), part)
        elif isinstance(part, str | list) and key in whole and key not in WHOLE_FIELDS:
            whole[key] += part
        elif part is not None:
            whole[key] = part or whole.get(key, part)


def _is_complete(message: Json) -> bool:
    """For a stream with no finish reason. The agent takes text alone, or half a call, for a dropped connection."""
    if not (calls := message.get("tool_calls")):
        return not message.get("content") and bool(message.get("reasoning_content") or message.get("reasoning"))
    try:
        for call in calls:
            read_json(call["function"]["arguments"].strip().encode() or b"{}")
    except ValueError:
        return False
    return True


class _StreamedCalls:
    """Joins fragments as Hermes does. Servers leave `index` out, give every call 0, or repeat the name."""

    def __init__(self) -> None:
        self._calls: dict[int, Json] = {}
        self._open: dict[int, tuple[int, object]] = {}  # index -> its call's place, and its latest id

    def add(self, fragment: Json) -> None:
        index, call_id = fragment.get("index") or 0, fragment.get("id")
        place, last_id = self._open.get(index, (index, None))
        if call_id and last_id and call_id != last_id:
            place = max(self._calls) + 1
        self._open[index] = place, call_id or last_id
        call = self._calls.setdefault(place, {"id": "", "type": "function", "function": {"name": "", "arguments": ""}})
        if call_id not in (None, ""):
            call["id"] = str(call_id)
        function = fragment.get("function") or {}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += function.get("arguments") or ""
        if fragment.get("extra_content") is not None:  # Gemini's signature, which it wants back
            call["extra_content"] = fragment["extra_content"]

    @property
    def whole(self) -> list[Json]:
        return [call for _, call in sorted(self._calls.items())]
