"""This package runs an agent that is a Python function, which `[agent]` in `lab.toml` names."""
