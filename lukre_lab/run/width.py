"""A run's width is how many trials it has going at once. By default it grows until something pushes back."""

from collections.abc import Sized
from dataclasses import dataclass

from lukre_lab.models.catalog import Providers
from lukre_lab.models.throttle import FIRST_WIDTH
from lukre_lab.stack.processes import usable_cores

BUSY_TRIALS_A_CORE = 32  # those not waiting for a model; with fewer, the last trials start late on idle cores
CALLS_A_TRIAL = 8  # a generous guess, so that the spend cap cuts off few trials


def gated_width(finished: int) -> int:
    """The gate may stop at any trial, and those in progress are then paid for in vain."""
    return max(FIRST_WIDTH, finished // 2)


@dataclass
class Width:
    """This says whether another trial may begin."""

    providers: Providers
    finished: Sized
    most: int
    is_fixed: bool
    is_gated: bool

    def __post_init__(self) -> None:
        self._most_busy = BUSY_TRIALS_A_CORE * usable_cores()

    def has_room(self, running: int) -> bool:
        if self.is_fixed or running < FIRST_WIDTH or running >= self.most:
            return running < self.most
        return (
            running - self.providers.open_calls < self._most_busy
            and not self.providers.are_backed_up
            and self.providers.budget.affords(running * CALLS_A_TRIAL)
            and not (self.is_gated and running >= gated_width(len(self.finished)))
        )
