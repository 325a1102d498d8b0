"""This module lists the parts of a profile that are sent with every call, and makes a profile without some of them."""

import io
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from difflib import unified_diff
from functools import reduce
from pathlib import Path
from typing import Any

import orjson
from ruamel.yaml import YAML

from lukre_lab.common.text import fold
from lukre_lab.common.tools import plain_tool_name, tool_prefix
from lukre_lab.hermes.edits import section_of
from lukre_lab.hermes.pieces import (
    HEADING,
    Piece,
    example_turns,
    joined_examples,
    joined_paragraphs,
    paragraphs,
    skills_in,
)
from lukre_lab.hermes.profile import EXAMPLES_KEY, SETTINGS, SOUL, Profile, profile_of
from lukre_lab.results.record import RunRecord
from lukre_lab.results.trimming import Part
from lukre_lab.suite.files import read_text
from lukre_lab.suite.workspace import Workspace

# Hermes adds these tools for each server, and a setting takes away each pair.
UTILITIES = {"resources": ("list_resources", "read_resource"), "prompts": ("list_prompts", "get_prompt")}
_SKILL_NAME = re.compile(r"""^name: *["']?([^"'\n]+)""", re.MULTILINE)


class ProfileParts:
    """These are the parts of the workspace's profile. Its tools and skills are known once `read` has seen a run."""

    def __init__(self, workspace: Workspace) -> None:
        self._profile, self._config = profile_of(workspace), workspace.config
        self.folder, self.parts = self._profile.folder, list[Part]()
        self.tools: dict[int, tuple[str, ...]] = {}  # a part -> the tools that go with it
        self._servers: dict[int, tuple[str, str]] = {}  # a part -> its server, and its tool's or its setting's name
        self._skills: dict[int, str] = {}
        self._examples_file = self._profile.settings.get(EXAMPLES_KEY) or ""
        self._soul = [
            (None if HEADING.match(piece.text) else self._add("paragraph", SOUL, piece), piece)
            for piece in paragraphs(self._profile.files[SOUL])
        ]
        self._examples = [
            (self._add("example turn", self._examples_file, piece), piece)
            for piece in example_turns(self._profile.files.get(self._examples_file, ""))
        ]

    def read(self, run: RunRecord) -> None:
        for server in self._config.servers:
            prefix = tool_prefix(server)
            tools = {name: tool for name, tool in run.tools.items() if _name_in(tool).startswith(prefix)}
            pairs = {setting: names for setting, names in UTILITIES.items() if tools.keys() >= set(names)}
            single = {name: (name,) for name in tools if not any(name in names for names in pairs.values())}
            for name, names in (pairs | single).items():
                self.tools[len(self.parts)], self._servers[len(self.parts)] = names, (server, name)
                size = sum(len(orjson.dumps(tools[each])) for each in names)
                self.parts.append(Part(kind="tool", name=f"tool {' and '.join(names)}", text="", size=size))
        for folder in skills_in(self._profile.files):
            named = _SKILL_NAME.search(self._profile.files.get(f"{folder}/SKILL.md", ""))
            name = re.escape(named[1].strip() if named else folder.rpartition("/")[2])
            if listed := re.search(rf"^ *- {name}(?::.*)?$", run.prompt, re.MULTILINE):
                self._skills[len(self.parts)] = folder
                self.parts.append(
                    Part(kind="skill", name=folder, text=listed[0].strip(" -"), size=len(listed[0].encode()))
                )

    def may_list(self, words: str) -> bool:
        """Tells whether `read` could find a tool or a skill that has these words."""
        skills = (f"{name} {text}" for name, text in self._profile.files.items() if name.startswith("skills/"))
        is_a_name = re.fullmatch(r"(?:tool )?\S+(?: and \S+)?", words.strip(), re.IGNORECASE)
        return bool(is_a_name) or any(fold(words) in fold(" ".join(text.split())) for text in skills)

    @property
    def never_empty(self) -> list[tuple[list[int], str]]:
        """These are groups of parts of which one must stay, each with the reason."""
        soul = [number for number, _ in self._soul if number is not None]
        servers = ([n for n, (own, _) in self._servers.items() if own == server] for server in self._config.servers)
        return [
            (soul, "Hermes replaces an empty SOUL.md"),
            *((tools, "it is its server's last tool") for tools in servers),
        ]

    def profile(self, removed: Collection[int]) -> Profile:
        files, settings = dict(self._profile.files), deepcopy(self._profile.settings)
        if any(number in removed for number, _ in self._soul):
            files[SOUL] = _without(self._soul, removed)
        if any(number in removed for number, _ in self._examples):
            files[self._examples_file] = joined_examples(piece for n, piece in self._examples if n not in removed)
        gone = tuple(f"{folder}/" for number, folder in self._skills.items() if number in removed)
        self._leave_out_tools(settings, removed)
        return replace(
            self._profile, settings=settings, files={n: t for n, t in files.items() if not n.startswith(gone)}
        )

    def write(self, removed: Collection[int], folder: Path) -> str:
        """Writes what shapes the agent, and so no .env, login or session. Returns the diff."""
        source, trimmed = self.folder, self.profile(removed)
        folder.mkdir(parents=True)
        for name in ("skills", *(f"plugins/{plugin}" for plugin in self._config.hermes.plugins)):
            if (source / name).is_dir():
                shutil.copytree(source / name, folder / name, ignore_dangling_symlinks=True)
        for number, skill in self._skills.items():
            if number in removed:
                shutil.rmtree(folder / skill)
        old, new = self._profile.files | {SETTINGS: read_text(source / SETTINGS)}, dict(trimmed.files)
        new[SETTINGS] = self._settings_text(old[SETTINGS], removed)
        (folder / SETTINGS).touch(mode=(source / SETTINGS).stat().st_mode & 0o666 | 0o600)  # it may hold keys
        for name in (name for name in new if not name.startswith("skills/")):
            (folder / name).write_text(new[name], encoding="utf-8")
        return "".join(line for name in old for line in _diff(name, old[name], new.get(name)))

    def _add(self, kind: Any, file: str, piece: Piece) -> int:
        size = len(piece.text.encode() if kind == "paragraph" else orjson.dumps(orjson.loads(f"[{piece.text}]")))
        self.parts.append(Part(kind=kind, name=f"{file}:{piece.line}", text="\n".join(piece.lines), size=size))
        return len(self.parts) - 1

    def _leave_out_tools(self, settings: dict[str, Any], removed: Collection[int]) -> None:
        for server, name in (place for number, place in self._servers.items() if number in removed):
            tools = reduce(section_of, ("mcp_servers", server, "tools"), settings)
            if name in UTILITIES:
                tools[name] = False
            elif included := _names(tools.get("include")):  # then Hermes ignores `exclude`
                tools["include"] = [each for each in included if plain_tool_name(each) != name]
            else:
                tools["exclude"] = [*_names(tools.get("exclude")), name]

    def _settings_text(self, text: str, removed: Collection[int]) -> str:
        """It keeps the comments, and is left as it is if nothing in it changes."""
        document = YAML(pure=True)
        document.preserve_quotes, document.width, document.allow_duplicate_keys = True, 4096, True
        if re.search(r"^( *)\S.*:\n\1 +- ", text, re.MULTILINE):  # its lists are indented
            document.indent(sequence=4, offset=2)
        settings = document.load(text) or {}
        if self._servers.keys().isdisjoint(removed) and (settings.get(EXAMPLES_KEY) or "") == self._examples_file:
            return text
        settings.update({EXAMPLES_KEY: self._examples_file} if self._examples_file else {})
        self._leave_out_tools(settings, removed)
        document.dump(settings, written := io.StringIO())
        return written.getvalue()


