"""Masks spooled turns and sends them to Langfuse, each once."""
