"""Writes a run's reports: HTML for people, Markdown and JUnit for CI."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lukre_lab.report.history import RunPoint
from lukre_lab.report.html import render_report, write_report
from lukre_lab.report.junit import render_junit
from lukre_lab.report.markdown import render_markdown
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.lines import replace_file
from lukre_lab.stats.comparison import Comparison, compare
from lukre_lab.stats.conclusion import Conclusion, conclude
from lukre_lab.stats.summary import Summary, summarize

HISTORY_RUNS = 50
POINT_FILE = "point.json"  # spares other runs' reports the reading of this one's trials


@dataclass(frozen=True)
class Reported:
    stored: StoredRun
    summary: Summary
    conclusion: Conclusion
    comparison: Comparison | None


def write_reports(stored: StoredRun, baseline: StoredRun | None = None) -> Reported:
    summary, folder = summarize(stored), stored.folder.path
    conclusion, comparison = conclude(stored, summary), compare(baseline, stored) if baseline else None
    write_report(stored, baseline, list(_history(stored)))
    replace_file(folder / "junit.xml", [render_junit(stored, conclusion)])
    replace_file(folder / "summary.md", [render_markdown(stored, summary, conclusion, comparison).encode()])
    if stored.run.status == "finished" and not summary.not_run:
        replace_file(folder / POINT_FILE, [RunPoint.of(stored).model_dump_json().encode()])
    return Reported(stored, summary, conclusion, comparison)


def write_models_report(runs: Sequence[StoredRun], out: Path | None) -> Path:
    """One report for several models: the last beside the first, and all of them by accuracy and cost."""
    path = (out or runs[-1].folder.path) / "report.html"
    replace_file(path, [render_report(runs[-1], runs[0], [RunPoint.of(stored) for stored in runs[:-1]]).encode()])
    return path


def _history(stored: StoredRun) -> Iterator[RunPoint]:
    """The complete runs beside this one."""
    points = []
    for file in stored.folder.path.parent.glob(f"*/{POINT_FILE}"):
        with suppress(ValueError, OSError):  # another run's damage must not cost this one its report
            points.append(RunPoint.model_validate_json(file.read_bytes()))
    others = sorted((point for point in points if point.id != stored.run.id), key=lambda point: point.id)
    yield from others[-HISTORY_RUNS:]
