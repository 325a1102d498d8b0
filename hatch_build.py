"""Puts the example workspace in the package at build time, so that the repository holds one copy."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleWorkspace(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        bundled = runpy.run_path(str(root / "lukre_lab/suite/bundled.py"))
        folder = Path(bundled["IN_WHEEL"] if self.target_name == "wheel" else "")
        for name in bundled["bundled_files"](root):
            build_data["force_include"][str(root / name)] = str(folder / name)
