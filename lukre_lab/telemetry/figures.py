"""This module writes figures for alerts and the admin page, so that the two always agree."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

MOST_PLACES = 9


def rounded(value: Decimal | float, places: int, limit: Decimal | None, how: str = ROUND_HALF_UP) -> Decimal:
    """It keeps more places where rounding would take the figure to the other side of its limit."""
    exact = Decimal(str(value))
    while True:
        shown = exact.quantize(Decimal(1).scaleb(-places), how)
        if limit is None or (shown > limit) == (exact > limit) or places == MOST_PLACES:
            return shown
        places += 1


def dollars(cost: Decimal, at_least: bool = False, fine: bool = False, limit: Decimal | None = None) -> str:
    """A lower bound is rounded down, so that it stays one. `fine` lines a cost up with smaller ones."""
    places = 4 if fine or 0 < cost < Decimal("0.1") else 2
    shown = rounded(cost, places, limit, ROUND_DOWN if at_least else ROUND_HALF_UP)
    return f"{'at least ' if at_least else ''}US$ {shown:,}"


def seconds(value: float | None, limit: Decimal | None = None) -> str:
    return "–" if value is None else f"{rounded(value, 1, limit):,} s"


def percent(part: int, whole: int, limit: Decimal | None = None) -> str:
    return f"{rounded(Decimal(100 * part) / whole, 1, limit and 100 * limit)}%" if whole else "–"


def times(ratio: Decimal, limit: Decimal) -> str:
    return f"{rounded(ratio, 1, limit):,}"


def exactly(value: Decimal) -> str:
    return f"{value.normalize():,f}"
