"""This module meters Hermes' own model calls, such as titles and compression, for which it has no hook."""

import functools
from typing import Any

from .hooks import USAGE_NAMES, Collector


def meter_auxiliary_calls(collector: Collector) -> None:
    try:
        from agent import aux_accounting
        from agent.usage_pricing import normalize_usage

        record = aux_accounting.record_aux_usage
    except (ImportError, AttributeError):
        collector.backlog.count("unmetered_calls")  # so that costs are shown as a lower bound
        return

    @collector.harmless
    def meter(details: dict[str, Any]) -> None:
        response, provider = details["response"], details.get("provider")
        if getattr(response, "usage", None) is None:
            collector.backlog.count("unmetered_calls")
            return
        tokens = normalize_usage(response.usage, provider=provider)
        _, session = aux_accounting.get_accounting_context() or (None, "")
        collector.auxiliary_call(
            session,
            {"task": details["task"] or "other", "model": getattr(response, "model", ""), "provider": provider},
            {name: getattr(tokens, name) for name in USAGE_NAMES.values()},
        )

    @functools.wraps(record)
    def recording(response: Any, task: str | None = None, **route: Any) -> Any:
        meter(response=response, task=task, **route)
        return record(response, task, **route)

    aux_accounting.record_aux_usage = recording
