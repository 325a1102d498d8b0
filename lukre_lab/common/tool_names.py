"""Hermes calls an MCP server's tool `mcp__<server>__<tool>`, with `_` for each character that providers refuse."""

import re


def tool_prefix(server: str) -> str:
    return f"mcp__{_respelt(server)}__"


def plain_tool_name(name: str) -> str:
    """One name for a tool, whether it is written as its server declares it or as Hermes offers it."""
    return _respelt(name.split("__", 2)[-1] if name.startswith("mcp__") else name)


def _respelt(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)
