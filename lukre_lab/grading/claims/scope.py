"""Which rows a verb or a state is said of."""

from collections.abc import Iterator

from lukre_lab.grading.claims.labels import STATE
from lukre_lab.grading.claims.reading import Reading, Segment, Sentence

WRITE_CUES = ("recorded", "corrected", "deleted", "recorded_state", "corrected_state", "deleted_state")


def has_a_predicate(segment: Segment) -> bool:
    cues = (*WRITE_CUES, "kept", "due", "total", "denial", "relative", "excluding_strictly")
    return bool(segment.of_kind(STATE) or segment.find(*cues))


def items_of(reading: Reading, sentence: Sentence, segment: Segment, at: int) -> list[Segment]:
    """Its own segment, and the bare items of the list that it heads or ends. `at` is where its word is."""
    before, after = sentence.around(segment)
    marks = [label.start for label in segment.labels if label.named] + [number.span[0] for number in segment.amounts]
    if any(mark < at for mark in marks) or (not marks and any(other.entries for other in before)):
        return [segment] if segment.starts_a_clause else [segment, *_items_before(reading, segment, before)]
    run = list(_run(reading, after, backwards=False))
    if not (rest := after[len(run) :]):
        return [segment, *run, *_lines_under(reading, sentence)]
    if has_a_predicate(rest[0]) and not rest[0].entries and rest[0].opener in (")", ","):
        last_item = max((place for place, item in enumerate(run) if item.opener == "and"), default=0)
        return [segment, *run[:last_item]]  # the last is the subject of what follows
    return [segment, *run]


def _items_before(reading: Reading, segment: Segment, before: list[Segment]) -> list[Segment]:
    """After another predicate, only the nearest item is surely this one's."""
    run = list(_run(reading, before, backwards=True))
    if not run or run[-1].starts_a_clause or not any(map(has_a_predicate, before[len(run) :][:1])):
        return run
    return [] if segment.entries else run[: next((n for n, item in enumerate(run, 1) if item.opener != "("), 0)]


def _lines_under(reading: Reading, heading: Sentence) -> Iterator[Segment]:
    for line in reading.sentences:
        if line.heading is heading and not any(map(has_a_predicate, line.segments[: 1 if line.find("due") else None])):
            yield from line.segments


def _run(reading: Reading, segments: list[Segment], *, backwards: bool) -> Iterator[Segment]:
    for segment in segments:
        is_bare = not has_a_predicate(segment) and reading.unknown_words(segment) <= 1 and not segment.find("copula")
        if not is_bare or not segment.asserted or (segment.starts_a_clause and not backwards):
            return
        yield segment
        if segment.starts_a_clause:
            return
