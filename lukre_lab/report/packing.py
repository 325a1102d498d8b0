"""Keeps a large report small and quick to open: past a budget, a case's trials are gzipped until it is opened."""

import gzip
from base64 import b64encode
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from lukre_lab.report.case_table import CaseEntry
from lukre_lab.report.templating import environment
from lukre_lab.results.run import Run

PLAIN_CHARACTERS = 1_000_000  # the first cases, which are the worst, need no script to read


class Detail(NamedTuple):
    plain: Markup
    packed: str


def details_of(entries: Iterable[CaseEntry], run: Run, baseline: Run | None) -> dict[str, Detail]:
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
