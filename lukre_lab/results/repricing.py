"""Gives a stored run's unpriced calls the prices that lab.toml has gained since."""

from collections.abc import Mapping

from lukre_lab.common.pricing import Price
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.run import Spend


def price_for(model: str, prices: Mapping[str, Price]) -> Price | None:
    """A run names the default local model in full, and lab.toml calls it `local`."""
    return prices.get(model) or (prices.get("local") if model.startswith("local:") else None)


def reprice(stored: StoredRun, prices: Mapping[str, Price]) -> None:
    """In memory. What had a price keeps it, and a call whose tokens were never counted stays unpriced."""
    run = stored.run
    calls = [call for trial in stored.trials for call in trial.transcript.model_calls if call.cost is None]
    uncounted = sum(not call.usage.total and not call.replayed for call in calls)
    agent = run.spend - run.judge_spend
    if price := price_for(run.model, prices):
        for call in calls:
            call.cost = price.of(call.usage) if call.usage.total else None
        agent = _priced(agent, price, uncounted)
    if run.judges and (price := price_for(next(iter(run.judges.values())).model, prices)):
        run.judge_spend = _priced(run.judge_spend, price, 0)
    run.spend = agent + run.judge_spend


def _priced(spend: Spend, price: Price, uncounted: int) -> Spend:
    if spend.unpriced_calls < spend.calls or not spend.usage.total:
        return spend
    return spend.model_copy(update={"cost": price.of(spend.usage), "unpriced_calls": uncounted})
