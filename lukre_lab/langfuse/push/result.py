"""What came of a push."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass
class PushResult:
    status: Literal["pushed", "held back", "failed"] = "pushed"
    reason: str = ""
    units: int = 0  # what the push needed, whether or not it got that far
    traces: int = 0  # these two count what Langfuse confirmed
    scores: int = 0
    experiments: dict[str, str] = field(default_factory=dict)  # name -> link
    report: str | None = None  # its link
