"""Turns as OpenTelemetry spans, and their delivery to Langfuse."""
