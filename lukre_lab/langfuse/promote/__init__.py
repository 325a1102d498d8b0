"""From a trace in Langfuse to a draft case."""