def _without(pieces: Sequence[tuple[int | None, Piece]], removed: Collection[int]) -> str:
    """A heading goes with the last paragraph under it."""
    kept: list[Piece] = []
    for at, (number, piece) in enumerate(pieces):
        under = list(_under(pieces, at)) if number is None else [number]
        if not under or not all(each in removed for each in under):
            kept.append(piece)
        elif kept and piece.text.endswith("\n\n") and not kept[-1].text.endswith("\n\n"):
            kept[-1] = kept[-1]._replace(text=kept[-1].text + "\n")  # the list still ends here
    return joined_paragraphs(kept).rstrip("\n") + "\n"


def _under(pieces: Sequence[tuple[int | None, Piece]], heading: int) -> Iterator[int]:
    level = pieces[heading][1].text.index(" ")
    for number, piece in pieces[heading + 1 :]:
        if number is not None:
            yield number
        elif piece.text.index(" ") <= level:
            return


def _name_in(tool: Any) -> str:
    return str(tool.get("name", "")) if isinstance(tool, dict) else ""


def _names(setting: object) -> list[str]:
    return [setting] if isinstance(setting, str) else list(map(str, setting)) if isinstance(setting, list) else []


def _diff(name: str, old: str, new: str | None) -> Iterator[str]:
    """The settings get no context, since the lines around may hold keys."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text or "") for text in (old, new))
    target = "/dev/null" if new is None else f"b/{name}"
    for line in unified_diff(before, after, f"a/{name}", target, n=0 if name == SETTINGS else 2):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
