"""The HTML report."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader

from lukre_lab.report.history import RunPoint
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.lines import replace_file


def render_report(stored: StoredRun, baseline: StoredRun | None = None, history: Sequence[RunPoint] = ()) -> str:
    template = Environment(loader=PackageLoader(__package__), autoescape=True).get_template("report.html")
    return template.render(run=stored.run, trials=stored.trials)


def write_report(stored: StoredRun, baseline: StoredRun | None = None, history: Sequence[RunPoint] = ()) -> None:
    replace_file(stored.folder.report_file, [render_report(stored, baseline, history).encode()])
