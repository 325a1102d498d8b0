"""Gets the agent under test ready to start."""

import shutil
from pathlib import Path

from lukre_lab.common.errors import SetupError
from lukre_lab.stack.environments import ensure_environment
from lukre_lab.stack.plan import Agent
from lukre_lab.stack.profile import Profile, load_profile
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.listener import Listener


def profile_of(workspace: Workspace) -> Profile:
    return load_profile(workspace.root / Path(workspace.config.hermes.profile).expanduser())


def prepare_agent(workspace: Workspace, profile: Profile, docker: bool, listener: Listener) -> Agent:
    servers = set(profile.settings.get("mcp_servers") or ()) - {workspace.config.service.name}
    if servers:
        listener.note(f"Leaving out the profile's other MCP servers: {', '.join(sorted(servers))}")
    agent = Agent(workspace, profile, None if docker else hermes_executable(workspace, listener))
    if not agent.trials_can_share:
        listener.note("Trials cannot share this agent, so each worker has a stack of its own, reset between trials.")
    return agent


def hermes_executable(workspace: Workspace, listener: Listener) -> Path:
    if not (name := workspace.config.hermes.executable):
        return ensure_environment("hermes", listener.note) / "hermes"
    if not (found := shutil.which(workspace.root / Path(name).expanduser() if "/" in name else name)):
        raise SetupError(f"lab.toml: hermes.executable is {name!r}, which is not a program that can be run.")
    return Path(found).absolute()
