"""The agent under test: the files in `profile/`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import yaml

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text_files import MAX_FILE_BYTES, MAX_SETTINGS_BYTES, TextFileError, read_text
from lukre_lab.suite.yaml_files import check_foreign_yaml

LASTING_TOOLSETS = ("memory", "session_search", "skills", "terminal", "file", "code_execution", "cronjob", "all")


@dataclass(frozen=True)
class Profile:
    folder: Path
    settings: dict[str, Any]  # config.yaml
    files: dict[str, str]  # what else goes in Hermes' home, by relative path

    def has_lasting_tools(self, platform: str) -> bool:
        toolsets = (self.settings.get("platform_toolsets") or {}).get(platform)
        # With none listed, or with one of Hermes' bundles, the agent gets them all.
        return not toolsets or any(
            name in LASTING_TOOLSETS or name.startswith("hermes-") for name in map(str, toolsets)
        )


def load_profile(folder: Path) -> Profile:
    for name in ("config.yaml", "SOUL.md"):
        if not (folder / name).is_file():
            raise SetupError(f"{folder / name}: missing. A profile needs a config.yaml and a SOUL.md.")
    settings = _read_settings(folder / "config.yaml")
    files = {"SOUL.md": _read(folder / "SOUL.md")}
    if examples := settings.get("prefill_messages_file"):
        path = folder / Path(examples).expanduser()
        files[path.name] = _read_examples(path)
        settings["prefill_messages_file"] = path.name
    for path in sorted((folder / "skills").rglob("*.md")):
        files[path.relative_to(folder).as_posix()] = _read(path)
    return Profile(folder, settings, files)


def _read(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        return read_text(path, max_bytes)
    except TextFileError as error:
        raise SetupError(f"{path}: {error}") from None


def _read_settings(path: Path) -> dict[str, Any]:
    text = _read(path, MAX_SETTINGS_BYTES)
    check_foreign_yaml(text, str(path))
    try:
        settings = yaml.load(text, yaml.CSafeLoader) or {}
    except yaml.MarkedYAMLError as error:
        raise SetupError(
            f"{path}:{error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}"
        ) from None
    except (yaml.YAMLError, ValueError) as error:  # ValueError: a date such as 2026-02-30
        raise SetupError(f"{path}: {str(error).splitlines()[0]}") from None
    if not isinstance(settings, dict):
        raise SetupError(f"{path}:1: Hermes' settings must be a mapping of keys to values.")
    for key, shape, words in (
        ("prefill_messages_file", str, "a file's name"),
        ("platform_toolsets", dict, "a mapping"),
    ):
        if settings.get(key) and not isinstance(settings[key], shape):
            line = text.count("\n", 0, f"\n{text}".find(f"\n{key}")) + 1
            raise SetupError(f"{path}:{line}: {key} must be {words}.")
    return settings


def _read_examples(path: Path) -> str:
    """Hermes would only log these faults, and run without the examples."""
    if not path.is_file():
        raise SetupError(f"{path}: missing, but prefill_messages_file in the profile's config.yaml names it.")
    text = _read(path)
    try:
        messages = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise SetupError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    if not isinstance(messages, list) or not all(isinstance(m, dict) and "role" in m for m in messages):
        raise SetupError(f"{path}:1: example turns must be a list of messages, each with a role.")
    return text
