"""A gateway's first turn, which costs nothing and shows whether this Hermes and profile are fit to test."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from lukre_lab.common.errors import SetupError
from lukre_lab.common.tool_names import plain_tool_name, tool_prefix
from lukre_lab.relay.dialects.base import Answer
from lukre_lab.relay.server import Relay
from lukre_lab.relay.substitutions import Substitutions
from lukre_lab.runner.profile_check import missing_text, text_of
from lukre_lab.stack.chat import Message
from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.plan import Agent
from lukre_lab.stack.stack import Gateway

SENDER = "5511973160000"
TOOL_SEARCH = ("tool_search", "tool_describe", "tool_call")
# Hermes' own tools that touch nothing outside its throwaway home.
HARMLESS = ("memory", "session_search", "todo", "clarify", "skills_list", "skill_view", "skill_manage", *TOOL_SEARCH)
ALTERED = (
    "Production has the same fault, since it runs the same Hermes. "
    "To test the agent as it is, set accept_altered_profile = true under [hermes] in lab.toml."
)
_STARTED = re.compile(r"^Conversation started: \w+, \w+ (\d+), (\d+)", re.MULTILINE)
_HOST = re.compile(r"^Host: .*\n", re.MULTILINE)


@dataclass(frozen=True)
class WarmedUp:
    instructions: Any  # as sent
    prompt: str  # their text, with {SOUL.md} in that file's place and without this machine's description
    offered: dict[str, Any]  # the tools in the prompt, by Hermes' names
    searchable: dict[str, Any]  # those that the model must find with tool search
    alterations: list[str]  # what Hermes kept of the profile from the model, where lab.toml accepts that
    hermes_version: str
    patches: dict[str, bool]

    @property
    def tools(self) -> dict[str, Any]:
        """Every tool that the agent has, by the name that cases use."""
        return {plain_tool_name(name): tool for name, tool in (self.searchable | self.offered).items()}

    def call(self, tool: str, arguments: object) -> tuple[str, str]:
        """The name and the JSON with which a model would call a tool."""
        name = next(name for name in self.offered | self.searchable if plain_tool_name(name) == plain_tool_name(tool))
        if name in self.offered:
            return name, json.dumps(arguments)
        return TOOL_SEARCH[-1], json.dumps({"name": name, "arguments": arguments})


async def warm_up(gateway: Gateway, relay: Relay, agent: Agent) -> WarmedUp:
    """A home's first message gets an onboarding note, so no case may be first."""
    config, today = agent.workspace.config, agent.workspace.config.today
    with relay.turn([Answer("ok")], Substitutions.of([SENDER], gateway.folder)) as log:
        try:
            delivery = await gateway.chat.send(Message(log.id, SENDER, config.members[0], "hello", today))
            about = await gateway.chat.about()
        except StackFault:
            raise gateway.part.failure("failed on its first turn") from None
    hermes, prompt = f"Hermes {delivery.hermes_version}", log.prompt
    reply = "\n\n".join(message.text for message in delivery.messages if message.final)
    if prompt is None:
        raise gateway.part.failure(f"made no model call that names its turn, and replied {reply!r}")
    if "ok" not in (delivery.drafted or reply).split():
        raise SetupError(f"{hermes} delivered {reply!r} for the reply 'ok', so the lab cannot tell replies.")
    started = _STARTED.search(text_of(prompt.instructions))
    if not delivery.read_the_date or (started and (int(started[1]), int(started[2])) != (today.day, today.year)):
        raise SetupError(f"{hermes} does not take its date from hermes_time.now, so a case cannot set `today`.")
    _check_tools(list(prompt.tools), agent)
    if (
        alterations := missing_text(agent.profile, prompt, about.suspect_line)
    ) and not config.hermes.accept_altered_profile:
        raise SetupError("\n".join([*alterations, ALTERED]))
    relay.examples = replace(prompt, messages=prompt.messages[:-1]) if prompt.messages[1:] else None
    text, soul = text_of(prompt.instructions), agent.profile.files["SOUL.md"].strip()
    return WarmedUp(
        instructions=prompt.instructions,
        prompt=_HOST.sub("", text.replace(soul, "{SOUL.md}", 1) if soul else text),
        offered=prompt.tools,
        searchable=about.mcp_tools if TOOL_SEARCH[0] in prompt.tools else {},
        alterations=alterations,
        hermes_version=delivery.hermes_version,
        patches=about.patches,
    )


def _check_tools(tools: list[str], agent: Agent) -> None:
    config = agent.workspace.config
    where = f"platform_toolsets.{config.hermes.platform} in the profile's config.yaml"
    others = [tool for tool in tools if not tool.startswith(tool_prefix(config.service.name))]
    if len(others) == len(tools) and TOOL_SEARCH[0] not in tools:
        raise SetupError(
            f"Hermes offers the model none of the service's tools. List {config.service.name!r} under {where}, "
            "and check service.mcp_path in lab.toml."
        )
    if agent.hermes and (unsafe := [tool for tool in others if tool not in HARMLESS]):
        raise SetupError(
            f"The profile gives the agent tools that act outside the stack: {', '.join(unsafe)}. Cases may hide "
            f"instructions, so the lab runs those only with --stack docker. Or list just the service under {where}."
        )
