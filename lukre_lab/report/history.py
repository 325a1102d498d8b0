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

    @classmethod
    def of(cls, stored: StoredRun, summary: Summary | None = None) -> Self:
        summary = summary or summarize(stored)
        return cls(
            id=stored.run.id,
            time=stored.run.started_at,
            model=stored.run.model,
            rate=summary.rate,
            cost_per_trial=cost_per_trial(summary),
            cases_hash=stored.run.hashes.cases,
        )


def cost_per_trial(summary: Summary) -> Decimal | None:
    """None with any replayed trial too: its calls were free, and would make the model look cheap."""
    dollars = summary.agent_spend.dollars
    if dollars is None or not summary.agent_spend.calls or summary.replayed:
        return None
    return dollars / summary.trials
