"""What the gate takes for a trial's cost and wait, so that two runs' figures can be compared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from lukre_lab.common.pricing import Usage
from lukre_lab.relay.endpoint import Endpoint, priced_as
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial

Figure = Callable[[Trial], float | None]  # None: not measured


@dataclass(frozen=True)
class Measure:
    before: Figure  # for the baseline's trials
    after: Figure
    name: str = ""


def wait_measure() -> Measure:
    def wait(trial: Trial) -> float | None:
        return None if trial.replayed else sum(turn.wait_seconds for turn in trial.transcript.turns)

    return Measure(wait, wait)


def cost_measure(baseline: StoredRun, stored: StoredRun) -> Measure:
    """Both runs get today's prices and the baseline's share of cached input, so that a cold cache is no rise."""
    prices = baseline.run.config.prices | stored.run.config.prices
    endpoints = [priced_as(run.model, prices) for run in (baseline.run, stored.run)]
    usual, own = (_usage_of(run) for run in (baseline, stored))
    if not usual.total or (stored.trials and not own.total):
        return Measure(_calls, _calls, "in model calls, since the provider counted no tokens")
    if not all((cost := endpoint.cost_of(usual)) and cost.total for endpoint in endpoints):
        return Measure(_tokens, _tokens, "in tokens, since a model has no price")
    before, after = (_dollars(endpoint, usual) for endpoint in endpoints)
    return Measure(before, after, "at like prices")


def _usage_of(stored: StoredRun) -> Usage:
    return sum((call.usage for trial in stored.trials for call in trial.transcript.model_calls), Usage())


def _calls(trial: Trial) -> float:
    return len(list(trial.transcript.model_calls))


def _tokens(trial: Trial) -> float | None:
    counts = [call.usage.total for call in trial.transcript.model_calls]
    return sum(counts) if all(counts) else None


def _dollars(endpoint: Endpoint, usual: Usage) -> Figure:
    @cache
    def of_call(sent: int, received: int) -> float:
        cached, written = (sent * part // max(usual.input, 1) for part in (usual.cached_input, usual.cache_write))
        alike = Usage(fresh_input=sent - cached - written, cached_input=cached, cache_write=written, output=received)
        return float(cost.total) if (cost := endpoint.cost_of(alike)) else 0

    def of_trial(trial: Trial) -> float | None:
        usages = [call.usage for call in trial.transcript.model_calls]
        return sum(of_call(usage.input, usage.output) for usage in usages) if _tokens(trial) is not None else None

    return of_trial
