"""Pairs expected things with actual ones, one to one."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

E = TypeVar("E")
A = TypeVar("A")


def maximum_matching(expected: Sequence[E], actual: Sequence[A], fits: Callable[[E, A], bool]) -> dict[int, int]:
    """As many pairs as can be made, as index in `expected` -> index in `actual`.

    First come, first served would let a loose expectation take the only thing that a strict one accepts.
    """
    options = [[at for at, item in enumerate(actual) if fits(wanted, item)] for wanted in expected]
    pairs: dict[int, int] = {}
    for start in range(len(expected)):
        _augment(start, options, pairs)
    return pairs


def _augment(start: int, options: list[list[int]], pairs: dict[int, int]) -> None:
    """Gives `start` a partner, if moving others along a chain frees one."""
    owners = {item: owner for owner, item in pairs.items()}
    reached_from: dict[int, int] = {}
    queue = deque([start])
    while queue:
        seeker = queue.popleft()
        for item in options[seeker]:
            if item in reached_from:
                continue
            reached_from[item] = seeker
            if item in owners:
                queue.append(owners[item])
                continue
            freed: int | None = item
            while freed is not None:
                taker = reached_from[freed]
                pairs[taker], freed = freed, pairs.get(taker)
            return
