"""This is the `Agent` that runs a profile on real Hermes."""

import json
import re
import shutil
import subprocess
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import aiohttp

from lukre_lab.common.tools import tool_prefix
from lukre_lab.concurrency import side_by_side
from lukre_lab.errors import InputError, StartupError
from lukre_lab.hermes.gateway import Gateway, start_in_docker, start_natively
from lukre_lab.hermes.home import Home, base_path, looked_up_settings, profile_hash
from lukre_lab.hermes.launcher import Launchers
from lukre_lab.hermes.profile import LASTING_TOOLSETS, Profile, missing_text, profile_of
from lukre_lab.hermes.replies import Delivery, read_delivery
from lukre_lab.models.dialects import Answer, text_of
from lukre_lab.models.relay import Relay, Substitutions, TurnLog
from lukre_lab.progress import Progress
from lukre_lab.results.safe_settings import safe_profile
from lukre_lab.run.agent import AgentInfo, Disturbed, Message, Response, Staging
from lukre_lab.stack.cache import ensure_environment, environment_folder
from lukre_lab.stack.native import NativeStack
from lukre_lab.stack.processes import usable_cores
from lukre_lab.stack.stack import Stack, StackFailure
from lukre_lab.suite.config import Service
from lukre_lab.suite.digest import digest
from lukre_lab.suite.workspace import Workspace

if TYPE_CHECKING:
    from lukre_lab.stack.docker.stack import DockerStack

TRIALS_WORTH_A_GATEWAY = 12  # one gateway is bound by a single core
MOST_GATEWAYS = 6  # the lab's own process cannot feed more
TOOL_SEARCH = ("tool_search", "tool_describe", "tool_call")
# Hermes' own tools that touch nothing outside its throwaway home.
HARMLESS = ("memory", "session_search", "todo", "clarify", "skills_list", "skill_view", "skill_manage", *TOOL_SEARCH)
ALTERED = (
    "Production has the same problem, since it runs the same Hermes. "
    "To test the agent as it is, set accept_altered_profile = true under [hermes] in lab.toml."
)
_STARTED = re.compile(r"^Conversation started: \w+, \w+ (\d+), (\d+)", re.MULTILINE)
_HOST = re.compile(r"^Host: .*\n", re.MULTILINE)


