"""A profile is the folder that configures Hermes. This module loads one, and checks that its text reached the model."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import orjson
import yaml

from lukre_lab.errors import InputError
from lukre_lab.models.dialects import Prompt, text_of
from lukre_lab.suite.files import MAX_FILE_BYTES, MAX_SETTINGS_BYTES, TextFileError, read_text
from lukre_lab.suite.workspace import Workspace, is_time_zone
from lukre_lab.suite.yaml_files import check_foreign_yaml

SOUL, SETTINGS, EXAMPLES_KEY = "SOUL.md", "config.yaml", "prefill_messages_file"
PRIVACY_KEYS = ("data_collection", "zdr", "only", "ignore")  # of `provider_routing`
# Trials write through these so often that each needs a Hermes to itself. Few write a skill.
LASTING_TOOLSETS = ("memory", "session_search", "terminal", "file", "code_execution", "cronjob")
_BLOCKED = re.compile(r"\[BLOCKED: SOUL\.md [^(]*\(([^)]*)\)")
_TRUNCATED = re.compile(r"\[\.\.\.truncated SOUL\.md: kept (\d+)\+(\d+) of (\d+) chars")


@dataclass(frozen=True)
class Profile:
    """A profile is the settings and the files that configure Hermes."""

    folder: Path
    settings: dict[str, Any]  # config.yaml
    files: dict[str, str]  # what else goes in Hermes' home, by relative path

    def has_toolset(self, platform: str, *names: str) -> bool:
        toolsets = (self.settings.get("platform_toolsets") or {}).get(platform)
        # With none listed, or with one of Hermes' bundles, the agent gets them all.
        return not toolsets or any(name in (*names, "all") or name.startswith("hermes-") for name in map(str, toolsets))

    @property
    def servers(self) -> dict[str, dict[str, Any]]:
        """These are the MCP servers that are switched on."""
        listed = self.settings.get("mcp_servers")
        settings = {str(name): server or {} for name, server in listed.items()} if isinstance(listed, dict) else {}
        return {
            name: server for name, server in settings.items() if server.get("enabled", True) not in (False, "false")
        }


def with_profile(workspace: Workspace, folder: Path | None = None) -> Workspace:
    """Gives the workspace another profile if one is named, and that profile's time zone unless it names its own."""
    if folder:
        hermes = workspace.config.hermes.model_copy(update={"profile": str(folder)})
        workspace = replace(workspace, config=workspace.config.model_copy(update={"hermes": hermes}))
    file = workspace.root / Path(workspace.config.hermes.profile).expanduser() / "config.yaml"
    with suppress(InputError):
        if not workspace.config.time_zone and is_time_zone(zone := str(_read_settings(file).get("timezone"))):
            return replace(workspace, config=workspace.config.model_copy(update={"time_zone": zone}))
    return workspace


def profile_of(workspace: Workspace) -> Profile:
    return load_profile(workspace.root / Path(workspace.config.hermes.profile).expanduser())


def private_routing(workspace: Workspace) -> dict[str, object]:
    """Returns the profile's OpenRouter settings that limit who may see a request."""
    routing = profile_of(workspace).settings.get("provider_routing")
    return {key: routing[key] for key in PRIVACY_KEYS if routing.get(key)} if isinstance(routing, dict) else {}


def load_profile(folder: Path) -> Profile:
    for name in ("config.yaml", "SOUL.md"):
        if not (folder / name).is_file():
            raise InputError(f"{folder / name}: missing. A profile needs a config.yaml and a SOUL.md.")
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
        raise InputError(f"{path}: {error}") from None


def _read_settings(path: Path) -> dict[str, Any]:
    text = _read(path, MAX_SETTINGS_BYTES)
    check_foreign_yaml(text, str(path))
    try:
        settings = yaml.load(text, yaml.CSafeLoader) or {}
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"{path}:{error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}"
        ) from None
    except (yaml.YAMLError, ValueError) as error:  # ValueError: a date such as 2026-02-30
        raise InputError(f"{path}: {str(error).splitlines()[0]}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path}:1: Hermes' settings must be a mapping of keys to values.")
    for key, shape, words in (
        ("prefill_messages_file", str, "a file's name"),
        ("platform_toolsets", dict, "a mapping"),
    ):
        if settings.get(key) and not isinstance(settings[key], shape):
            line = text.count("\n", 0, f"\n{text}".find(f"\n{key}")) + 1
            raise InputError(f"{path}:{line}: {key} must be {words}.")
    return settings


def _read_examples(path: Path) -> str:
    """Hermes would only log these problems, and run without the examples."""
    if not path.is_file():
        raise InputError(f"{path}: missing, but prefill_messages_file in the profile's config.yaml names it.")
    text = _read(path)
    try:
        messages = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    if not isinstance(messages, list) or not all(isinstance(m, dict) and "role" in m for m in messages):
        raise InputError(f"{path}:1: example turns must be a list of messages, each with a role.")
    return text


def missing_text(profile: Profile, prompt: Prompt, suspect_line: int) -> list[str]:
    """Each part of the profile that the model did not get whole, with its place and the cause."""
    shown, soul = text_of([prompt.instructions, prompt.messages]), profile.files["SOUL.md"]
    problems = []
    if soul.strip() not in shown:
        problems.append(f"{profile.folder / 'SOUL.md'}:{_why_soul_is_missing(soul, shown, suspect_line)}")
    if name := profile.settings.get("prefill_messages_file"):
        for number, message in enumerate(json.loads(profile.files[name]), 1):
            if isinstance(text := message.get("content"), str) and text.strip() not in shown:
                problems.append(
                    f"{profile.folder / name}: Hermes did not send the model message {number} of this file."
                )
    return problems


def _why_soul_is_missing(soul: str, shown: str, suspect_line: int) -> str:
    def line_at(position: int) -> int:
        return soul.count("\n", 0, position) + 1

    if blocked := _BLOCKED.search(shown):
        dropped = "Hermes dropped this whole file, taking it for a prompt injection"
        if not (code := re.search(r"U\+([0-9A-F]{4,6})", blocked[1])):
            return f"{suspect_line}: {dropped} ({blocked[1]}). Reword this line."
        character = chr(int(code[1], 16))
        where = ", as emoji such as a family do" if character == "\u200d" else ""
        name = f"{code[0]} {unicodedata.name(character, '')}"
        return f"{line_at(soul.find(character))}: {dropped}: this line holds the invisible {name}{where}. Remove it."
    if cut := _TRUNCATED.search(shown):
        head, tail, whole = map(int, cut.groups())
        start = len(soul) - len(soul.lstrip())
        return (
            f"{line_at(start + head)}: Hermes cut the middle out of this file, from here to line "
            f"{line_at(start + whole - tail)}, keeping {head + tail:,} of {whole:,} characters. "
            f"Shorten it, or set context_file_max_chars to {whole} or more in the profile's config.yaml."
        )
    return "1: Hermes did not send the model this file's text as it is written."
