"""Finds which cases of an earlier suite live on under another id."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from lukre_lab.common.digest import digest
from lukre_lab.common.text import fold
from lukre_lab.suite.case import Case

SHARED_WORDS = 0.5


def find_renames(gone: Iterable[Case], new: Iterable[Case], kept: Sequence[Case]) -> dict[str, str]:
    """Old id -> new id, one to one. A case may be edited as it is renamed, so the closest likeness goes first."""
    old_cases, new_cases = {case.id: case for case in gone}, {case.id: case for case in new}
    likenesses: list[Callable[[Case], Hashable]] = [
        lambda case: case.definition_hash,
        lambda case: case.conversation_hash,
        lambda case: tuple(_words(case)),
        _particular_expectations,
        _numbers,
    ]
    renames = {}
    for likeness in likenesses if old_cases and new_cases else ():
        alike = defaultdict(list)
        for case in old_cases.values():
            alike[likeness(case)].append(case)
        alike.pop(None, None)
        for case in kept if likeness is _particular_expectations else ():  # what others expect too tells nothing
            alike.pop(likeness(case), None)
        for case in list(new_cases.values()):
            candidates = alike[likeness(case)]
            closest = max(candidates, key=lambda old: _overlap(old, case), default=None)
            if closest and (likeness is not _numbers or _overlap(closest, case) >= SHARED_WORDS):
                candidates.remove(closest)
                renames[old_cases.pop(closest.id).id] = new_cases.pop(case.id).id
    return renames


def _words(case: Case) -> list[str]:
    return re.findall(r"\w+", fold(" ".join(turn.say for turn in case.turns)))


def _numbers(case: Case) -> tuple[str, ...]:
    return tuple(word for word in _words(case) if word.isdecimal())


def _overlap(old: Case, new: Case) -> float:
    first, second = set(_words(old)), set(_words(new))
    return len(first & second) / max(min(len(first), len(second)), 1)


def _particular_expectations(case: Case) -> str | None:
    """None for a case that expects nothing of its own, as any two that must only change no row."""
    routes = [route for turn in case.turns for route in turn.routes]
    particular = any(r.created or r.updated or r.deleted or r.reply.numbers or r.reply.contains_any for r in routes)
    return digest([route.model_dump(mode="json") for route in routes]) if particular else None
