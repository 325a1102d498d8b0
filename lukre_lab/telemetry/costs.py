"""A cost in words."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal


def dollars(cost: Decimal, at_least: bool = False, fine: bool = False) -> str:
    """A lower bound is rounded down, so that it stays one. `fine` lines a cost up with smaller ones."""
    step = Decimal("0.0001" if fine or 0 < cost < Decimal("0.1") else "0.01")
    rounded = cost.quantize(step, ROUND_DOWN if at_least else ROUND_HALF_UP)
    return f"{'at least ' if at_least else ''}US$ {rounded:,}"
