"""This module works out which removed parts of a prompt must go back. docs/trim.md has the method."""

from collections.abc import Callable, Mapping, Sequence

from lukre_lab.verdict.search import NO_EDITS, Edits, Search

Needed = dict[int, list[str]]  # a part -> cases that showed the need for it


def parts_to_put_back(
    search: Search,
    removed: Edits,
    failing: Sequence[str],
    tokens: Mapping[int, float],
    is_worth_it: Callable[[Needed], bool] = lambda needed: True,
) -> Needed:
    """Each edit is the removal of a part. Of parts that make up for each other, the cheapest goes back."""
    needed: Needed = {}
    waiting = list(failing)
    while waiting and removed:
        witness, rest, back = waiting.pop(0), removed, list[int]()
        if not search.broken(removed, [witness], doubting=True) or search.broken(NO_EDITS, [witness]):
            continue
        while rest and search.broken(rest, [witness]):
            if not (edits := search.smallest(sorted(rest, key=lambda part: (tokens[part], part)), witness)):
                break
            back.append(min(edits, key=lambda part: (tokens[part], part)))
            rest -= {back[-1]}
        if not back:
            continue
        still_failing = search.failing(rest, waiting)
        mended = [witness, *(case for case in waiting if case not in still_failing)]
        if is_worth_it(these := dict.fromkeys(back, mended)):
            needed, removed = needed | these, rest
        waiting = still_failing
    return needed
