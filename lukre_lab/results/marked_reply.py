"""A reply in pieces, each with what the graders made of it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from lukre_lab.results.trial import Verdict

AT_FAULT = "fault"


class Piece(NamedTuple):
    text: str
    mark: str = ""  # AT_FAULT, or the status of a claim
    note: str = ""


def marked_reply(reply: str, verdicts: Sequence[Verdict]) -> list[Piece]:
    """Spans may overlap, and a fault shows over a claim."""
    marks = [("", "")] * len(reply)
    claims = [(claim.span, (claim.status, claim.reason)) for verdict in verdicts for claim in verdict.claims]
    faults = [(span, (AT_FAULT, "")) for verdict in verdicts for span in verdict.spans]
    for (start, end), mark in (*claims, *faults):
        marks[start:end] = [mark] * len(marks[start:end])
    runs = groupby(zip(reply, marks, strict=True), key=lambda marked: marked[1])
    return [Piece("".join(character for character, _ in run), *mark) for mark, run in runs]
