"""This package talks to Langfuse. It syncs datasets, pushes runs and promotes traces to cases."""
