"""This module splits the difference between a run's profile and today's into edits, and makes any choice of them."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from difflib import SequenceMatcher
from functools import reduce
from itertools import zip_longest
from typing import Any

import yaml

from lukre_lab.errors import InputError
from lukre_lab.hermes.pieces import Piece, example_turns, joined_examples, joined_paragraphs, paragraphs, skills_in
from lukre_lab.hermes.profile import EXAMPLES_KEY, SETTINGS, SOUL, Profile, profile_of
from lukre_lab.results.blame import Edit
from lukre_lab.results.record import RunRecord
from lukre_lab.results.safe_settings import cleaned_profile, safe_profile
from lukre_lab.suite.files import read_text
from lukre_lab.suite.workspace import Workspace

Keys = tuple[str, ...]
Slot = tuple[int | None, Piece | None, Piece | None]  # an edit's number, and the piece without it and with it
ALIKE = 0.5  # of their words, for one piece to be a rewording of another
MOST_COMPARED = 10_000  # pairs of pieces in one changed stretch


class ProfileEdits:
    """These are the edits that lead from a run's profile to the workspace's."""

    def __init__(self, run: RunRecord, workspace: Workspace) -> None:
        self._old, self._new = cleaned_profile(run.profile, run.config), profile_of(workspace)
        if SOUL not in self._old:
            raise InputError(f"Run {run.id} holds no Hermes profile, so it cannot be compared with this one.")
        self._folder = workspace.portable(self._new.folder)
        self.edits: list[Edit] = []
        self._texts: dict[str, tuple[str, list[Slot], Callable[[Sequence[Piece]], str]]] = {}
        self._whole_files: dict[int, list[str]] = {}
        self._settings: dict[int, tuple[Keys, Any]] = {}  # with the earlier value, or None
        # Only those settings can be compared that a run may store.
        old = _leaves(yaml.safe_load(self._old.get(SETTINGS, "")) or {})
        new = _leaves(yaml.safe_load(safe_profile(self._new.settings, {}, workspace.config)[SETTINGS]))
        old_examples, new_examples = old.pop((EXAMPLES_KEY,), ""), new.pop((EXAMPLES_KEY,), "")
        self._examples = new_examples or old_examples
        self._split(SOUL, self._old[SOUL], paragraphs, joined_paragraphs)
        if self._examples:
            self._split(self._examples, self._old.get(old_examples, ""), example_turns, joined_examples)
        self._split_skills()
        self._split_settings(old, new)

    def profile(self, chosen: Collection[int]) -> Profile:
        """Returns today's profile with every other edit undone."""
        files, settings = dict(self._new.files), deepcopy(self._new.settings)
        for name, (old, slots, join) in self._texts.items():
            numbers = {number for number, _, _ in slots if number is not None}
            if numbers.difference(chosen):
                pieces = (after if number in chosen else before for number, before, after in slots)
                files[name] = old if numbers.isdisjoint(chosen) else join(list(filter(None, pieces)))
        for name in (name for number, names in self._whole_files.items() if number not in chosen for name in names):
            if files.pop(name, None) is None:
                files[name] = self._old[name]
        for number, (keys, value) in self._settings.items():
            if number not in chosen:
                _set(settings, keys, value)
        has_examples = example_turns(files.get(self._examples, ""))
        _set(settings, (EXAMPLES_KEY,), self._examples if has_examples else None)
        return replace(self._new, files=files, settings=settings)

    def _add(self, name: str, line: int | None, before: Sequence[str], after: Sequence[str]) -> int:
        diff = []
        for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            if tag != "equal":
                diff += [f"-{text}" for text in before[start:end]] + [f"+{text}" for text in after[new_start:new_end]]
        self.edits.append(Edit(file=(self._folder / name).as_posix(), line=line, diff="\n".join(diff)))
        return len(self.edits) - 1

    def _split(
        self, name: str, old: str, cut: Callable[[str], list[Piece]], join: Callable[[Sequence[Piece]], str]
    ) -> None:
        pairs = list(_paired(cut(old), cut(self._new.files.get(name, ""))))
        slots: list[Slot] = []
        moves: dict[tuple[str, ...], int] = {}
        arrived = {after.lines: after for before, after in pairs if after and not before}
        moved = {before.lines for before, after in pairs if before and not after} & arrived.keys()
        line = 1
        for before, after in pairs:
            was, now, line = before.lines if before else (), after.lines if after else (), after.line if after else line
            if was == now:
                slots.append((None, after, after))
            elif not (was and now) and (lines := was or now) in moved:  # a move is one edit
                if lines not in moves:
                    moves[lines] = self._add(name, arrived[lines].line, [f"(elsewhere) {lines[0]}"], lines)
                slots.append((moves[lines], before, after))
            else:
                slots.append((self._add(name, line, was, now), before, after))
        self._texts[name] = old, slots, join

    def _split_skills(self) -> None:
        old, new = self._old, self._new.files
        for names in skills_in(sorted({*old, *new})).values():
            for name in names:
                if name in old and name in new:
                    self._split(name, old[name], paragraphs, joined_paragraphs)
            if whole := [name for name in names if (name in old) != (name in new)]:
                before, after = ("".join(files.get(name, "") for name in whole).splitlines() for files in (old, new))
                self._whole_files[self._add(whole[0], None, before, after)] = whole

    def _split_settings(self, old: Mapping[Keys, Any], new: Mapping[Keys, Any]) -> None:
        document = yaml.compose(read_text(self._new.folder / SETTINGS), yaml.CSafeLoader)
        for keys in sorted(old.keys() | new.keys()):
            if old.get(keys) != new.get(keys):
                before, after = (
                    [f"{'.'.join(keys)}: {json.dumps(side[keys], ensure_ascii=False, default=str)}"]
                    if keys in side
                    else []
                    for side in (old, new)
                )
                self._settings[self._add(SETTINGS, _line_of(document, keys), before, after)] = keys, old.get(keys)


