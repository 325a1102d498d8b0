"""The HTML report."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader

from lukre_lab.results.folder import RunFolder
from lukre_lab.results.lines import replace_file
from lukre_lab.results.run import Run
from lukre_lab.results.trial import Trial


def write_report(folder: RunFolder, run: Run, trials: Sequence[Trial]) -> None:
    template = Environment(loader=PackageLoader(__package__), autoescape=True).get_template("report.html")
    replace_file(folder.report_file, [template.render(run=run, trials=trials).encode()])
