"""Hermes calls an MCP server's tool `mcp__<server>__<tool>`."""

import re


def tool_prefix(server: str) -> str:
    return f"mcp__{re.sub(r'[^A-Za-z0-9_]', '_', server)}__"


def plain_tool_name(name: str) -> str:
    return name.split("__", 2)[-1] if name.startswith("mcp__") else name
