"""All trials share Hermes' one session with the service. One's bad call must cost the others nothing."""

import sys
from typing import Any

from .patches import replace

CONNECTION_CLOSED, INVALID_PARAMS = -32000, -32602


def keep_the_circuit_closed() -> None:
    """Three error results in a row would cut every trial off from the service, and each would be repeated."""
    from tools import mcp_tool

    replace(mcp_tool, "_CIRCUIT_BREAKER_THRESHOLD", sys.maxsize)


def answer_failed_posts() -> None:
    """When a post fails, the MCP client ends the whole session, and leaves the call waiting for minutes."""
    from mcp import types
    from mcp.client import streamable_http

    mcp: Any = types  # Hermes' version of it, not the service's
    client: Any = streamable_http
    post = client.StreamableHTTPTransport._handle_post_request

    async def answered(self: Any, ctx: Any) -> None:
        try:
            await post(self, ctx)
        except Exception as failure:
            message = ctx.session_message.message
            request = getattr(message, "root", message)  # MCP 1 wraps each message, and MCP 2 does not
            if getattr(request, "method", None) != "tools/call":
                raise
            status = getattr(getattr(failure, "response", None), "status_code", None)
            code = INVALID_PARAMS if status in (400, 413, 422) or isinstance(failure, ValueError) else CONNECTION_CLOSED
            error = mcp.ErrorData(code=code, message=f"HTTP {status}" if status else type(failure).__name__)
            reply = mcp.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)
            await ctx.read_stream_writer.send(
                client.SessionMessage(reply if request is message else type(message)(reply))
            )

    client.StreamableHTTPTransport._handle_post_request = answered
