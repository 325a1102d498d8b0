"""The HTML report."""

from jinja2 import Environment, PackageLoader

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.lines import replace_file


def write_report(stored: StoredRun) -> None:
    template = Environment(loader=PackageLoader(__package__), autoescape=True).get_template("report.html")
    replace_file(stored.folder.report_file, [template.render(run=stored.run, trials=stored.trials).encode()])