def _paired(old: list[Piece], new: list[Piece]) -> Iterator[tuple[Piece | None, Piece | None]]:
    """Gives each piece with what it became, in the file's order."""
    old_lines, new_lines = [piece.lines for piece in old], [piece.lines for piece in new]
    elsewhere = set(old_lines) & set(new_lines)
    for tag, start, end, new_start, new_end in SequenceMatcher(
        None, old_lines, new_lines, autojunk=False
    ).get_opcodes():
        if tag == "equal":
            yield from zip(old[start:end], new[new_start:new_end], strict=True)
        else:
            yield from _reworded(old[start:end], new[new_start:new_end], elsewhere)


def _reworded(
    old: list[Piece], new: list[Piece], moved: Collection[tuple[str, ...]]
) -> Iterator[tuple[Piece | None, Piece | None]]:
    """Pieces that are not alike are never paired, since a dropped rule and a new one are two edits."""
    if len(old) * len(new) > MOST_COMPARED:
        yield from zip_longest(old, new)
        return
    likenesses = [
        (SequenceMatcher(None, before.text.split(), after.text.split(), autojunk=False).ratio(), at, to)
        for at, before in enumerate(old)
        for to, after in enumerate(new)
        if before.lines not in moved and after.lines not in moved
    ]
    likeness, at, to = max(likenesses, default=(0, 0, 0))
    if likeness < ALIKE:
        yield from (*((before, None) for before in old), *((None, after) for after in new))
    else:
        yield from _reworded(old[:at], new[:to], moved)
        yield old[at], new[to]
        yield from _reworded(old[at + 1 :], new[to + 1 :], moved)


def _leaves(settings: Mapping[str, Any], above: Keys = ()) -> dict[Keys, Any]:
    leaves: dict[Keys, Any] = {}
    for key, value in settings.items():
        leaves |= _leaves(value, (*above, key)) if isinstance(value, dict) else {(*above, key): value}
    return leaves


def _set(settings: dict[str, Any], keys: Keys, value: Any) -> None:
    """None takes the setting away."""
    section = reduce(section_of, keys[:-1], settings)
    section[keys[-1]] = value
    if value is None:
        del section[keys[-1]]


def section_of(settings: dict[str, Any], key: str) -> dict[str, Any]:
    """Returns a section to change, which is a copy if YAML let it be shared."""
    settings[key] = copy(settings[key]) if isinstance(settings.get(key), dict) else {}
    return settings[key]  # type: ignore[no-any-return]


def _line_of(node: yaml.Node | None, keys: Keys) -> int | None:
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.value == keys[0]:
            return (_line_of(value, keys[1:]) if keys[1:] else None) or int(key.start_mark.line) + 1
    return None
