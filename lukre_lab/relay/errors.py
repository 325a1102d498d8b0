"""Why a model call got no answer."""


class CallFailed(Exception):
    """This call could not be answered. Its trial is an error, and the run goes on."""


class RunStopped(Exception):
    """No further call should be made. The run is incomplete, and can be resumed."""
