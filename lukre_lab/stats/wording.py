"""Figures in the words that the terminal, Markdown and HTML share."""

from lukre_lab.stats.intervals import Estimate


def percent(share: float) -> str:
    """Never rounds a failure away to 100%, nor a pass to 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def interval(rate: Estimate) -> str:
    return f"{percent(rate.low).rstrip('%')}-{percent(rate.high)}"


def rate_with_interval(rate: Estimate) -> str:
    return f"{percent(rate.value)} ({interval(rate)})"


def points_with_interval(difference: Estimate) -> str:
    return f"{difference.value * 100:+.1f} points ({difference.low * 100:+.1f} to {difference.high * 100:+.1f})"


def p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"


def seconds(value: float | None) -> str:
    return "not measured" if value is None else f"{value:.1f} s"
