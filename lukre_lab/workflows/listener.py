"""How a workflow tells its caller what is going on."""

from lukre_lab.results.run import Spend
from lukre_lab.results.trial import Outcome


class Listener:
    """Hears nothing. The command line overrides these."""

    def note(self, text: str) -> None:
        pass

    def working(self, activity: str, total: int | None = None) -> None:
        """A stage begins, of `total` steps if that is known."""

    def step(self, outcome: Outcome, spend: Spend | None = None) -> None:
        pass
