"""A run with all that was worked out from it. Every surface that shows a run is given one of these."""

from dataclasses import dataclass

from lukre_lab.results.folder import StoredRun
from lukre_lab.stats.comparison import Comparison, Pairing
from lukre_lab.stats.conclusion import Conclusion, conclude
from lukre_lab.stats.summary import Summary, summarize


@dataclass(frozen=True)
class Assessment:
    stored: StoredRun
    summary: Summary
    conclusion: Conclusion
    comparison: Comparison | None
    baseline: StoredRun | None


def assess(stored: StoredRun, pairing: Pairing | None = None) -> Assessment:
    comparison = pairing.compare() if pairing else None
    summary = comparison.after if comparison and not comparison.regraded else summarize(stored)
    conclusion = conclude(stored, summary, comparison)
    return Assessment(stored, summary, conclusion, comparison, pairing.before if pairing else None)
