"""What a run starts: PostgreSQL, the service and Hermes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from lukre_lab.common.errors import SetupError
from lukre_lab.stack.chat import Chat
from lukre_lab.stack.households import Households


class Part(Protocol):
    """A process or a container."""

    @property
    def alive(self) -> bool: ...

    def failure(self, what_happened: str) -> SetupError:
        """Names the part, and quotes the end of its log."""


@dataclass
class Gateway:
    chat: Chat
    part: Part
    folder: str | None  # a random one that Hermes names in its prompt; a container has none
    trials: int = 0  # in progress


@dataclass(frozen=True)
class Stack:
    households: Households
    gateways: Sequence[Gateway]
    parts: Sequence[Part]
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def dead_part(self) -> Part | None:
        return next((part for part in self.parts if not part.alive), None)

    @contextmanager
    def gateway(self) -> Iterator[Gateway]:
        """The least busy one. It holds a trial's chats, so a trial stays with it."""
        gateway = min(self.gateways, key=lambda gateway: gateway.trials)
        gateway.trials += 1
        try:
            yield gateway
        finally:
            gateway.trials -= 1
