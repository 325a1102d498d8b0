"""This is the service's HTTP server, with MCP at /mcp and readiness at /health."""

import asyncio
import gc
import json
import logging
import os
from typing import Any

import uvicorn
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lukre_lab.finance.catalog import TOOLS, answer
from lukre_lab.finance.database import Database

MAX_REQUEST_BYTES = 1024 * 1024


def create_app(database: Database, secret: str, host: str) -> Starlette:
    listing = [
        types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema()) for tool in TOOLS.values()
    ]

    async def list_tools(
        context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        result = await answer(database, secret, params.name, params.arguments or {})
        # str() gives amounts their two decimals and dates their ISO form.
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":"), default=str)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    async def health(request: Request) -> JSONResponse:
        healthy = await database.healthy()
        return JSONResponse({"ok": healthy}, status_code=200 if healthy else 503)

    # The low-level server leaves validation to us; the high-level one would answer it with isError.
    return Server("lukre-finance", on_list_tools=list_tools, on_call_tool=call_tool).streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        host=host,
        custom_starlette_routes=[Route("/health", health)],
    )


def serve(database_url: str, secret: str, host: str, port: int) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    database = Database(database_url)
    app = create_app(database, secret, host)
    if os.environ.get("LUKRE_TELEMETRY_TOKEN"):
        from lukre_lab.finance.observed import finance_telemetry

        finance_telemetry(database_url).mount(app)
    gc.freeze()  # the SDK's many classes live forever; no collection needs to visit them
    asyncio.run(_serve(database, app, host, port))


async def _serve(database: Database, app: Starlette, host: str, port: int) -> None:
    server = uvicorn.Server(
        uvicorn.Config(app, host, port, ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=1)
    )

    def stop_if_refused(opening: asyncio.Task[None]) -> None:
        if not opening.cancelled() and opening.exception():
            server.should_exit = True

    opening = asyncio.create_task(database.open())
    opening.add_done_callback(stop_if_refused)
    try:
        await server.serve()
        if opening.done():
            opening.result()
    finally:
        opening.cancel()
        await database.close()
