"""This module defines how long work reports its progress, and how it is told to stop."""

from lukre_lab.results.record import Spend
from lukre_lab.results.trial import Outcome, Trial


class Progress:
    """This receives a run's progress. The base class ignores it. Methods may be called from another thread."""

    stop_requested = False  # set it to end the work as Ctrl-C would

    def note(self, text: str) -> None:
        """Receives something that the user should know, such as that a download has begun."""

    def working(self, activity: str, total: int | None = None) -> None:
        """A stage begins. It has `total` steps, if that is known."""

    def step(self, outcome: Outcome, spend: Spend | None = None) -> None:
        """One step of the current stage has ended."""

    def calling(self, tool: str, arguments: str) -> None:
        """In a chat, receives each tool call as the model asks for it."""

    def trial_finished(self, trial: Trial) -> None:
        """Receives each trial as soon as it is graded and stored."""
