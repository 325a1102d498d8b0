"""What judges thought of replies, and how far each judge can be believed."""

from typing import Literal

from pydantic import BaseModel

from lukre_lab.common.text import counted

TRUSTED_EXAMPLES = 30  # of good replies, and as many of bad ones
TRUSTED_KAPPA = 0.6
TRUSTED_MISTAKES = 0.2  # of the good replies, and of the bad ones
TRUSTED_ERRORS = 0.1


class Opinion(BaseModel, frozen=True):
    """One judge's word on one reply. It never changes a trial's outcome."""

    judge: str
    turn: int = 0  # counted from 0
    outcome: Literal["pass", "fail", "error"]  # an error is the judge's, never the agent's
    reason: str


class Calibration(BaseModel, frozen=True):
    """How a judge did on labelled replies."""

    good: int  # replies labelled good, answered or not
    bad: int
    false_passes: int  # bad replies that it passed
    false_failures: int  # good replies that it failed
    errors: int  # replies on which it gave no readable answer
    kappa: float | None  # Cohen's, over the answered replies; None unless they include good and bad ones

    @property
    def doubts(self) -> list[str]:
        """Each reason not to believe the judge."""
        kappa = self.kappa
        checks = {
            f"it needs {TRUSTED_EXAMPLES} good and {TRUSTED_EXAMPLES} bad examples": (
                min(self.good, self.bad) < TRUSTED_EXAMPLES
            ),
            "it passes too many bad replies": self.false_passes > TRUSTED_MISTAKES * self.bad,
            "it fails too many good replies": self.false_failures > TRUSTED_MISTAKES * self.good,
            "too many of its answers are errors": self.errors > TRUSTED_ERRORS * (self.good + self.bad),
            "it answered too few to give a kappa": kappa is None,
            f"its kappa is under {TRUSTED_KAPPA}": kappa is not None and kappa < TRUSTED_KAPPA,
        }
        return [doubt for doubt, holds in checks.items() if holds]

    @property
    def trustworthy(self) -> bool:
        return not self.doubts

    def __str__(self) -> str:
        kappa = "no kappa" if self.kappa is None else f"kappa {self.kappa:.2f}"
        return (
            f"{'trustworthy' if self.trustworthy else 'not trustworthy'}: "
            f"passed {self.false_passes} of {self.bad} bad replies, "
            f"failed {self.false_failures} of {self.good} good ones, {counted(self.errors, 'error')}, {kappa}"
        )


class JudgeRecord(BaseModel, frozen=True):
    """A judge as a run used it."""

    model: str
    rubric: str  # a hash of all that the judge is told
    calibration: Calibration | None = None  # None: uncalibrated
