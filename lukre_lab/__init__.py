"""lukre-lab tells whether a change made an agent better or worse. `Lab` is the way in."""

from importlib import import_module
from typing import TYPE_CHECKING

from lukre_lab.errors import InputError, Interrupted, LabError, RemoteError, RunFolderError, StartupError

if TYPE_CHECKING:
    from lukre_lab.lab import Lab
    from lukre_lab.progress import Progress
    from lukre_lab.python_agent.agent import Connections
    from lukre_lab.results.trial import Trial
    from lukre_lab.run.agent import Agent, Message
    from lukre_lab.suite.case import Case
    from lukre_lab.verdict.conclusion import Run

__all__ = [
    "Agent", "Case", "Connections", "InputError", "Interrupted", "Lab", "LabError", "Message", "Progress",
    "RemoteError", "Run", "RunFolderError", "StartupError", "Trial",
]  # fmt: skip

# They load on first use, so that `lab --help`, pytest and the service start quickly.
_MODULES = {
    "Agent": "run.agent",
    "Case": "suite.case",
    "Connections": "python_agent.agent",
    "Lab": "lab",
    "Message": "run.agent",
    "Progress": "progress",
    "Run": "verdict.conclusion",
    "Trial": "results.trial",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
