"""What a stack is made from."""

from dataclasses import dataclass, field
from pathlib import Path

from lukre_lab.stack.cores import usable_cores
from lukre_lab.stack.profile import Profile
from lukre_lab.suite.workspace import Workspace

TRIALS_WORTH_A_GATEWAY = 12


@dataclass(frozen=True)
class Agent:
    """The agent under test, and where it runs."""

    workspace: Workspace
    profile: Profile
    hermes: Path | None  # the executable; None runs the stack in Docker

    @property
    def remembers(self) -> bool:
        """Hermes keeps memories, past chats and skills by home, so one trial's would reach the next."""
        return self.profile.has_lasting_tools(self.workspace.config.hermes.platform)

    @property
    def trials_can_share(self) -> bool:
        config = self.workspace.config
        return config.service.shared and bool(config.database.tenant_column) and not self.remembers


@dataclass(frozen=True)
class ModelRoute:
    """How Hermes reaches the model: through the relay."""

    name: str
    relay_port: int
    path: str
    mode: str
    provider_url: str  # where production's Hermes would call
    token: str = field(repr=False)
    openrouter: bool = False  # Hermes then adds its routing, session and reasoning fields
    max_output_tokens: int | None = None
    looked_up: dict[str, object] = field(default_factory=dict)  # `model` settings, unless the profile gives its own


@dataclass(frozen=True)
class StackPlan:
    agent: Agent
    model: ModelRoute
    trials_at_once: int

    @property
    def gateways(self) -> int:
        """One is bound by a single core."""
        return max(1, min(usable_cores(), self.trials_at_once // TRIALS_WORTH_A_GATEWAY))
