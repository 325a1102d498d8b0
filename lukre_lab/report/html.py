"""This module renders the HTML report, which is one file that loads nothing and escapes every value."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic import JsonValue

from lukre_lab.common.pricing import format_dollars
from lukre_lab.common.text import counted
from lukre_lab.report.cases import CaseEntry, case_entries, failure_groups, objections
from lukre_lab.report.charts import RunPoint, charts_of
from lukre_lab.report.costs import statement_of
from lukre_lab.report.turns import turn_views
from lukre_lab.report.word_diff import word_diff
from lukre_lab.results.blame import blame_of
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import RunRecord, Spend
from lukre_lab.results.scan import Scan
from lukre_lab.verdict import wording
from lukre_lab.verdict.conclusion import Run
from lukre_lab.verdict.summary import Summary

MAX_JSON_CHARACTERS = 4000
PLAIN_CHARACTERS = 1_000_000  # the first cases, which are the worst, need no script to read


class Script(NamedTuple):
    """This is the report's inline script, with its hash."""

    source: str
    hash: str  # the page's Content Security Policy allows only this hash


@cache
def script() -> Script:
    source = files(__package__).joinpath("templates/report.js").read_text(encoding="utf-8")
    return Script(source, "sha256-" + b64encode(sha256(source.encode()).digest()).decode())


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        percent=wording.percent,
        interval=lambda rate: _unbroken(wording.interval(rate)),
        rate=lambda rate: Markup("{} {}").format(wording.percent(rate.value), _unbroken(f"({wording.interval(rate)})")),
        plain_rate=wording.rate_with_interval,
        unbroken=_unbroken,
        name=lambda text: Markup('<span class="name" title="{0}">{0}</span>').format(text),
        points=wording.points_with_interval,
        p_value=wording.p_value,
        seconds=wording.seconds,
        dollars=format_dollars,
        counted=counted,
        trial_cost=wording.trial_cost,
        gate_rises=wording.gate_rises,
        word_diff=word_diff,
        confirmation=wording.confirmation,
        messages_a_job=wording.messages_a_job,
        fault_of=wording.fault_of,
        claims_checked=wording.claims_checked,
        thousands=lambda number: f"{number:,.0f}",
        css=lambda share: f"{share:.1%}",
        json=_json,
    )
    templates.globals["turn_views"] = turn_views
    return templates


def _unbroken(text: str) -> Markup:
    return Markup('<span class="unbroken">{}</span>').format(text)


def _json(value: JsonValue) -> str:
    text = json.dumps(value, ensure_ascii=False)
    if (more := len(text) - MAX_JSON_CHARACTERS) <= 0:
        return text
    return f"{text[:MAX_JSON_CHARACTERS]}… ({more:,} more characters in trials.jsonl)"


class Detail(NamedTuple):
    """This is the HTML of one case's details, either plain or compressed."""

    plain: Markup
    packed: str


def details_of(entries: Iterable[CaseEntry], run: RunRecord, baseline: RunRecord | None) -> dict[str, Detail]:
    template = environment().get_template("case.html")
    details, size = {}, 0
    for entry in entries:
        html = Markup(template.render(entry=entry, run=run, baseline=baseline))
        size += len(html)
        if size <= PLAIN_CHARACTERS:
            details[entry.case.id] = Detail(html, "")
        else:
            details[entry.case.id] = Detail(Markup(), b64encode(gzip.compress(html.encode(), 6, mtime=0)).decode())
    return details


def render_report(
    assessed: Run, history: Sequence[RunPoint] = (), models: Sequence[Run] = (), scan: Scan | None = None
) -> str:
    """`models` are the runs of a command that named several, this one among them. A scan's cases are its turns."""
    stored, summary, baseline, comparison = (
        assessed.stored,
        assessed.summary,
        assessed.baseline,
        assessed.comparison,
    )
    entries, gate = case_entries(stored, baseline, comparison), stored.run.gate
    return (
        environment()
        .get_template("report.html")
        .render(
            run=stored.run,
            conclusion=assessed.conclusion,
            gate=gate if gate and (not comparison or comparison.before_id == gate.baseline) else None,
            summary=_without_false_waits(summary, stored),
            baseline=baseline and baseline.run,
            before=_without_false_waits(comparison.before, baseline) if baseline and comparison else None,
            comparison=comparison,
            blame=blame_of(stored, baseline.run.id if baseline else None),
            entries=entries,
            details=details_of(entries.values(), stored.run, baseline.run if baseline else None),
            failures={} if scan else failure_groups(summary, entries),
            objections=objections(entries),
            statement=statement_of(stored, summary),
            charts=charts_of(RunPoint.of(stored, summary), history),
            models=models,
            scan=scan,
            total=sum((model.stored.run.spend for model in models), Spend()) if models else stored.run.spend,
            script=script(),
        )
    )


def _without_false_waits(summary: Summary, stored: StoredRun) -> Summary:
    """A compact baseline keeps no model calls, so its turns would seem to take no time."""
    timed = any(turn.model_calls for trial in stored.trials for turn in trial.transcript.turns)
    return summary if timed else replace(summary, wait_p50=None, wait_p95=None)
