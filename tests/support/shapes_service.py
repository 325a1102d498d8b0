"""An MCP service on the bookings schema, whose tools answer in each shape that the protocol allows."""

import json
import os
import sys

import psycopg
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

server = MCPServer("bookings")


def result(*texts, structured=None):
    return CallToolResult(
        content=[TextContent(type="text", text=text) for text in texts], structured_content=structured
    )


def execute(query, *values):
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        return connection.execute(query, values).fetchall()


SHAPES = {
    "prose and data": lambda data: result("Here it is.", structured=data),
    "other data": lambda data: result(json.dumps({"kind": "deposit"}), structured=data),
    "data alone": lambda data: result(structured=data),
    "wrapped text": lambda data: result("Here it is.", structured={"result": json.dumps(data)}),
    "two blocks": lambda data: result("Here it is.", json.dumps(data, indent=2)),
}


@server.tool()
def deposit(shape: str, ok: bool, phone: str = "") -> CallToolResult:
    return SHAPES[shape]({"ok": ok, "amount": 37.25})


@server.tool(name="cancel-reservation")
def cancel(phone: str = "") -> str:
    return "Cancelled."


@server.tool()
def contact(phone: str = "") -> str:
    return json.dumps({"phone": f"+{phone[:2]} {phone[2:4]} {phone[4:9]}-{phone[9:]}"})


@server.tool()
def find_guest(number: str, phone: str = "") -> str:
    digits = "".join(filter(str.isdigit, number))
    return json.dumps({"ok": bool(execute("select 1 from guests where phone = %s", digits))})


@server.tool()
def touch_everything(phone: str = "") -> str:
    return json.dumps({"touched": bool(execute("update reservations set modified = now() returning 1"))})


server.run("streamable-http", host=sys.argv[1], port=int(sys.argv[2]))
