"""Finds the workspace's folder, without the cost of loading it."""

from pathlib import Path

CONFIG_FILE = "lab.toml"


def find_workspace(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds `lab.toml`."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / CONFIG_FILE).is_file()), None)
