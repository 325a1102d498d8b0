"""Plays one case through the stack and gathers its transcript."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lukre_lab.common.errors import SetupError
from lukre_lab.common.tool_names import tool_prefix
from lukre_lab.relay.dialects.base import Answer, Prompt
from lukre_lab.relay.server import Relay, TurnLog
from lukre_lab.results.transcript import Transcript, TurnRecord
from lukre_lab.runner.tool_calls import read_tool_call
from lukre_lab.stack.errors import StackFault
from lukre_lab.stack.hermes import Hermes, Message
from lukre_lab.stack.households import Household
from lukre_lab.stack.stack import Stack
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config

WARM_UP_SENDER = "5511800000000"
Script = Sequence[Sequence[Answer]]  # for each turn, the answers that stand in for the model's


@dataclass(frozen=True)
class Played:
    transcript: Transcript
    error: str | None = None  # why it cannot be graded


class Player:
    def __init__(self, stack: Stack, relay: Relay, config: Config) -> None:
        self._stack, self._relay, self._config = stack, relay, config
        self.foreign_writes: list[str] = []

    async def warm_up(self, hermes: Hermes) -> Prompt:
        """A home's first message gets an onboarding note, so it goes to a throwaway turn that costs nothing."""
        with self._relay.turn([Answer("ok")], _stand_ins(hermes, [WARM_UP_SENDER])) as log:
            message = Message(log.id, WARM_UP_SENDER, self._config.members[0], "hello", self._config.today)
            try:
                delivery = await hermes.send(message)
            except StackFault:
                raise hermes.process.failure("failed on its first turn") from None
        if log.prompt is None:
            raise hermes.process.failure(f"did not call the model, and replied {delivery.reply!r}")
        name = self._config.service.name
        if not any(tool.startswith(tool_prefix(name)) or tool == "tool_search" for tool in log.prompt.tools):
            raise SetupError(
                f"Hermes offers the model none of the service's tools. List {name!r} under "
                "platform_toolsets.whatsapp in the profile's config.yaml, and check service.mcp_path in lab.toml."
            )
        return log.prompt

    async def play(self, case: Case, script: Script = ()) -> Played:
        """Raises StackFault when a part of the stack failed."""
        household = await self._stack.households.create(f"the household of {case.id}", case.members, case.given)
        transcript = Transcript(today=case.today, rows=household.rows, refs=household.refs)
        error = None
        with self._stack.gateway() as hermes:
            stand_ins = _stand_ins(hermes, household.senders.values())
            for index, turn in enumerate(case.turns):
                with self._relay.turn(script[index] if script else (), stand_ins) as log:
                    message = Message(log.id, household.senders[turn.member], turn.member, turn.say, case.today)
                    transcript.turns.append(await self._play_turn(hermes, household, message, log))
                error = log.error or (None if log.calls else "Hermes did not call the model")
                if error or log.cut_short:
                    break
        household.idle = True
        return Played(transcript, error)

    async def _play_turn(self, hermes: Hermes, household: Household, message: Message, log: TurnLog) -> TurnRecord:
        before = household.rows
        delivery = await hermes.send(message)
        if self._relay.halted.done():
            raise self._relay.halted.result()
        tool_calls = [read_tool_call(record, self._config.service) for record in delivery.tool_calls]
        rows = await self._stack.households.read(household)
        if rows != before and not tool_calls:
            self.foreign_writes.append(f"rows changed in {household.label} while its agent called no tool")
        return TurnRecord(
            member=message.name,
            said=message.text,
            reply=delivery.reply if _is_the_models(delivery.reply, log) else "",
            model_calls=log.calls,
            tool_calls=tool_calls,
            rows=rows,
            cut_short=log.cut_short,
        )


def _stand_ins(hermes: Hermes, senders: Iterable[str]) -> dict[str, str]:
    """Hermes' prompt names its folder and the chat's phone number, which differ from trial to trial.

    Fixed ones take their place, so that a case always makes the same request and providers can cache it.
    """
    phones = {sender: f"55119900001{member:02}" for member, sender in enumerate(senders, 1)}
    return {str(hermes.folder): "/opt/agent", **phones}


def _is_the_models(reply: str, log: TurnLog) -> bool:
    """When the model fails or says nothing, Hermes replies with a notice of its own."""
    if log.error or log.cut_short or not log.calls:
        return False
    spoken = [call.text.rpartition("</think>")[2].strip() for call in log.calls]
    return bool(spoken[-1]) or reply.strip() in spoken
