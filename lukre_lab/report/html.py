"""The HTML report: one file that loads nothing."""

from collections.abc import Sequence
from dataclasses import replace

from lukre_lab.report.case_table import case_entries, failure_groups
from lukre_lab.report.charts import charts_of
from lukre_lab.report.costs import statement_of
from lukre_lab.report.history import RunPoint
from lukre_lab.report.packing import details_of
from lukre_lab.report.templating import environment, script
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.lines import replace_file
from lukre_lab.stats.comparison import compare
from lukre_lab.stats.summary import Summary, summarize


def render_report(stored: StoredRun, baseline: StoredRun | None = None, history: Sequence[RunPoint] = ()) -> str:
    comparison = compare(baseline, stored) if baseline else None
    summary = comparison.after if comparison else summarize(stored)
    entries = case_entries(stored, baseline, comparison)
    return (
        environment()
        .get_template("report.html")
        .render(
            run=stored.run,
            summary=_without_false_waits(summary, stored),
            baseline=baseline and baseline.run,
            before=_without_false_waits(comparison.before, baseline) if baseline and comparison else None,
            comparison=comparison,
            entries=entries,
            details=details_of(entries.values(), stored.run, baseline.run if baseline else None),
            failures=failure_groups(summary, entries),
            statement=statement_of(stored, summary),
            charts=charts_of(RunPoint.of(stored, summary), history),
            script=script(),
        )
    )


def write_report(stored: StoredRun, baseline: StoredRun | None = None, history: Sequence[RunPoint] = ()) -> None:
    replace_file(stored.folder.report_file, [render_report(stored, baseline, history).encode()])


def _without_false_waits(summary: Summary, stored: StoredRun) -> Summary:
    """A compact baseline keeps no model calls, so its turns would seem to take no time."""
    timed = any(turn.model_calls for trial in stored.trials for turn in trial.transcript.turns)
    return summary if timed else replace(summary, wait_p50=None, wait_p95=None)
