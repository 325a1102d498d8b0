"""Why a model call got no answer."""


class CallFailed(Exception):
    """This call could not be answered. Its trial is an error, and the run goes on."""


class RunStopped(Exception):
    """No further call should be made. The run is incomplete, and can be resumed."""


class Retry(Exception):
    """This attempt failed, and another may not. `limited`: the provider is rationing calls, and is not at fault."""

    def __init__(self, reason: str, wait: float | None = None, *, hung: bool = False, limited: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.hung, self.limited = wait, hung, limited
