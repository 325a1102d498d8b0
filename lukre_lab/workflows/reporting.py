"""Writes a run's reports: HTML for people, Markdown and JUnit for CI."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lukre_lab.report.history import RunPoint
from lukre_lab.report.html import render_report
from lukre_lab.report.junit import render_junit
from lukre_lab.report.markdown import render_markdown
from lukre_lab.results.folder import COMPARED_WITH, RunFolder, StoredRun
from lukre_lab.results.lines import replace_file
from lukre_lab.stats.assessment import Assessment, assess
from lukre_lab.stats.comparison import Pairing
from lukre_lab.stats.conclusion import conclude

HISTORY_RUNS = 50
POINT_FILE = "point.json"  # spares other runs' reports the reading of this one's trials


def write_reports(stored: StoredRun, pairing: Pairing | None = None) -> Assessment:
    assessment, folder = assess(stored, pairing), stored.folder.path
    replace_file(stored.folder.report_file, [render_report(assessment, list(_history(stored))).encode()])
    replace_file(folder / "junit.xml", [render_junit(stored, assessment.conclusion)])
    replace_file(folder / "summary.md", [render_markdown(assessment).encode()])
    if stored.run.status == "finished" and not assessment.summary.missing:
        replace_file(folder / POINT_FILE, [RunPoint.of(stored, assessment.summary).model_dump_json().encode()])
    else:
        (folder / POINT_FILE).unlink(missing_ok=True)
    return assessment


def remember_pairing(stored: StoredRun, pairing: Pairing) -> None:
    """So that the report keeps this comparison when it is written again."""
    copy = stored.folder.path / COMPARED_WITH
    if stored.run.gate and stored.run.gate.baseline == pairing.before.run.id:
        shutil.rmtree(copy, ignore_errors=True)
    else:
        RunFolder(copy).write_copy(pairing.before)


def write_models_report(runs: Sequence[Assessment], out: Path | None) -> Path:
    """One report for several models: the last beside the first, and all of them by accuracy and cost."""
    first, last = runs[0].stored, runs[-1].stored
    path = out / "report.html" if out else last.folder.path / "models.html"
    assessment = assess(last, Pairing(first, last))
    others = {other.stored.run.model: other.conclusion for other in runs[:-1]}
    assessment = replace(assessment, conclusion=conclude(last, assessment.summary, assessment.comparison, others))
    points = [RunPoint.of(other.stored, other.summary) for other in runs[:-1]]
    replace_file(path, [render_report(assessment, points, runs).encode()])
    return path


def _history(stored: StoredRun) -> Iterator[RunPoint]:
    """The complete runs beside this one."""
    points = []
    for file in stored.folder.path.parent.glob(f"*/{POINT_FILE}"):
        with suppress(ValueError, OSError):  # another run's damage must not cost this one its report
            points.append(RunPoint.model_validate_json(file.read_bytes()))
    others = sorted((point for point in points if point.id != stored.run.id), key=lambda point: point.id)
    yield from others[-HISTORY_RUNS:]
