"""What the gate answered, as a run keeps it."""

from typing import Literal

from pydantic import BaseModel

GateAnswer = Literal["regressed", "improved", "held", "inconclusive"]


class Suspect(BaseModel):
    """A case that did worse than in the baseline. Its counts include retries."""

    case: str
    baseline_passes: int
    baseline_trials: int
    passes: int
    trials: int
    confirmed: bool = False  # enough on its own to block


class GateResult(BaseModel):
    answer: GateAnswer
    reason: str  # one sentence
    paired: int  # cases measured in both runs
    difference: float  # in their pass rate, without retries
    low: float
    high: float
    suspects: list[Suspect] = []  # the worst first
    stopped_early: bool = False  # then the difference overstates the drop
    baseline: str = ""  # its run id
    set_aside: dict[str, list[str]] = {}  # reason -> cases
    regressed_in: Literal["pass rate", "cost", "wait", "judges"] = "pass rate"
    rises: dict[str, float] = {}  # in "cost" and "wait", as shares, where `[gate]` limits them
    cost_measure: str = ""  # what stood for the cost
    new_failing: list[str] = []
    deleted: list[str] = []
