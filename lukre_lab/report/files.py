"""This module writes a run's report files: HTML for people, and Markdown and JUnit for CI."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lukre_lab.report.charts import RunPoint
from lukre_lab.report.ci_formats import render_junit, render_markdown
from lukre_lab.report.html import render_report
from lukre_lab.results.blobs import replace_file
from lukre_lab.results.folder import COMPARED_WITH, RunFolder, StoredRun
from lukre_lab.verdict.comparison import Pairing
from lukre_lab.verdict.conclusion import Run, assess, conclude
from lukre_lab.verdict.stored_runs import StoredRuns

HISTORY_RUNS = 50
MODELS_FILE = "models.json"  # where the other models' runs and their joint report are
POINT_FILE = "point.json"  # spares other runs' reports the reading of this one's trials


def write_reports(stored: StoredRun, pairing: Pairing | None, library: StoredRuns) -> Run:
    assessed, folder = assess(stored, pairing), stored.folder.path
    replace_file(stored.folder.report_file, [render_report(assessed, list(_history(stored))).encode()])
    replace_file(folder / "junit.xml", [render_junit(stored, assessed.conclusion)])
    replace_file(folder / "summary.md", [render_markdown(assessed).encode()])
    if stored.run.status == "finished" and not assessed.summary.missing:
        replace_file(folder / POINT_FILE, [RunPoint.of(stored, assessed.summary).model_dump_json().encode()])
    else:
        (folder / POINT_FILE).unlink(missing_ok=True)
    if (folder / MODELS_FILE).exists():
        _rewrite_models_report(folder, library)
    return assessed


def remember_pairing(stored: StoredRun, pairing: Pairing) -> None:
    """So that the report keeps this comparison when it is written again."""
    copy = stored.folder.path / COMPARED_WITH
    if stored.run.gate and stored.run.gate.baseline == pairing.before.run.id:
        shutil.rmtree(copy, ignore_errors=True)
    else:
        RunFolder(copy).write_copy(pairing.before)


def write_models_report(runs: Sequence[Run], out: Path | None, library: StoredRuns) -> Path:
    """One report for several models: the last beside the first, and all of them by accuracy and cost."""
    folders = [assessed.stored.folder.path for assessed in runs]
    path = out / "report.html" if out else folders[-1] / "models.html"
    for folder in folders:
        places = [os.path.relpath(place, folder) for place in (path, *folders)]
        replace_file(folder / MODELS_FILE, [json.dumps(places).encode()])
    _write_joint(runs, path, library)
    return path


def joint_report_in(folder: Path, library: StoredRuns) -> Run | None:
    """Writes it again, if this is the folder that several models' runs were given with --out."""
    file = None if RunFolder(folder).run_file.exists() else min(folder.glob(f"*/{MODELS_FILE}"), default=None)
    return _rewrite_models_report(file.parent, library) if file else None


def _rewrite_models_report(folder: Path, library: StoredRuns) -> Run | None:
    """None if the runs are no longer side by side."""
    path, *folders = (
        Path(os.path.normpath(folder / place)) for place in json.loads((folder / MODELS_FILE).read_bytes())
    )
    places = {folder.resolve().parent, *(other.resolve() for other in folders)}
    in_place = path.name in ("report.html", "models.html") and path.resolve().parent in places
    if not (in_place and all(RunFolder(other).run_file.is_file() for other in folders)):
        return None
    runs = [assess(stored, library.remembered_pairing(stored)) for stored in map(library.open, folders)]
    return _write_joint(runs, path, library)


def _write_joint(runs: Sequence[Run], path: Path, library: StoredRuns) -> Run:
    last = runs[-1].stored
    joint = assess(last, library.pair(runs[0].stored, last))
    others = {other.stored.run.model: other.conclusion for other in runs[:-1]}
    joint = replace(joint, conclusion=conclude(last, joint.summary, joint.comparison, others))
    points = [RunPoint.of(other.stored, other.summary) for other in runs[:-1]]
    replace_file(path, [render_report(joint, points, runs).encode()])
    return replace(joint, joint_report=path)


def _history(stored: StoredRun) -> Iterator[RunPoint]:
    """The complete runs beside this one."""
    points = []
    for file in stored.folder.path.parent.glob(f"*/{POINT_FILE}"):
        with suppress(ValueError, OSError):  # another run's damage must not stop this report
            points.append(RunPoint.model_validate_json(file.read_bytes()))
    others = sorted((point for point in points if point.id != stored.run.id), key=lambda point: point.id)
    yield from others[-HISTORY_RUNS:]
