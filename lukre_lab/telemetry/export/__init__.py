"""This package masks spooled turns, and sends each to Langfuse once."""
