"""Calls the collector's hooks with the arguments that Hermes gives them."""

import time
import uuid
from types import SimpleNamespace

USAGE = {"input_tokens": 200, "cache_read_tokens": 800, "cache_write_tokens": 0, "output_tokens": 20}
ANSWERED = {"final_response": "Anotei R$ 45,90 no mercado.", "completed": True}


def hook_calls(message="gastei 45,90", arguments=None, result='{"ok": true}', history=()):
    """A turn with a failed attempt, a tool call and an answer, as (hook, arguments) pairs."""
    ids = {"session_id": "session", "task_id": "task", "turn_id": f"session:task:{uuid.uuid4().hex[:8]}"}
    now = time.time()
    api = {**ids, "model": "gpt-5-mini", "provider": "custom", "started_at": now, "ended_at": now}
    function = SimpleNamespace(name="mcp__finance__create_transaction", arguments='{"amount": "45.90"}')
    calling = SimpleNamespace(content=None, tool_calls=[SimpleNamespace(id="call_1", function=function)])
    answering = SimpleNamespace(content=ANSWERED["final_response"], tool_calls=None)
    tool = {"tool_name": function.name, "tool_call_id": "call_1", "duration_ms": 12, "status": "ok"}
    error = {"type": "RateLimitError", "message": "slow down"}
    return [
        ("pre_llm_call", {**ids, "sender_id": "5511", "user_message": message, "conversation_history": history}),
        ("api_request_error", {**api, "error": error, "request": {"body": {"messages": history}}}),
        ("post_api_request", {**api, "usage": USAGE, "assistant_message": calling}),
        ("post_tool_call", {**ids, **tool, "args": arguments or {"amount": "45.90"}, "result": result}),
        ("post_api_request", {**api, "usage": USAGE, "assistant_message": answering}),
    ]
