"""The HTML report: one file that loads nothing."""

from collections.abc import Sequence
from dataclasses import replace

from lukre_lab.report.case_table import case_entries, failure_groups, objections
from lukre_lab.report.charts import charts_of
from lukre_lab.report.costs import statement_of
from lukre_lab.report.history import RunPoint
from lukre_lab.report.packing import details_of
from lukre_lab.report.templating import environment, script
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.run import Spend
from lukre_lab.stats.assessment import Assessment
from lukre_lab.stats.summary import Summary


def render_report(assessment: Assessment, history: Sequence[RunPoint] = (), models: Sequence[Assessment] = ()) -> str:
    """`models` are the runs of a command that named several, this one among them."""
    stored, summary, baseline, comparison = (
        assessment.stored,
        assessment.summary,
        assessment.baseline,
        assessment.comparison,
    )
    entries, gate = case_entries(stored, baseline, comparison), stored.run.gate
    return (
        environment()
        .get_template("report.html")
        .render(
            run=stored.run,
            conclusion=assessment.conclusion,
            gate=gate if gate and (not comparison or comparison.before_id == gate.baseline) else None,
            summary=_without_false_waits(summary, stored),
            baseline=baseline and baseline.run,
            before=_without_false_waits(comparison.before, baseline) if baseline and comparison else None,
            comparison=comparison,
            entries=entries,
            details=details_of(entries.values(), stored.run, baseline.run if baseline else None),
            failures=failure_groups(summary, entries),
            objections=objections(entries),
            statement=statement_of(stored, summary),
            charts=charts_of(RunPoint.of(stored, summary), history),
            models=models,
            total=sum((model.stored.run.spend for model in models), Spend()) if models else stored.run.spend,
            script=script(),
        )
    )


def _without_false_waits(summary: Summary, stored: StoredRun) -> Summary:
    """A compact baseline keeps no model calls, so its turns would seem to take no time."""
    timed = any(turn.model_calls for trial in stored.trials for turn in trial.transcript.turns)
    return summary if timed else replace(summary, wait_p50=None, wait_p95=None)
