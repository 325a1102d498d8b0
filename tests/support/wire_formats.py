"""A scripted answer in each provider's format. `usage` is input tokens, those of them cached, and output tokens."""

import json

from aiohttp import web

CACHE_WRITTEN, REASONING = 150, 12  # within the input and the output


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat_response(body, text, calls, usage, finish=None):
    head = {"id": "chatcmpl-1", "created": 1, "model": body["model"]}
    tokens = {
        "prompt_tokens": usage[0],
        "completion_tokens": usage[2],
        "total_tokens": usage[0] + usage[2],
        "prompt_tokens_details": {"cached_tokens": usage[1]},
    }
    finish = finish or ("tool_calls" if calls else "stop")
    if not body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": text or None}, "finish_reason": finish}
        for call_id, name, arguments in calls:
            call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
            choice["message"].setdefault("tool_calls", []).append(call)
        return web.json_response({**head, "object": "chat.completion", "choices": [choice], "usage": tokens})
    deltas = [{"role": "assistant", "content": ""}, *({"content": part} for part in halves(text) if part)]
    for index, (call_id, name, arguments) in enumerate(calls):
        opening = {"index": index, "id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        deltas.append({"tool_calls": [opening]})
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": part}}]} for part in halves(arguments)]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}, {"choices": [], "usage": tokens}]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return web.Response(
        text="".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"]), content_type="text/event-stream"
    )


def named_events(events):
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return web.Response(text=text, content_type="text/event-stream")


def messages_response(body, text, calls, usage):
    tokens = {
        "input_tokens": usage[0] - usage[1] - CACHE_WRITTEN,
        "cache_read_input_tokens": usage[1],
        "cache_creation_input_tokens": CACHE_WRITTEN,
        "cache_creation": {"ephemeral_5m_input_tokens": 100, "ephemeral_1h_input_tokens": CACHE_WRITTEN - 100},
    }
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "stop_sequence": None}
    stop = "tool_use" if calls else "end_turn"
    if not body.get("stream"):
        content, tokens = [{"type": "text", "text": text}], tokens | {"output_tokens": usage[2]}
        return web.json_response(message | {"content": content, "stop_reason": stop, "usage": tokens})
    thought = [{"type": "thinking_delta", "thinking": "Hmm."}, {"type": "signature_delta", "signature": "c2lnbmVk"}]
    blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thought)]
    if text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": part} for part in halves(text)]))
    for call_id, name, arguments in calls:
        parts = [{"type": "input_json_delta", "partial_json": part} for part in ["", *halves(arguments)]]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, parts))
    opening = message | {"content": [], "stop_reason": None, "usage": tokens | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}, {"type": "ping"}]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"delta": {"stop_reason": stop, "stop_sequence": None}, "usage": {"output_tokens": usage[2]}}
    return named_events([*events, {"type": "message_delta", **ending}, {"type": "message_stop"}])


def responses_response(body, text, calls, usage):
    items = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"}]
    items += [
        {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name, "arguments": arguments}
        for call_id, name, arguments in calls
    ]
    if text:
        content = [{"type": "output_text", "text": text, "annotations": [], "logprobs": []}]
        items.append({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content})
    tokens = {
        "input_tokens": usage[0],
        "input_tokens_details": {"cached_tokens": usage[1]},
        "output_tokens": usage[2],
        "output_tokens_details": {"reasoning_tokens": REASONING},
        "total_tokens": usage[0] + usage[2],
    }
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "tools": []}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto", "instructions": body["instructions"]}
    whole = head | {"status": "completed", "output": items, "usage": tokens}
    if not body.get("stream"):
        return web.json_response(whole)
    events = [{"type": "response.created", "response": head | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(items):
        at = {"output_index": index, "item_id": item["id"]}
        empty = item | {name: type(item[name])() for name in ("arguments", "content") if name in item}
        events.append({"type": "response.output_item.added", "output_index": index, "item": empty})
        if item["type"] == "function_call":
            events += [
                {"type": "response.function_call_arguments.delta", **at, "delta": p} for p in halves(item["arguments"])
            ]
        elif item["type"] == "message":
            at["content_index"] = 0
            events.append({"type": "response.content_part.added", **at, "part": item["content"][0] | {"text": ""}})
            events += [{"type": "response.output_text.delta", **at, "delta": p, "logprobs": []} for p in halves(text)]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": "response.completed", "response": whole})
    return named_events(event | {"sequence_number": number} for number, event in enumerate(events))
