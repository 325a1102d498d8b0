"""Sends a stored run to Langfuse: experiments, traces, scores and the report."""
