"""Another run in a few figures, for the trend and for accuracy against cost."""

from datetime import datetime
from decimal import Decimal
from typing import Self

from pydantic import BaseModel

from lukre_lab.results.folder import StoredRun
from lukre_lab.stats.intervals import Estimate
from lukre_lab.stats.summary import Summary, summarize


class RunPoint(BaseModel, frozen=True):
    id: str
    time: datetime
    model: str
    rate: Estimate
    cost_per_trial: Decimal | None  # the agent's; None when unpriced or not paid for
    cases_hash: str
    unmeasured: int = 0  # trials in error or not run

    @classmethod
    def of(cls, stored: StoredRun, summary: Summary | None = None) -> Self:
        summary = summary or summarize(stored)
        return cls(
            id=stored.run.id,
            time=stored.run.started_at,
            model=stored.run.model,
            rate=summary.rate,
            cost_per_trial=summary.cost_per_trial,
            cases_hash=stored.run.hashes.cases,
            unmeasured=summary.errors + summary.missing,
        )
