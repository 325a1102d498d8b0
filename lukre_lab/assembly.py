"""The assembly chooses the implementations of the agent and the stack, and owns what outlives a single run."""

from contextlib import ExitStack, closing
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from lukre_lab.hermes.profile import Profile, private_routing
from lukre_lab.progress import Progress
from lukre_lab.suite.workspace import Workspace

# Each method imports the slow packages that it needs.
if TYPE_CHECKING:
    from lukre_lab.hermes.launcher import Launchers
    from lukre_lab.models.catalog import Models
    from lukre_lab.models.local.server import LocalServers
    from lukre_lab.models.relay import RelayAddress
    from lukre_lab.python_agent.agent import AgentFunction
    from lukre_lab.run.agent import Agent
    from lukre_lab.run.pool import Subject
    from lukre_lab.stack.kept import KeptStacks
    from lukre_lab.stack.stack import Stack


class Assembly:
    """An assembly serves one piece of work. With `warm`, its stacks and local models stay up between runs."""

    def __init__(self, function: "AgentFunction | None", progress: Progress, *, warm: bool = False) -> None:
        self._function, self._progress, self._warm = function, progress, warm
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def is_hermes(self, workspace: Workspace) -> bool:
        return not (self._function or workspace.config.agent.callable)

    def subject(self, workspace: Workspace, stack: str, profile: Profile | None = None) -> "Subject":
        """`profile` is one to run in place of the workspace's."""
        from lukre_lab.run.pool import Subject

        agent: Agent
        if self.is_hermes(workspace):
            from lukre_lab.hermes.agent import HermesAgent

            agent = HermesAgent(workspace, self._launchers, profile, in_docker=stack == "docker")
        else:
            from lukre_lab.python_agent.agent import PythonAgent

            agent = PythonAgent(workspace, self._function)
        if self._warm and stack == "native":
            return Subject(workspace, agent, self._stacks.lend, self._relay_address)
        return Subject(workspace, agent, stack_class(stack))

    def models(self, workspace: Workspace) -> "Models":
        from lukre_lab.models.catalog import Models

        routing = partial(private_routing, workspace) if self.is_hermes(workspace) else dict
        return Models(workspace, self._progress, routing, self._local_servers if self._warm else None)

    @cached_property
    def _launchers(self) -> "Launchers":
        from lukre_lab.hermes.launcher import Launchers

        return self._exits.enter_context(closing(Launchers()))

    @cached_property
    def _stacks(self) -> "KeptStacks":
        from lukre_lab.stack.kept import KeptStacks

        return self._exits.enter_context(KeptStacks())

    @cached_property
    def _relay_address(self) -> "RelayAddress":
        from lukre_lab.models.relay import RelayAddress

        self._exits.enter_context((address := RelayAddress()).listener)
        return address

    @cached_property
    def _local_servers(self) -> "LocalServers":
        from lukre_lab.models.local.server import LocalServers

        return self._exits.enter_context(closing(LocalServers()))


def stack_class(name: str) -> "type[Stack]":
    if name == "docker":
        from lukre_lab.stack.docker.stack import DockerStack

        return DockerStack
    from lukre_lab.stack.native import NativeStack

    return NativeStack
