"""A benchmark's results, printed last. Run benchmarks from the repository's root: `python -m benchmarks.NAME`."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str  # with its unit
    target: str = ""  # empty for a figure that is only reported
    met: bool = True

    def __post_init__(self) -> None:
        print(f"{self.name}: {self.measured}", file=sys.stderr)  # a later failure must not cost this figure


def report(figures: Iterable[Figure]) -> int:
    """Returns the exit code: 1 if a target was missed."""
    figures = list(figures)
    names, values = (max(len(getattr(figure, part)) for figure in figures) for part in ("name", "measured"))
    print()
    for figure in figures:
        verdict = f"{'met' if figure.met else 'MISSED'}: {figure.target}" if figure.target else ""
        print(f"{figure.name:{names}}  {figure.measured:{values}}  {verdict}".rstrip())
    return 0 if all(figure.met for figure in figures) else 1
