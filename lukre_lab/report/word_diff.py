"""This module marks the words that changed within the lines of a diff."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

Pieces = list[tuple[str, bool]]  # a line's text in pieces, each with whether it changed

MAX_WORDS = 4000  # past this a block is shown as whole lines, since matching takes quadratic time
_WORD = re.compile(r"\w+|.", re.DOTALL)


def word_diff(diff: Sequence[str]) -> Iterator[tuple[str, Pieces]]:
    """Each line's sign, and its text."""
    for changed, group in groupby(diff, key=lambda line: line[:1] in "+-"):
        lines = list(group)
        old, new = (_WORD.findall("\n".join(line[1:] for line in lines if line[:1] == sign)) for sign in "-+")
        if not (changed and old and new) or len(old) + len(new) > MAX_WORDS:
            yield from ((line[:1], [(line[1:], False)]) for line in lines)
            continue
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        for sign, words, side in (("-", old, 0), ("+", new, 1)):
            kept = {at for block in blocks for at in range(block[side], block[side] + block.size)}
            yield from ((sign, line) for line in _lines(words, kept))


def _lines(words: list[str], kept: set[int]) -> list[Pieces]:
    lines: list[Pieces] = [[]]
    for at, word in enumerate(words):
        line, changed = lines[-1], at not in kept
        if word == "\n":
            lines.append([])
        elif line and line[-1][1] == changed:
            line[-1] = (line[-1][0] + word, changed)
        else:
            line.append((word, changed))
    return lines
