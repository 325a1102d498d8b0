"""What the process tells CI."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0  # everything was measured and no gate was broken; failed cases are results
    GATE_BROKEN = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    INTERRUPTED = 130
