"""A deployment is the environment and the release that production's traces are filed under."""

import os
import re
from dataclasses import dataclass
from importlib.metadata import version
from typing import Self

from lukre_lab.errors import InputError

_ENVIRONMENT = re.compile(r"(?!langfuse|lab$)[a-z0-9_-]{1,40}")  # Langfuse silently files any other under `default`


@dataclass(frozen=True)
class Deployment:
    """The variables that set it are those of Langfuse's own SDK."""

    environment: str = "production"
    release: str = ""

    @classmethod
    def configured(cls) -> Self:
        environment = os.environ.get("LANGFUSE_TRACING_ENVIRONMENT", "").strip().lower() or cls.environment
        if not _ENVIRONMENT.fullmatch(environment):
            raise InputError(
                "LANGFUSE_TRACING_ENVIRONMENT takes up to 40 letters, digits, - and _. "
                f"It cannot be `lab` or begin with `langfuse`, so {environment!r} will not do."
            )
        return cls(environment, os.environ.get("LANGFUSE_RELEASE", "").strip() or version("lukre-lab"))
