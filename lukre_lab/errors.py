"""These are the errors that reach users as a message instead of a traceback."""

from typing import Any


class LabError(Exception):
    """This is the base of the lab's errors. Its text says what is wrong and how to fix it."""


class InputError(LabError):
    """A file, an argument or a variable that the user gave is wrong."""


class RunFolderError(LabError):
    """A stored run is missing, damaged, in use, or unfit for what was asked of it."""


class StartupError(LabError):
    """A program that the lab needs could not be installed or started on this machine."""


class RemoteError(LabError):
    """A model provider or Langfuse could not be reached, or refused the request."""


class Interrupted(KeyboardInterrupt):
    """The work was stopped by Ctrl-C. What it had finished by then is stored, and is in `result`."""

    def __init__(self, result: Any) -> None:
        super().__init__("interrupted")
        self.result = result