class HermesAgent:
    """This agent is the workspace's profile, run by Hermes as production runs it."""

    name = "Hermes"
    api: str | None = None

    def __init__(
        self, workspace: Workspace, launchers: Launchers, profile: Profile | None = None, *, in_docker: bool = False
    ) -> None:
        """`profile` is one to run in place of the workspace's."""
        self._workspace, self._config, self._in_docker = workspace, workspace.config, in_docker
        self._profile, self._launchers = profile or profile_of(workspace), launchers
        # Hermes keeps memories, past chats and skills by home, so one trial's would reach the next.
        self.remembers = self._profile.has_toolset(self._config.hermes.platform, *LASTING_TOOLSETS)
        self.files = safe_profile(self._profile.settings, self._profile.files, self._config)
        self.hash = profile_hash(self._profile, self._config)

    def install(self, progress: Progress) -> None:
        if left_out := self._left_out():
            progress.note(f"Leaving out the profile's other MCP servers: {', '.join(left_out)}")
        if not self._in_docker:
            self._launcher = self._launchers.get(_executable(self._workspace, progress), self._config.hermes)

    def _left_out(self) -> list[str]:
        """Without one of its servers the agent is another, so that must be asked for."""
        lacking = sorted(self._profile.servers.keys() - self._config.servers.keys())
        if unlisted := [name for name in lacking if name not in self._config.hermes.left_out]:
            raise InputError(
                f"lab.toml does not start the profile's MCP server {', '.join(unlisted)}. Describe it under "
                f"[services.{unlisted[0]}]. To test the agent without it, set left_out = {json.dumps(lacking)} "
                "under [hermes]."
            )
        return lacking

    def examine(self, progress: Progress) -> str:
        self._left_out()
        if self._config.hermes.executable:
            return f"found at {_executable(self._workspace, progress)}; `lab check` tries it"
        # This is not `hermes --version`, which looks for updates on the network.
        python = ensure_environment("hermes", progress.note) / "python"
        code = "import hermes_cli, importlib.metadata as m; print(m.version('hermes-agent'))"
        done = subprocess.run([python, "-I", "-c", code], capture_output=True, text=True)
        if done.returncode:
            raise StartupError(f"Its environment is damaged. Delete {environment_folder('hermes')} and try again.")
        return f"{done.stdout.strip()}, in an environment of its own"

    @asynccontextmanager
    async def start(self, stack: Stack, relay: Relay, trials_at_once: int) -> AsyncIterator["RunningHermes"]:
        relay.base_path = base_path(relay.endpoint)
        looked_up = await looked_up_settings(relay)
        home = partial(Home, self._profile, self._config, relay, looked_up, secret=stack.secret)
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            if isinstance(stack, NativeStack):
                count = max(1, min(usable_cores(), MOST_GATEWAYS, trials_at_once // TRIALS_WORTH_A_GATEWAY))
                native_home = home(f"http://127.0.0.1:{relay.port}", stack.urls)
                gateways = await start_natively(stack, native_home, self._launcher, count, session)
            else:
                docker = cast("DockerStack", stack)
                gateways = [await start_in_docker(docker, home(docker.inner_relay_url, docker.inner_urls), session)]
            infos = await side_by_side(gateways, partial(self._warm_up, relay))
            keeps_chats = self._profile.has_toolset(self._config.hermes.platform, "session_search")
            for gateway in gateways:  # another release may read SOUL.md only once
                gateway.is_spent |= keeps_chats or bool(self._config.hermes.executable)
            yield RunningHermes(infos[0], gateways, self._config.servers, keeps_chats=keeps_chats)

    async def _warm_up(self, relay: Relay, gateway: Gateway) -> AgentInfo:
        """A home's first message gets an onboarding note, so a throwaway turn goes first. It also tests this Hermes."""
        greeting, today = Message.greeting(self._config), self._config.today
        greeting = replace(greeting, sender=str(int(greeting.sender) - gateway.greetings))  # a chat keeps its prompt
        gateway.greetings += 1
        with relay.turn([Answer("ok")], Substitutions.of([greeting.sender], gateway.folder)) as log:
            try:
                delivery, about = await gateway.send(greeting, log.id, Staging()), await gateway.about()
            except StackFailure:
                raise gateway.part.failure("failed on its first turn") from None
        hermes, prompt = f"Hermes {delivery.hermes_version}", log.prompt
        reply = "\n\n".join(message.text for message in delivery.messages if message.final)
        if prompt is None:
            raise gateway.part.failure(f"made no model call that names its turn, and replied {reply!r}")
        if "ok" not in (delivery.drafted or reply).split():
            raise StartupError(f"{hermes} delivered {reply!r} for the reply 'ok', so the lab cannot tell replies.")
        text, soul = text_of(prompt.instructions), self._profile.files["SOUL.md"]
        started = _STARTED.search(text)
        if not delivery.read_the_date or (started and (int(started[1]), int(started[2])) != (today.day, today.year)):
            raise StartupError(f"{hermes} does not take its date from hermes_time.now, so a case cannot set `today`.")
        self._check_tools(list(prompt.tools))
        alterations = missing_text(self._profile, prompt, about["suspect_line"])
        if alterations and not self._config.hermes.accept_altered_profile:
            raise InputError("\n".join([*alterations, ALTERED]))
        relay.examples = replace(prompt, messages=prompt.messages[:-1]) if prompt.messages[1:] else None
        searches = TOOL_SEARCH[0] in prompt.tools
        return AgentInfo(
            instructions=soul,
            prompt=_HOST.sub("", text.replace(soul.strip(), "{SOUL.md}", 1) if soul.strip() else text),
            prompt_hash=digest(prompt.instructions),
            offered=prompt.tools,
            hidden=about["mcp_tools"] if searches else {},
            dispatcher=TOOL_SEARCH[-1] if searches else "",
            alterations=alterations,
            versions={"hermes-agent": delivery.hermes_version},
            patches=about["patches"],
        )

    def _check_tools(self, tools: list[str]) -> None:
        platform, servers = self._config.hermes.platform, list(self._config.servers)
        where = f"platform_toolsets.{platform} in the profile's config.yaml"
        others = [tool for tool in tools if not tool.startswith(tuple(map(tool_prefix, servers)))]
        silent = [name for name in servers if not any(tool.startswith(tool_prefix(name)) for tool in tools)]
        silent = silent if silent == servers else [name for name in silent if self._profile.has_toolset(platform, name)]
        if silent and TOOL_SEARCH[0] not in tools:
            raise InputError(
                f"Hermes offers the model none of the service's tools. List {silent[0]!r} under {where}, "
                "and check its mcp_path in lab.toml."
            )
        if not self._in_docker and (unsafe := [tool for tool in others if tool not in HARMLESS]):
            raise InputError(
                f"The profile gives the agent tools that act outside the stack: {', '.join(unsafe)}. Cases may hide "
                f"instructions, so the lab runs those only with --stack docker. Or list just {', '.join(servers)} "
                f"under {where}, and check hermes.platform in lab.toml."
            )


class RunningHermes:
    """These are the gateways of one stack. A chat stays with the gateway that took its first message."""

    def __init__(
        self, info: AgentInfo, gateways: list[Gateway], services: Mapping[str, Service], *, keeps_chats: bool
    ) -> None:
        """`keeps_chats` says that the agent can search earlier chats, so that every trial leaves something behind."""
        self.info, self._gateways, self._services = info, gateways, services
        self.has_changed, self._keeps_chats = False, keeps_chats
        self._chats: dict[str, Gateway] = {}

    async def send(self, message: Message, log: TurnLog, staging: Staging) -> Response:
        gateway = self._chats.setdefault(message.chat, min(self._gateways, key=lambda gateway: gateway.turns))
        log.substitutions.folder, log.lease = gateway.folder, staging.lease
        return self._read(message, log, await gateway.send(message, log.id, staging))

    async def leave_unanswered(self, message: Message, log: TurnLog) -> Response:
        return self._read(message, log, await self._chats[message.chat].leave_unanswered(message))

    def _read(self, message: Message, log: TurnLog, delivery: Delivery) -> Response:
        self.has_changed = self.has_changed or self._keeps_chats or delivery.changed_home
        if delivery.disturbed:
            raise Disturbed("another trial changed the agent's skills meanwhile")
        return read_delivery(message.text, delivery, log.own_calls, self._services)


def _executable(workspace: Workspace, progress: Progress) -> Path:
    if not (name := workspace.config.hermes.executable):
        return ensure_environment("hermes", progress.note) / "hermes"
    if not (found := shutil.which(workspace.root / Path(name).expanduser() if "/" in name else name)):
        raise InputError(f"lab.toml: hermes.executable is {name!r}, which is not a program that can be run.")
    return Path(found).absolute()
