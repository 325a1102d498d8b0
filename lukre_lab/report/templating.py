"""The templates' environment, which escapes every value."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic import JsonValue

from lukre_lab.common.pricing import format_dollars
from lukre_lab.common.text import counted
from lukre_lab.report.turn_views import turn_views
from lukre_lab.report.word_diff import word_diff
from lukre_lab.stats import wording

MAX_JSON_CHARACTERS = 4000


class Script(NamedTuple):
    source: str
    hash: str  # by which the page's policy allows this script and no other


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
