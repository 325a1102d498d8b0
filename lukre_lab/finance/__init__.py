"""This package is the reference service: Lukre's finance tools, served over MCP and stored in PostgreSQL."""
