"""A cost in words."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal


def dollars(cost: Decimal, at_least: bool = False) -> str:
    """A lower bound is rounded down, so that it stays one."""
    step = Decimal("0.0001" if 0 < cost < Decimal("0.1") else "0.01")
    rounded = cost.quantize(step, ROUND_DOWN if at_least else ROUND_HALF_UP)
    return f"{'at least ' if at_least else ''}US$ {rounded:,}"
