"""This package starts what an agent needs around it: PostgreSQL and the MCP service, as processes or containers."""
