"""OpenAI's chat completions, which most other servers also speak."""

from collections.abc import Iterable

from lukre_lab.common.pricing import Usage
from lukre_lab.relay.dialects.base import Answer, BrokenAnswer, Dialect, Json, Prompt, StructuredQuestion, write_events

INSTRUCTION_ROLES = ("system", "developer")
# A stream repeats these, where it sends any other text in parts.
WHOLE_FIELDS = ("role", "id", "type", "format")


class ChatCompletions(Dialect):
    path = "/chat/completions"
    hermes_mode = "chat_completions"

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
        return request | {"response_format": {"type": "json_schema", "json_schema": schema}}

    def assemble(self, events: Iterable[Json]) -> Json:
        message: Json = {}
        calls: dict[int, Json] = {}
        finish = usage = None
        for event in events:
            if event.get("error"):
                raise BrokenAnswer(f"the stream reported {event['error']}")
            usage = event.get("usage") or usage
            for choice in event.get("choices") or []:
                finish = choice.get("finish_reason") or finish
                delta = choice.get("delta") or {}
                for call in delta.pop("tool_calls", None) or []:
                    _add_delta(calls.setdefault(call.pop("index", len(calls)), {}), call)
                _add_delta(message, delta)
        if finish is None:
            raise BrokenAnswer("the stream ended before the answer did")
        if calls:
            message["tool_calls"] = list(calls.values())
        return _response(message, finish, usage)

    def usage_so_far(self, events: Iterable[Json]) -> Usage | None:
        counts = [event["usage"] for event in events if event.get("usage")]
        return openai_usage(counts[-1], "prompt_tokens", "completion_tokens") if counts else None

    def read_answer(self, response: Json) -> Answer:
        choice, usage = response["choices"][0], response.get("usage")
        if choice.get("finish_reason") == "error":
            raise BrokenAnswer(f"the answer reported {choice.get('error', 'an error')}")
        functions = [call["function"] for call in choice["message"].get("tool_calls") or []]
        return Answer(
            text=choice["message"].get("content") or choice["message"].get("refusal") or "",
            calls=[(function["name"], function.get("arguments", "")) for function in functions],
            usage=openai_usage(usage, "prompt_tokens", "completion_tokens") if usage else None,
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


def openai_usage(usage: Json, sent: str, received: str) -> Usage:
    """Both of OpenAI's formats count the cache within the input, and reasoning within the output."""
    details = usage.get(f"{sent}_details") or {}
    cached, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return Usage(
        fresh_input=max(usage[sent] - cached - written, 0),
        cached_input=cached,
        cache_write=written,
        output=usage[received],
        reasoning=(usage.get(f"{received}_details") or {}).get("reasoning_tokens") or 0,
    )
