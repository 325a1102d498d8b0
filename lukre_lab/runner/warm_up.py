"""A gateway's first turn, which costs nothing and shows whether this Hermes and profile are fit to test."""

from dataclasses import dataclass

from lukre_lab.common.errors import SetupError
from lukre_lab.common.tool_names import tool_prefix
from lukre_lab.relay.dialects.base import Answer, Prompt
from lukre_lab.relay.server import Relay
from lukre_lab.runner.player import stand_ins
from lukre_lab.stack.chat import Message
from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.plan import Agent
from lukre_lab.stack.stack import Gateway

SENDER = "5511800000000"
TOOL_SEARCH = ("tool_search", "tool_describe", "tool_call")
# Hermes' own tools that touch nothing outside its throwaway home.
HARMLESS = ("memory", "session_search", "todo", "clarify", "skills_list", "skill_view", "skill_manage", *TOOL_SEARCH)


@dataclass(frozen=True)
class WarmedUp:
    prompt: Prompt  # what the model is sent before any case's own words
    hermes_version: str


async def warm_up(gateway: Gateway, relay: Relay, agent: Agent) -> WarmedUp:
    """A home's first message gets an onboarding note, so no case may be first."""
    config = agent.workspace.config
    with relay.turn([Answer("ok")], stand_ins(gateway, [SENDER])) as log:
        try:
            delivery = await gateway.chat.send(Message(log.id, SENDER, config.members[0], "hello", config.today))
        except StackFault:
            raise gateway.part.failure("failed on its first turn") from None
    hermes = f"Hermes {delivery.hermes_version}"
    if log.prompt is None:
        raise gateway.part.failure(f"made no model call that names its turn, and replied {delivery.reply!r}")
    if delivery.reply != "ok":
        raise SetupError(f"{hermes} delivered {delivery.reply!r} for the reply 'ok', so the lab cannot tell replies.")
    if not delivery.read_the_date:
        raise SetupError(f"{hermes} does not take its date from hermes_time.now, so a case cannot set `today`.")
    _check_tools(list(log.prompt.tools), agent)
    return WarmedUp(log.prompt, delivery.hermes_version)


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
